#include "probes/harness/harness.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/unicode.h"
#include "probes/harness/input.h"
#include "probes/harness/normalise.h"
#include "probes/harness/survey.h"

enum {
    WITHIN_LINES = 5000, /* where an unsupported output shows itself */
};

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
        strlist_add_once(out, reader->name);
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

/* Beside its JSON, a harness's console only says the same less exactly. */
static bool repeats_document(const struct reader *log, const struct reader *document)
{
    return document && strncmp(log->name, document->name, strcspn(document->name, "-")) == 0;
}

/* `cargo bench` and scripts run several harnesses, so every log in the input is read. */
static const struct reader *read_logs(const struct survey *survey, struct reading *reading)
{
    const struct reader *fullest = NULL;
    size_t most = 0;

    for (size_t i = 0; readers[i].name; i++) {
        const size_t before = reading->benchmark_count;
        const enum run_status status = reading->run->status;

        if (!readers[i].read_log || !reading_allows(reading, readers[i].name) ||
            !(survey->marked[i] || reading->request->format) ||
            repeats_document(&readers[i], survey->matched))
            continue;
        reading_rewind(reading, LINES_LOG);
        text_set(&reading->program, NULL);
        reading_restart(reading);
        readers[i].read_log(reading);
        if (reading->open || reading->crashed)
            reading->run->status = RUN_INTERRUPTED;
        /* A reader that found nothing was misled by a line, and knows nothing of the end. */
        if (reading->benchmark_count == before)
            reading->run->status = status;
        if (!fullest || reading->benchmark_count - before > most) {
            fullest = &readers[i];
            most = reading->benchmark_count - before;
        }
    }
    return fullest;
}

static bool is_settled(const struct reading *reading)
{
    return reading->status < 0 || reading->benchmark_count > 0;
}

static const struct reader *read_data(struct reading *reading)
{
    for (const struct reader *row = readers; row->name; row++) {
        if (!row->read_data || (row->last_resort && !reading->last_resort) ||
            !reading_allows(reading, row->name))
            continue;
        row->read_data(reading);
        if (is_settled(reading))
            return row;
    }
    return NULL;
}

#define HYPERFINE "run it with `--export-json FILE`"
#define PERF "run it without `-x` and `-j`"
#define CRITERION "give the folder target/criterion"
#define GO "give the output of `go test -bench` itself"

/* Outputs of known harnesses that have no reader, because the harness can give a better one. */
static const struct {
    const char *parts[2]; /* of one line */
    const char *what, *remedy;
} outputs[] = {
    {{"Time (", "[User: "}, "hyperfine's console", HYPERFINE},
    {{"command,mean,stddev,", ""}, "hyperfine's CSV", HYPERFINE},
    {{"| Command ", "| Mean ["}, "hyperfine's table", HYPERFINE},
    {{"Mean +- std dev: ", ""}, "pyperf's console", "run it with `-o FILE.json`"},
    {{"name,min,max,mean,stddev", ""},
     "pytest-benchmark's CSV",
     "run it with `--benchmark-json FILE`"},
    {{",task-clock", ",CPUs utilized"}, "perf stat's CSV", PERF},
    {{";task-clock", ";CPUs utilized"}, "perf stat's CSV", PERF},
    {{"\"counter-value\"", "\"event\""}, "perf stat's JSON", PERF},
    {{"\"point_estimate\"", ""}, "Criterion's estimates.json", CRITERION},
    {{"\"sampling_mode\"", "\"iters\""}, "one of Criterion's files", CRITERION},
    {{"sample_measured_value", "iteration_count"}, "Criterion's CSV", CRITERION},
    {{"\"reason\"", "\"benchmark-complete\""},
     "cargo-criterion's JSON",
     "run it without `--message-format`"},
    {{"\"type\": \"bench\"", "\"median\""}, "libtest's JSON", "run it without `--format json`"},
    {{"sec/op", "\u2502"}, "benchstat's table", GO},
    {{"name ", " time/op"}, "benchstat's table", GO},
    {{"Time(ns)", "CPU(ns)"},
     "Google Benchmark's early console",
     "run it with `--benchmark_format=json`"},
    {{"Req/Sec ", "\u2502"}, "autocannon's table", "run it with `--json`"},
    {{"response-time,DNS", ""}, "hey's CSV", "run it without `-o csv`"},
    {{"Percentage served,Time in ms", ""}, "ab's CSV", "give what ab prints, without `-e`"},
    {{"BenchmarkDotNet v", ""}, "BenchmarkDotNet's console", "run it with `--exporters json`"},
    {{"BenchmarkDotNet=v", ""}, "BenchmarkDotNet's console", "run it with `--exporters json`"},
    {{" hz ", " rme "},
     "Vitest's console",
     "run it with `--reporter=json --outputFile=FILE`, or before version 5 with `--outputJson "
     "FILE`"},
    {{"JSON report written to ", ""},
     "Vitest's report",
     "import that file, or name it with `--results`"},
    {{"err% |", "total | "},
     "nanobench's console",
     "have it render `templates::csv()`, and import that with `--column elapsed --unit s`"},
    {{"# reqs ", "# fails"},
     "Locust's console",
     "run it with `--only-summary`, under `wrap --metric 'rate:req/s=Aggregated.*[|] +([0-9.]+)'`"},
    {{"request-start,DNS", ""}, "oha's CSV", "run it with `--output-format json`"},
    {{"<BenchmarkResults ", ""}, "Catch2's XML", "run it with `--reporter console`"},
};

