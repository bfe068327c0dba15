#include "probes/harness/harness.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/harness/choose.h"
#include "probes/harness/doubts.h"
#include "probes/harness/identity.h"
#include "probes/harness/input.h"
#include "probes/harness/normalise.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/criterion.h"

int64_t harness_start_ns(void)
{
    const int64_t start_ns = clock_wall_ns() + 1;

    /* Bounded, as the clock may be set back meanwhile. */
    for (int naps = 0; naps < 100 && clock_read_ns(CLOCK_REALTIME_COARSE) < start_ns; naps++)
        clock_sleep_ns(NS_PER_MS / 2);
    return start_ns;
}

static void read_folder(struct reading *reading, const char *path)
{
    for (const struct reader *const *row = readers; *row; row++) {
        if (!(*row)->read_folder || !reader_allowed(*row, reading))
            continue;
        (*row)->read_folder(reading, path);
        if (reading->status < 0 || reading_normalise(reading, (*row)->name))
            return;
    }
    doubt_refuse_unread(reading, EINVAL);
    reading_refuse(
        reading, -HARNESS_UNRECOGNISED,
        "this folder holds no results%s; give a file, or a folder such as target/criterion",
        reading->request->since_ns ? " that the command wrote" : " of Criterion");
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

static void read_opened(struct reading *reading, int *fd, const char *path)
{
    struct stat status;

    if (fstat(*fd, &status) < 0) {
        reading->status = error_errno(reading->err, "cannot read it");
    } else if (S_ISDIR(status.st_mode)) {
        read_folder(reading, path);
    } else if (!reading_is_fresh(reading, &status)) {
        reading_refuse(reading, ESTALE,
                       "it is older than this execution of the command, so not its result");
    } else if ((reading->status = input_prepare(fd, reading->request->encoding, reading->err)) ==
               0) {
        reading->fd = *fd;
        choose_and_read(reading);
    }
}

int harness_read_path(const char *path, const struct harness_request *request, struct runs *out,
                      struct error *err)
{
    const bool is_stdin = text_equal(path, "-");
    AUTO_FREE char *stem = file_stem(path);
    AUTO(reading) struct reading reading = reading_start(-1, request, err);

    int rc = harness_check_format(request->format, err);
    if (rc < 0)
        return rc;

    AUTO_CLOSE int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0)
        return error_errno(err, "cannot read %s", path);
    reading.default_name = request->name ? request->name : stem;
    read_opened(&reading, &fd, path);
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
    AUTO(reading) struct reading reading = reading_start(fd, request, err);

    int rc = harness_check_format(request->format, err);
    if (rc < 0)
        return rc;
    reading.default_name = request->name ? request->name : "output";
    reading.is_output = true;

    AUTO_CLOSE int converted = request->encoding ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (request->encoding) {
        reading.status = input_convert(&converted, request->encoding, err);
        reading.fd = converted;
    }
    if (reading.status == 0)
        choose_and_read(&reading);
    if (reading.status < 0) {
        error_prefix(err, "the command's output");
        return reading.status;
    }
    if (request->since_ns)
        criterion_prefer_folder(&reading);
    *out = TAKE(reading.runs.items[reading.runs.count - 1]);
    return 0;
}
