#include "probes/harness/reading.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/parse.h"
#include "core/base/unicode.h"
#include "probes/harness/input.h"

/* Far beyond any real count, and far enough from the end of int64_t to be added up. */
#define COUNT_MAX 1e15

#define RENAME "give each benchmark a name of its own, and keep unlike results in separate files"

/* A busy machine moves an average over many calls by two or three times. */
#define APART_RATIO 5

/* For a stated median that was rounded. */
#define MEDIAN_SLACK 0.01

struct reading reading_start(const struct harness_request *request, const char *name,
                             struct error *err)
{
    struct reading reading = {.request = request,
                              .default_name = request->name ? request->name : name,
                              .fd = -1,
                              .err = err,
                              .names = json_object(),
                              .settings = json_object(),
                              .directions = json_object()};

    reading_add_run(&reading);
    return reading;
}

void reading_clear(struct reading *reading)
{
    free(reading->lines);
    runs_clear(&reading->runs);
    words_clear(&reading->words);
    free(reading->program);
    json_decref(reading->names);
    json_decref(reading->settings);
    json_decref(reading->directions);
    strset_clear(&reading->unknown_units);
}

void reading_add_run(struct reading *reading)
{
    reading->run = run_new(KIND_IMPORT);
    runs_add(&reading->runs, reading->run);
}

void reading_restart(struct reading *reading)
{
    json_object_clear(reading->names);
    reading->process++;
}

void reading_refuse(struct reading *reading, int code, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    if (reading->status == 0)
        reading->status = error_set(reading->err, code, "%s", strbuf_text(&text));
}

void reading_refuse_line(struct reading *reading, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    if (reading->lines)
        strbuf_printf(&text, "line %zu: ", reading->lines->number);
    STRBUF_ADD_ARGUMENTS(&text, format);
    reading_refuse(reading, EINVAL, "%s", strbuf_text(&text));
}

void reading_expect_utf8(struct reading *reading, size_t number, const char *text)
{
    if (!text_is_utf8(text))
        reading_refuse(reading, EINVAL, "line %zu is not UTF-8; " NAME_THE_ENCODING, number);
}

void reading_unread(struct reading *reading, const char *remedy, const char *format, ...)
{
    struct unread *unread = &reading->unread;
    AUTO(strbuf) struct strbuf what = {0};

    if (unread->count++)
        return;
    STRBUF_ADD_ARGUMENTS(&what, format);
    snprintf(unread->first, sizeof unread->first, "%s", strbuf_text(&what));
    unread->remedy =
        remedy ? remedy : "correct or remove it, or have the harness write its results to a file";
}

/* It is quoted with single spaces, as a reader may have cut it up with NUL bytes. */
void reading_unread_line(struct reading *reading, const char *remedy)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; reading->line && i < reading->line_length && text.length < 100; i++) {
        if (!strchr(" \t", reading->line[i]))
            strbuf_add_char(&text, reading->line[i]);
        else if (text.length && text.data[text.length - 1] != ' ')
            strbuf_add_char(&text, ' ');
    }
    reading_unread(reading, remedy, "line %zu, '%s'", reading->lines->number, strbuf_text(&text));
}

void reading_refuse_unread(struct reading *reading, int code)
{
    if (reading->unread.count)
        reading_refuse(reading, code, "it holds no finished result that can be read: %s; %s",
                       reading->unread.first, reading->unread.remedy);
}

bool reading_allows(const struct reading *reading, const char *format)
{
    return !reading->request->format || text_equal(reading->request->format, format);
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
    free(reading->lines);
    reading->lines = lines_new(reading->fd, style, reading->request->stop);
    reading->line = NULL;
    reading->open = reading->crashed = false;
}

/* As Go, Rust, C++, cargo and the shells put it. */
static bool tells_of_crash(const char *line)
{
    return TEXT_ANY(text_starts, line, "panic: ", "fatal error: ", "terminate called ", "Aborted",
                    "Killed") ||
           TEXT_ANY(text_has, line, " panicked at ", "Segmentation fault", "(core dumped)",
                    " (signal: ");
}

char *reading_piece(struct reading *reading)
{
    char *piece = reading->status == 0 ? lines_next(reading->lines) : NULL;
    const int failure = reading->lines->failure;

    if (!piece && failure)
        reading_refuse(reading, failure, "cannot read it: %s", strerror(failure));
    return piece;
}