static void refuse_unsupported(struct reading *reading)
{
    reading_rewind(reading, LINES_LOG);
    for (const char *line;
         reading->lines->number < WITHIN_LINES && (line = lines_next(reading->lines));) {
        for (size_t i = 0; reading->lines->starts && i < ARRAY_LEN(outputs); i++) {
            if (strstr(line, outputs[i].parts[0]) && strstr(line, outputs[i].parts[1]))
                reading_refuse(reading, -HARNESS_UNREADABLE, "%s is not read; %s", outputs[i].what,
                               outputs[i].remedy);
        }
    }
}

static void refuse_unrecognised(struct reading *reading, const struct survey *survey,
                                const struct reader *resembles)
{
    const int code =
        reading->is_output && survey->has_figure ? -HARNESS_UNREADABLE : -HARNESS_UNRECOGNISED;

    reading_refuse_unread(reading, -HARNESS_UNREADABLE);
    if (!survey->has_text)
        reading_refuse(reading, code, "it is empty");
    else if (reading->hint[0])
        reading_refuse(reading, code, "%s", reading->hint);
    else if (survey->flaw && !reading->request->format)
        reading_refuse(reading, code, "this JSON %s", survey->flaw);
    else if (reading->request->format)
        reading_refuse(reading, code,
                       "it holds no results in the format %s; without --format, "
                       "the format is chosen by the content",
                       reading->request->format);
    else if (resembles)
        reading_refuse(reading, code,
                       "it looks like %s, but holds no finished result with a number",
                       resembles->name);
    else if (code == -HARNESS_UNREADABLE)
        reading_refuse(
            reading, code,
            "it has figures, but of no known harness; `--metric 'NAME=REGEX'` takes any of them");
    else
        reading_refuse(reading, code,
                       "its format is not recognised; `benchvet import --help` lists the formats, "
                       "and `benchvet wrap --metric` takes figures from any program");
}

/* Any command may print a table, so one that cannot be read is no error. */
static const struct reader *read_printed_table(struct reading *reading)
{
    AUTO(reading)
    struct reading attempt = reading_start(reading->request, reading->default_name, NULL);

    attempt.fd = reading->fd;
    attempt.is_output = true;
    read_csv(&attempt);
    if (attempt.status < 0 || attempt.benchmark_count == 0)
        return NULL;
    read_csv(reading);
    return reader_find("csv");
}

