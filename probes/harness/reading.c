#include "probes/harness/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/harness/doubts.h"
#include "probes/harness/input.h"
#include "probes/harness/limits.h"
#include "probes/harness/quantity.h"
#include "probes/harness/resolution.h"

/* Far beyond any real count, and far enough from the end of int64_t to be added up. */
#define COUNT_MAX 1e15

struct reading reading_start(int fd, const struct harness_request *request, struct error *err)
{
    struct reading reading = {.request = request, .fd = fd, .err = err};

    reading_add_run(&reading);
    return reading;
}

void reading_clear(struct reading *reading)
{
    lines_free(reading->lines);
    runs_clear(&reading->runs);
    free(reading->program);
    json_decref(reading->settings);
}

void reading_add_run(struct reading *reading)
{
    reading->run = run_new(KIND_IMPORT);
    runs_add(&reading->runs, reading->run);
}

PRINTF_LIKE(3, 0)
static bool refuse(struct reading *reading, int code, const char *format, va_list args)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (reading->status < 0)
        return false;
    strbuf_vprintf(&text, format, args);
    reading->status = error_set(reading->err, code, "%s", strbuf_text(&text));
    return true;
}

void reading_refuse(struct reading *reading, int code, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    refuse(reading, code, format, args);
    va_end(args);
}

void reading_refuse_line(struct reading *reading, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (refuse(reading, EINVAL, format, args) && reading->lines)
        error_prefix(reading->err, "line %zu", reading->lines->number);
    va_end(args);
}

void reading_expect_utf8(struct reading *reading, size_t number, const char *text)
{
    if (!text_is_utf8(text))
        reading_refuse(reading, EINVAL, "line %zu is not UTF-8; " NAME_THE_ENCODING, number);
}

bool reading_is_fresh(const struct reading *reading, const struct stat *file)
{
    const int64_t since_s = reading->request->since_ns / NS_PER_S;
    const struct timespec *written = &file->st_mtim;

    if (!reading->request->since_ns || !S_ISREG(file->st_mode))
        return true;
    if (written->tv_sec != since_s)
        return written->tv_sec > since_s;
    /* Some file systems keep whole seconds only. */
    return written->tv_nsec == 0 || written->tv_nsec >= reading->request->since_ns % NS_PER_S;
}

void reading_rewind(struct reading *reading, enum line_style style)
{
    lines_free(reading->lines);
    reading->lines = lines_new(reading->fd, style, reading->request->stop);
    reading->line = NULL;
    reading->crashed = false;
}

/* As Go, Rust, C++, cargo and the shells put it. */
static bool tells_of_crash(const char *line)
{
    static const char *const starts[] = {"panic: ", "fatal error: ", "terminate called ", "Aborted",
                                         "Killed"};
    static const char *const parts[] = {" panicked at ", "Segmentation fault", "(core dumped)",
                                        " (signal: "};

    for (size_t i = 0; i < ARRAY_LEN(starts); i++)
        if (*line == *starts[i] && text_starts(line, starts[i]))
            return true;
    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (strstr(line, parts[i]))
            return true;
    return false;
}

char *reading_line(struct reading *reading)
{
    struct lines *lines = reading->lines;

    for (char *line; reading->status == 0 && (line = lines_next(lines));) {
        if (lines->starts && lines->ends) {
            reading->line = lines->style == LINES_DATA ? NULL : line;
            reading->line_length = strlen(line);
            reading->crashed = reading->crashed || (reading->line && tells_of_crash(line));
            return line;
        }
        if (lines->style == LINES_DATA)
            reading_refuse_line(reading, "it is longer than the limit of %d bytes",
                                LIMIT_LINE_BYTES);
    }
    reading->line = NULL;
    if (lines->failure)
        reading_refuse(reading, lines->failure, "cannot read it: %s", strerror(lines->failure));
    return NULL;
}

static struct benchmark *find_or_add(struct reading *reading, const char *name)
{
    struct run *run = reading->run;
    struct benchmark *benchmark = run_find_benchmark(run, name);

    if (benchmark)
        return benchmark;
    if (strlen(name) > LIMIT_LINE_BYTES)
        reading_refuse(reading, EFBIG, "a name is longer than the limit of %d bytes",
                       LIMIT_LINE_BYTES);
    if (++reading->benchmark_count > LIMIT_BENCHMARKS)
        reading_refuse(reading, EFBIG, "it holds more than the limit of %d benchmarks; split it",
                       LIMIT_BENCHMARKS);
    reading->stray_bytes |= name != reading->default_name && !text_is_utf8(name);
    benchmark = run_benchmark(run, reading->status < 0 ? "" : name);
    if (reading->program)
        facts_set_text(benchmark->workload, FACT_PROGRAM_COMMAND, reading->program);
    return benchmark;
}

struct benchmark *reading_benchmark(struct reading *reading, const char *name)
{
    struct benchmark *benchmark = find_or_add(reading, name);
    const char *owner = facts_text(benchmark->workload, FACT_PROGRAM_COMMAND);

    if (!reading->dated && reading->lines && reading->lines->stamp_ns) {
        reading->run->started_ns = reading->lines->stamp_ns;
        reading->dated = true;
    }
    if (!reading->program || !owner || text_equal(owner, reading->program))
        return benchmark;

    AUTO_FREE char *qualified = xasprintf("%s (%s)", name, reading->program);
    return find_or_add(reading, qualified);
}

struct benchmark *reading_benchmark_under(struct reading *reading, const char *name,
                                          const char *setting)
{
    if (!reading->settings)
        reading->settings = json_object();
    if (setting && !json_object_get(reading->settings, name))
        json_object_set_new_nocheck(reading->settings, name, json_string_nocheck(setting));
    if (!setting ||
        text_equal(setting, json_string_value(json_object_get(reading->settings, name))))
        return reading_benchmark(reading, name);

    AUTO_FREE char *qualified = xasprintf("%s (%s)", name, *setting ? setting : "as at first");
    return reading_benchmark(reading, qualified);
}