char *reading_line(struct reading *reading)
{
    const struct lines *lines = reading->lines;

    for (char *line; (line = reading_piece(reading));) {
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
    return NULL;
}

/* Denies it a verdict. The first cause is kept. */
PRINTF_LIKE(5, 6)
static void bar(struct reading *reading, struct benchmark *benchmark, const char *id,
                const char *fix, const char *format, ...)
{
    struct strbuf cause = {0};

    if (benchmark->obstacle)
        return;
    STRBUF_ADD_ARGUMENTS(&cause, format);
    benchmark->obstacle = strbuf_take(&cause);
    findings_add(&reading->run->findings, id, FINDING_WARN, benchmark->obstacle, NULL, fix)
        ->benchmark = xstrdup(benchmark->name);
}

void reading_check_apart(struct reading *reading, struct benchmark *benchmark,
                         bool across_processes)
{
    const struct metric *metric = benchmark_primary(benchmark);

    if (!metric || metric->count < 2)
        return;

    const struct sample *last = &metric->samples[metric->count - 1], *before = last - 1;
    const double low = fmin(last->value, before->value), high = fmax(last->value, before->value);
    if (sample_is_measured(last) && sample_is_measured(before) &&
        (across_processes || last->process == before->process) && low > 0 &&
        high >= APART_RATIO * low)
        bar(reading, benchmark, NAMESAKES, RENAME,
            "has results of %s and %s, which may be those of different benchmarks",
            format_value(before->value, metric->unit).text,
            format_value(last->value, metric->unit).text);
}

void reading_check_claim(struct reading *reading, struct benchmark *benchmark, size_t added,
                         struct claim claim)
{
    static const char id[] = "input.contradiction", fix[] = "use the file as the harness wrote it";
    const struct metric *metric = benchmark_primary(benchmark);
    const struct unit unit = unit_normal(claim.unit);
    const double median = unit_convert(&unit, claim.median);
    size_t below = 0, above = 0;

    if (!metric || !added || added > metric->count || benchmark->failed)
        return;
    for (size_t i = metric->count - added; i < metric->count; i++) {
        below += metric->samples[i].value < median - MEDIAN_SLACK * fabs(median);
        above += metric->samples[i].value > median + MEDIAN_SLACK * fabs(median);
    }
    if (claim.count > 0 && claim.count != (double)added)
        bar(reading, benchmark, id, fix, "should have %.0f samples by its file, but has %zu",
            claim.count, added);
    else if (2 * below > added || 2 * above > added)
        bar(reading, benchmark, id, fix,
            "has a median of %s by its file, but most of its samples are %s",
            format_value(median, metric->unit).text, below > above ? "lower" : "higher");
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

struct benchmark *reading_distinct(struct reading *reading, const char *name)
{
    const size_t count = names_count(reading->names, name);
    AUTO_FREE char *numbered = count > 1 ? xasprintf("%s #%zu", name, count) : NULL;

    return reading_benchmark(reading, numbered ? numbered : name);
}

struct benchmark *reading_namesake(struct reading *reading, const char *name)
{
    const char *cause = "shares its name with another benchmark, and nothing says which is which";
    struct benchmark *first = reading_benchmark(reading, name);
    struct benchmark *own = reading_distinct(reading, name);

    if (own != first) {
        bar(reading, first, NAMESAKES, RENAME, "%s", cause);
        bar(reading, own, NAMESAKES, RENAME, "%s", cause);
    }
    return own;
}

struct benchmark *reading_benchmark_under(struct reading *reading, const char *name,
                                          const char *setting)
{
    if (setting && !json_object_get(reading->settings, name))
        json_object_set_new_nocheck(reading->settings, name, json_string_nocheck(setting));
    if (!setting ||
        text_equal(setting, json_string_value(json_object_get(reading->settings, name))))
        return reading_benchmark(reading, name);

    AUTO_FREE char *qualified = xasprintf("%s (%s)", name, *setting ? setting : "as at first");
    return reading_benchmark(reading, qualified);
}

static struct metric *add_metric(struct reading *reading, struct benchmark *benchmark,
                                 const struct figure *figure, const char *unit)
{
    const enum direction direction = reading->request->higher_is_better ? DIRECTION_HIGHER
                                     : figure->direction                ? figure->direction
                                                         : direction_implied(figure->metric, unit);

    if (!direction && !benchmark->metric_count)
        strset_add(&reading->unknown_units, unit);
    if (benchmark->metric_count >= LIMIT_METRICS)
        reading_refuse(reading, EFBIG, "'%.200s' has more than the limit of %d metrics",
                       benchmark->name, LIMIT_METRICS);
    reading->stray_bytes |= !text_is_utf8(figure->metric) || !text_is_utf8(unit);
    return benchmark_metric(benchmark, figure->metric, unit, direction == DIRECTION_HIGHER);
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
        text_equal(figure.metric, benchmark->metrics[0]->name))
        reading_unread(reading, NULL, "a sample of '%.200s' that is no number", benchmark->name);
    if (!isfinite(value) || count == 0 || reading->status < 0)
        return;

    const struct harness_request *request = reading->request;
    struct metric *metric = benchmark_find_metric(benchmark, figure.metric);
    if (!metric)
        metric = add_metric(reading, benchmark, &figure, unit.name);
    if (!text_equal(metric->unit, unit.name))
        reading_refuse_line(reading,
                            "'%.200s' is in %.40s here, but in %.40s before; "
                            "give each kind of figure a name of its own",
                            benchmark->name, figure.unit, metric->unit);
    if (figure.direction && metric->higher_is_better != (figure.direction == DIRECTION_HIGHER))
        reading_refuse_line(reading, "%s is better for '%.200s' here, but not %s; keep one of them",
                            metric->higher_is_better ? "lower" : "higher", benchmark->name,
                            request->higher_is_better ? "by `--higher-is-better`" : "before");
    reading->took_unit =
        reading->took_unit || (request->unit && unit_same(figure.unit, request->unit));
    metric->summary_only = figure.summary && (metric->summary_only || metric->count == 0);
    if (reading->line && (unit.is_time || unit.is_rate) && !(figure.flags & SAMPLE_WARMUP))
        resolution_note(metric, &unit,
                        resolution_in(reading->line, reading->line_length, figure.value));
    for (uint64_t i = 0; i < count; i++)
        metric_add(metric, value, reading->process, figure.flags);
    reading->sample_count += count;
    reading->crashed = false;
    /* A wall time may be that of one short execution, which is no average. */
    if (figure.summary && metric == benchmark_primary(benchmark) &&
        !text_equal(metric->name, METRIC_WALL))
        reading_check_apart(reading, benchmark, true);
}

void reading_add(struct reading *reading, struct benchmark *benchmark, struct figure figure)
{
    reading_add_copies(reading, benchmark, figure, 1);
}

void reading_sample(struct reading *reading, struct benchmark *benchmark, const char *metric,
                    double value, const char *unit)
{
    reading_add(reading, benchmark,
                (struct figure){.metric = metric, .value = value, .unit = unit});
}

void reading_summary(struct reading *reading, struct benchmark *benchmark, const char *metric,
                     double value, const char *unit)
{
    reading_add(reading, benchmark,
                (struct figure){.metric = metric, .value = value, .unit = unit, .summary = true});
}

size_t reading_own_samples(const struct reading *reading, const struct metric *metric)
{
    size_t count = 0;

    while (metric && count < metric->count &&
           metric->samples[metric->count - 1 - count].process == reading->process)
        count++;
    return count;
}

void reading_date(struct reading *reading, const char *text)
{
    if (text && !reading->dated)
        reading->dated = parse_time(text, &reading->run->started_ns);
}

void reading_fact(struct reading *reading, enum fact_id id, const char *value)
{
    if (!value || !*value)
        return;
    /* The machine probe names architectures as the kernel does. */
    if (id == FACT_CPU_ARCH)
        value = TERM_FOR(text_equal, value, value, {"amd64", "x86_64"}, {"AMD64", "x86_64"},
                         {"arm64", "aarch64"}, {"386", "i686"});
    facts_set_text(reading->run->facts, id, value);
}

void reading_cpu_count(struct reading *reading, double count)
{
    if (count >= 1)
        facts_set_integer(reading->run->facts, FACT_CPU_ONLINE_COUNT, (int64_t)count_from(count));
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

    return stored.is_time ? METRIC_TIME : stored.is_rate ? METRIC_THROUGHPUT : "value";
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