/* Counts the lines first, since parsing up to the limit would take half a minute. */
static void refuse_too_many_lines(struct reading *reading)
{
    char block[1 << 16];
    struct stat file;
    size_t count = 0;
    bool has_digit = false;
    ssize_t got;

    if (fstat(reading->fd, &file) < 0 || file.st_size / 2 < LIMIT_SAMPLES)
        return;
    for (off_t at = 0;
         count <= LIMIT_SAMPLES && (got = pread(reading->fd, block, sizeof block, at)) > 0;
         at += got) {
        for (const char *c = block; c < block + got; c++) {
            const bool is_digit = *c >= '0' && *c <= '9';

            count += is_digit && !has_digit;
            has_digit = is_digit || (has_digit && *c != '\n' && *c != '\r');
        }
    }
    if (count > LIMIT_SAMPLES)
        reading_refuse(reading, EFBIG,
                       "it has more lines with numbers than the limit of %d samples; split it",
                       LIMIT_SAMPLES);
}

/* That is the cause of whatever else a reader has found wrong, so it replaces any refusal. */
static void refuse_other_encodings(struct reading *reading)
{
    AUTO_FREE struct lines *lines = lines_new(reading->fd, LINES_DATA, reading->request->stop);

    for (const char *line; (line = lines_next(lines));) {
        if (lines->starts && lines->ends && !text_is_utf8(line)) {
            reading->status = 0;
            reading_expect_utf8(reading, lines->number, line);
            return;
        }
    }
}

/* Chooses the readers by the content of `fd`, which is negative if the input was refused. */
static void choose_and_read(struct reading *reading, int fd)
{
    const struct harness_request *request = reading->request;
    const bool with_data = !reading->is_output || request->format || request->column;
    const struct reader *reader = NULL;
    struct survey survey = {0};

    if (fd < 0) {
        reading->status = fd;
        return;
    }
    reading->fd = fd;
    if (with_data)
        refuse_too_many_lines(reading);
    if (with_data && !is_settled(reading))
        reader = read_data(reading);
    if (!is_settled(reading)) {
        survey = survey_input(reading, false);

        const struct reader *log = read_logs(&survey, reading);
        reader = survey.matched ? survey.matched : log;
    }
    if (!is_settled(reading) && !reader && survey.passed_over)
        reader = survey_input(reading, true).matched;
    if (!is_settled(reading))
        refuse_unsupported(reading);
    if (!is_settled(reading) && !reader && !survey.flaw) {
        reading->last_resort = with_data;
        reader = with_data ? read_data(reading) : read_printed_table(reading);
    }
    if (reading->status == 0 && !(reader && reading_normalise(reading, reader->name)))
        refuse_unrecognised(reading, &survey, reader);
    if (reader && request->unit && !reading->took_unit && harness_is_plain(reader->name))
        reading_refuse(reading, EINVAL,
                       "it gives its values another unit than `--unit %s`; leave that out, or "
                       "remove the units from the file",
                       request->unit);
    /* Among a harness's results, the lines of other programs may hold any bytes. */
    if (!reading->is_output && (reading->stray_bytes || (reader && reader->read_data) ||
                                reading->status == HARNESS_UNRECOGNISED))
        refuse_other_encodings(reading);
}

/* "logs/nightly.txt.gz" gives "nightly". */
static char *file_stem(const char *path)
{
    char *stem = text_composed(text_equal(path, "-") ? "stdin" : path_name(path));

    for (int endings = text_ends(stem, ".gz") ? 2 : 1; endings > 0; endings--) {
        char *dot = strrchr(stem, '.');

        if (dot && dot != stem)
            *dot = '\0';
    }
    return stem;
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
        choose_and_read(&reading, text = input_prepare(&fd, &status, request->encoding, err));
    else
        reading_refuse(&reading, ESTALE,
                       "it is older than this execution of the command, so not its result");
    if (reading.status == 0)
        reading_identify(&reading);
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
    AUTO_CLOSE int converted = request->encoding ? input_convert(fd, request->encoding, err) : -1;

    reading.is_output = true;
    choose_and_read(&reading, request->encoding ? converted : fd);
    if (reading.status < 0) {
        error_prefix(err, "the command's output");
        return reading.status;
    }
    if (request->since_ns)
        criterion_prefer_folder(&reading);
    *out = TAKE(reading.runs.items[reading.runs.count - 1]);
    return 0;
}