void reading_add_copies(struct reading *reading, struct benchmark *benchmark, struct figure figure,
                        uint64_t count)
{
    const struct unit unit = unit_normal(figure.unit);
    const double value = unit_convert(&unit, figure.value);

    if (count > LIMIT_SAMPLES - reading->sample_count)
        reading_refuse(reading, EFBIG, "it holds more than the limit of %d samples; split it",
                       LIMIT_SAMPLES);
    if (!isfinite(value) && !figure.flags && benchmark->metric_count &&
        text_equal(figure.metric, benchmark->metrics[0]->name)) {
        AUTO_FREE char *what = xasprintf("a sample of '%.200s' that is no number", benchmark->name);

        doubt_unread(reading, what, NULL);
    }
    if (!isfinite(value) || count == 0 || reading->status < 0)
        return;

    struct metric *metric = benchmark_metric(benchmark, figure.metric, unit.name,
                                             figure.direction == DIRECTION_BY_UNIT
                                                 ? unit.is_rate
                                                 : figure.direction == DIRECTION_HIGHER);
    if (benchmark->metric_count > LIMIT_METRICS)
        reading_refuse(reading, EFBIG, "'%.200s' has more than the limit of %d metrics",
                       benchmark->name, LIMIT_METRICS);
    if (!text_equal(metric->unit, unit.name))
        reading_refuse_line(reading,
                            "'%.200s' is in %.40s here, but in %.40s before; "
                            "give each kind of figure a name of its own",
                            benchmark->name, figure.unit, metric->unit);
    reading->stray_bytes |=
        !metric->count && !(text_is_utf8(metric->name) && text_is_utf8(metric->unit));
    metric->summary_only = figure.summary && (metric->summary_only || metric->count == 0);
    if (reading->line && unit_is_continuous(&unit) && !(figure.flags & SAMPLE_WARMUP))
        resolution_note(metric, &unit,
                        resolution_in(reading->line, reading->line_length, figure.value));
    for (uint64_t i = 0; i < count; i++)
        metric_add(metric, value, reading->process, figure.flags);
    reading->sample_count += count;
    reading->crashed = false;
    /* A wall time may be that of one short execution, which is no average. */
    if (figure.summary && metric == benchmark_primary(benchmark) &&
        !text_equal(metric->name, METRIC_WALL))
        doubt_if_apart(reading, benchmark, true);
}

void reading_add(struct reading *reading, struct benchmark *benchmark, struct figure figure)
{
    reading_add_copies(reading, benchmark, figure, 1);
}

void reading_summary(struct reading *reading, struct benchmark *benchmark, const char *metric,
                     double value, const char *unit)
{
    reading_add(reading, benchmark,
                (struct figure){.metric = metric, .value = value, .unit = unit, .summary = true});
}

void reading_date(struct reading *reading, const char *text)
{
    if (text && !reading->dated)
        reading->dated = parse_time(text, &reading->run->started_ns);
}

void reading_fact(struct reading *reading, enum fact_id id, const char *value)
{
    /* The machine probe names architectures as the kernel does. */
    static const char *const aliases[][2] = {
        {"amd64", "x86_64"}, {"AMD64", "x86_64"}, {"arm64", "aarch64"}, {"386", "i686"}};

    if (!value || !*value)
        return;
    for (size_t i = 0; id == FACT_CPU_ARCH && i < ARRAY_LEN(aliases); i++)
        if (text_equal(value, aliases[i][0]))
            value = aliases[i][1];
    if (fact_catalogue[id].type == TYPE_INTEGER) {
        int64_t number;

        if (parse_i64(value, &number) && number > 0)
            facts_set_integer(reading->run->facts, id, number);
    } else {
        facts_set_text(reading->run->facts, id, value);
    }
}

void benchmark_fact(struct benchmark *benchmark, enum fact_id id, const char *name,
                    const char *version)
{
    AUTO_FREE char *value = name && version ? xasprintf("%s %s", name, version) : NULL;

    if (value)
        facts_set_text(benchmark->workload, id, value);
}

void benchmark_fail(struct benchmark *benchmark, uint64_t count, const char *format, ...)
{
    struct strbuf cause = {0};

    benchmark->failed = count_from((double)benchmark->failed + (double)count);
    if (count == 0 || benchmark->failure)
        return;
    STRBUF_ADD_ARGUMENTS(&cause, format);
    benchmark->failure = strbuf_take(&cause);
}

void benchmark_warmed(struct benchmark *benchmark, double iterations)
{
    int64_t *declared = &benchmark->warmup.declared_iterations;

    if (isfinite(iterations) && (*declared < 0 || iterations < (double)*declared))
        *declared = (int64_t)count_from(iterations);
}

const char *unit_metric(const char *unit)
{
    const struct unit stored = unit_normal(unit);

    if (text_equal(stored.name, UNIT_NS))
        return METRIC_TIME;
    return stored.is_rate ? METRIC_THROUGHPUT : "value";
}

char *name_with_parameters(const char *name, const struct pairs *parameters)
{
    struct strbuf full = {0};

    strbuf_add(&full, name);
    for (size_t i = 0; i < parameters->count; i++)
        strbuf_printf(&full, "/%s=%s", parameters->items[i].key, parameters->items[i].value);
    return strbuf_take(&full);
}

uint64_t count_from(double value)
{
    return value > 0 ? (uint64_t)fmin(value, COUNT_MAX) : 0;
}
