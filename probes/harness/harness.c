#include "probes/harness/harness.h"

#include <fcntl.h>
#include <sha2.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "probes/harness/choose.h"
#include "probes/harness/input.h"
#include "probes/harness/reader.h"

int64_t harness_start_ns(void)
{
    const int64_t start_ns = clock_wall_ns() + 1;

    /* Bounded, as the clock may be set back meanwhile. */
    for (int naps = 0; naps < 100 && clock_read_ns(CLOCK_REALTIME_COARSE) < start_ns; naps++)
        clock_sleep_ns(NS_PER_MS / 2);
    return start_ns;
}

void harness_list_formats(struct strlist *out)
{
    for (const struct reader *reader = readers; reader->name; reader++)
        strlist_add(out, reader->name);
}

int harness_check_format(const char *format, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    struct suggestion suggestion = {.typed = format};

    if (!format || reader_find(format))
        return 0;
    harness_list_formats(&names);
    for (size_t i = 0; i < names.count; i++)
        suggestion_offer(&suggestion, names.items[i]);

    AUTO_FREE char *all = strlist_join(&names, ", ");
    if (suggestion.best)
        return error_set(err, EINVAL, "there is no format '%s'; did you mean '%s'? all are: %s",
                         format, suggestion.best, all);
    return error_set(err, EINVAL, "there is no format '%s'; choose from %s", format, all);
}

bool harness_is_plain(const char *format)
{
    const struct reader *reader = reader_find(format);

    return reader && (reader->read_data || reader->last_resort);
}

static void hash_text(SHA2_CTX *hash, const char *text)
{
    text = text ? text : "";
    SHA256Update(hash, (const uint8_t *)text, strlen(text) + 1);
}

static void hash_number(SHA2_CTX *hash, int64_t number)
{
    SHA256Update(hash, (const uint8_t *)&number, sizeof number);
}

static void hash_benchmark(SHA2_CTX *hash, const struct benchmark *benchmark)
{
    hash_text(hash, benchmark->name);
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];

        hash_text(hash, metric->name);
        hash_text(hash, metric->unit);
        hash_number(hash, metric->higher_is_better);
        SHA256Update(hash, (const uint8_t *)metric->samples,
                     metric->count * sizeof *metric->samples);
    }
}

static void identify_by_samples(struct run *run, bool with_date)
{
    SHA2_CTX hash;

    SHA256Init(&hash);
    hash_number(&hash, with_date ? run->started_ns : 0);
    hash_text(&hash, run->commit);
    for (size_t i = 0; i < run->benchmark_count; i++)
        hash_benchmark(&hash, run->benchmarks[i]);
    SHA256End(&hash, run->experiment.hex);
}

static void identify_by_bytes(struct reading *reading)
{
    const struct harness_request *request = reading->request;
    struct digest content;
    uint8_t chunk[1 << 16];
    SHA2_CTX hash;
    ssize_t got;

    SHA256Init(&hash);
    for (off_t at = 0; (got = pread(reading->fd, chunk, sizeof chunk, at)) > 0; at += got)
        SHA256Update(&hash, chunk, (size_t)got);
    if (got < 0)
        reading->status = error_errno(reading->err, "cannot read it");
    SHA256End(&hash, content.hex);

    SHA256Init(&hash);
    hash_text(&hash, content.hex);
    hash_text(&hash, reading->run->format);
    hash_text(&hash, request->name);
    hash_text(&hash, request->unit);
    hash_number(&hash, request->decimal);
    hash_number(&hash, request->higher_is_better);
    if (request->column)
        hash_text(&hash, request->column);
    SHA256End(&hash, reading->run->experiment.hex);
}

/*
 * Sets each run's `experiment`. That of a file follows from its bytes and the options that change
 * their meaning. That of a folder, or of one time in a CSV file, follows from the run's own
 * samples, so that a file which has grown gives only its new runs.
 */
static void identify(struct reading *reading)
{
    const bool timeline = reading->dated && text_equal(reading->run->format, "csv");

    if (reading->fd >= 0 && !timeline) {
        identify_by_bytes(reading);
        return;
    }
    for (size_t i = 0; i < reading->runs.count; i++)
        identify_by_samples(reading->runs.items[i], timeline);
}

/* "logs/nightly.txt.gz" gives "nightly". */
static char *file_stem(const char *path)
{
    char *stem = xstrdup(text_equal(path, "-") ? "stdin" : path_name(path));

    for (int endings = text_ends(stem, ".gz") ? 2 : 1; endings > 0; endings--) {
        char *dot = strrchr(stem, '.');

        if (dot && dot != stem)
            *dot = '\0';
    }
    return stem;
}

/* `fd` is the input's text, or the reason why there is none. */
static void read_text(struct reading *reading, int fd)
{
    reading->fd = fd;
    if (fd < 0)
        reading->status = fd;
    else
        choose_and_read(reading);
}

int harness_read_path(const char *path, const struct harness_request *request, struct runs *out,
                      struct error *err)
{
    const bool is_stdin = text_equal(path, "-");
    AUTO_FREE char *stem = file_stem(path);
    AUTO(reading) struct reading reading = reading_start(request, stem, err);
    AUTO_CLOSE int text = -1;
    struct stat status;

    int rc = harness_check_format(request->format, err);
    if (rc < 0)
        return rc;

    AUTO_CLOSE int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot read %s", path);
    if (S_ISDIR(status.st_mode))
        criterion_read_folder(&reading, path);
    else if (reading_is_fresh(&reading, &status))
        read_text(&reading, text = input_prepare(&fd, &status, request->encoding, err));
    else
        reading_refuse(&reading, ESTALE,
                       "it is older than this execution of the command, so not its result");
    if (reading.status == 0)
        identify(&reading);
    if (reading.status < 0) {
        error_prefix(err, "%s", is_stdin ? "standard input" : path);
        return reading.status;
    }
    for (size_t i = 0; i < reading.runs.count; i++) {
        text_set(&reading.runs.items[i]->source, path);
        runs_add(out, TAKE(reading.runs.items[i]));
    }
    return 0;
}

int harness_read_output(int fd, const struct harness_request *request, struct run **out,
                        struct error *err)
{
    AUTO(reading) struct reading reading = reading_start(request, "output", err);

    int rc = harness_check_format(request->format, err);
    if (rc < 0)
        return rc;

    AUTO_CLOSE int converted = request->encoding ? input_convert(fd, request->encoding, err) : -1;
    reading.is_output = true;
    read_text(&reading, request->encoding ? converted : fd);
    if (reading.status < 0) {
        error_prefix(err, "the command's output");
        return reading.status;
    }
    if (request->since_ns)
        criterion_prefer_folder(&reading);
    *out = TAKE(reading.runs.items[reading.runs.count - 1]);
    return 0;
}
