#include "probes/harness/driver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"

#define LONG_RUN_S 0.5 /* Google Benchmark's own default */

enum {
    USAGE_MAX_BYTES = 16 << 20
};

/* A lone "]" or "}" is literal in all dialects, and POSIX does not define their escapes. */
void filter_add_literal(struct strbuf *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("\\.[{()*+?^$|", text[i]))
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, text[i]);
    }
}

static bool may_be_added(const char *rest)
{
    return *rest == ' ' && strspn(rest + 1, "#([");
}

char *filter_own_name(const char *name)
{
    size_t length = 0;

    while (name[length] && !may_be_added(name + length))
        length++;
    return xstrndup(name, length);
}

void filter_add_name(struct strbuf *out, const char *name)
{
    size_t open = 0;

    for (; *name; name++) {
        open += may_be_added(name);
        strbuf_add(out, may_be_added(name) ? "(" : "");
        filter_add_literal(out, name, 1);
    }
    while (open--)
        strbuf_add(out, ")?");
}

bool drive_has_option(const struct drive *drive, const char *word)
{
    const size_t length = strcspn(word, "=");

    for (size_t i = 0; i < drive->given->count; i++)
        if (strcspn(drive->given->items[i], "=") == length &&
            strncmp(drive->given->items[i], word, length) == 0)
            return true;
    return false;
}

void drive_suggest(struct drive *drive, const char *word)
{
    if (!drive_has_option(drive, word))
        strlist_add(&drive->words, word);
}

double drive_seconds(const struct drive *drive, double short_s)
{
    return drive->runs_long ? LONG_RUN_S : short_s;
}

int drive_add_helper(const struct drive *drive, const char *name, char **out_path,
                     struct error *err)
{
    AUTO_FREE char *shipped = NULL;
    AUTO_FREE char *path = path_from(drive->folder.path, name);
    const int rc = helper_find(name, &shipped, err);

    if (rc == 0 && symlink(shipped, path) < 0 && errno != EEXIST)
        return error_errno(err, "cannot make %s", path);
    if (rc == 0 && out_path)
        *out_path = TAKE(path);
    return rc;
}

double drive_take_usage(const struct drive *drive, const char *name, struct execution *execution)
{
    AUTO_FREE char *path = path_from(drive->output, DRIVE_USAGE_FILE);
    AUTO(strbuf) struct strbuf text = {0};
    double cpu_ns = 0;

    execution->conduct = CONDUCT_NO_CLOCK;
    file_read(path, USAGE_MAX_BYTES, &text, NULL);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        if (!text_equal(strsep(&line, " "), name) || !line)
            continue;
        cpu_ns = strtod(line, &line);
        execution->waited_ppm = (uint32_t)fmin(strtod(line, &line), INT32_MAX);
        execution->conduct = text_like(line, " true") ? CONDUCT_THREADS : CONDUCT_SERIAL;
    }
    return cpu_ns;
}

/*
 * A machine's speed can change between levels within a process. That cancels in the means of two
 * sides that ran at the same time, while their medians may each fall on another level.
 */
void drive_take_as_cpu_time(struct benchmark *reported, double speed)
{
    const struct metric *time = benchmark_find_metric(reported, METRIC_TIME);
    double sum_ns = 0;

    if (!time || !time->count)
        return;
    for (size_t i = 0; i < time->count; i++)
        sum_ns += time->samples[i].value;
    metric_add(benchmark_metric(reported, METRIC_CPU_TIME, UNIT_NS, false),
               sum_ns / (double)time->count / speed, time->samples->process, 0);
}

void drive_clear(struct drive *drive)
{
    temporary_clear(&drive->folder);
    free(drive->output);
    free(drive->name);
    free(drive->filter);
    strlist_clear(&drive->words);
    free(drive->results);
}
