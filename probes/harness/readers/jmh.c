/* JMH's files: JSON and CSV. */
#include "probes/harness/readers/jmh.h"

#include <math.h>
#include <string.h>

#include "core/base/random.h"
#include "probes/harness/readers/readers.h"
#include "probes/harness/readers/result_table.h"

#define PARAMETER "Param:"
#define DOT "\u00b7"

char *jmh_name(const char *method, const char *mode, const struct pairs *parameters)
{
    AUTO_FREE char *name = xasprintf("%s:%s", method, mode);

    return name_with_parameters(name, parameters);
}

static struct benchmark *distinct(struct reading *reading, const char *method, const char *mode,
                                  const struct pairs *parameters)
{
    AUTO_FREE char *name = jmh_name(method, mode, parameters);
    struct benchmark *benchmark = reading_distinct(reading, name);

    pairs_extend(&benchmark->parameters, parameters);
    return benchmark;
}

struct figure jmh_primary(double value, const char *unit)
{
    return (struct figure){.metric = text_starts(unit, "ops/") ? METRIC_THROUGHPUT : METRIC_TIME,
                           .value = value,
                           .unit = unit};
}

struct figure jmh_secondary(const char *method, const char *label, double value, const char *unit)
{
    const char *dot = strrchr(method, '.');
    const char *own = text_after(label, dot ? dot + 1 : method);
    const char *bare = text_after(own ? own : label, DOT);
    struct figure figure = {.metric = bare ? bare : label, .value = value, .unit = unit};

    /* A rate of allocation is a cost, and its megabytes are binary. */
    if (text_equal(unit, "MB/sec")) {
        figure.unit = "MiB/s";
        figure.direction = DIRECTION_LOWER;
    }
    if (TEXT_ANY(text_equal, figure.metric, METRIC_TIME, METRIC_THROUGHPUT))
        figure.metric =
            text_equal(figure.metric, METRIC_TIME) ? "secondary.time" : "secondary.throughput";
    return figure;
}

void jmh_warmed(struct benchmark *benchmark, double iterations, const char *duration, double batch)
{
    const struct metric *primary = benchmark_primary(benchmark);
    double length;

    if (!primary || !primary->count)
        return;

    const double latest = primary->samples[primary->count - 1].value;
    const double call_ns = primary->higher_is_better ? 1e9 / latest : latest;
    const char *unit = number_read(duration, DECIMAL_POINT, &length);
    benchmark_warmed(benchmark,
                     iterations * (unit ? length * unit_normal(unit).factor / call_ns : batch));
}

bool jmh_is_score_unit(const char *word)
{
    const struct unit unit = unit_normal(word);

    return unit.is_time ? text_ends(word, "/op") : text_equal(unit.name, UNIT_OPERATION_RATE);
}

/* A histogram is sorted by value, which an analysis of the order would take for a drift. */
static void shuffle_from(struct metric *metric, size_t first)
{
    struct random random = {first};

    for (size_t left = metric->count - first; left > 1; left--) {
        struct sample *last = &metric->samples[first + left - 1], kept = *last;
        struct sample *other = &metric->samples[first + random_below(&random, left)];

        *last = *other;
        *other = kept;
    }
    text_set(&metric->note, "JMH keeps no order within an iteration, so that is random here");
}

static void add_histogram(struct reading *reading, struct benchmark *benchmark,
                          struct figure figure, const json_t *histogram)
{
    const struct metric *before = benchmark_find_metric(benchmark, figure.metric);
    const size_t first = before ? before->count : 0;
    const json_t *bin;
    size_t i;

    json_array_foreach (histogram, i, bin) {
        figure.value = number_of(json_array_get(bin, 0));
        reading_add_copies(reading, benchmark, figure,
                           count_from(number_of(json_array_get(bin, 1))));
    }

    struct metric *metric = benchmark_find_metric(benchmark, figure.metric);
    if (metric)
        shuffle_from(metric, first);
}

static void add_metric(struct reading *reading, struct benchmark *benchmark, struct figure figure,
                       const json_t *forks)
{
    const uint32_t first = reading->process;
    const json_t *fork, *iteration;
    size_t f, i;

    figure.summary = json_array_size(forks) == 0;
    if (figure.summary)
        reading_add(reading, benchmark, figure);
    json_array_foreach (forks, f, fork) {
        reading->process = first + (uint32_t)f;
        json_array_foreach (fork, i, iteration) {
            figure.value = number_of(iteration);
            if (json_is_array(iteration))
                add_histogram(reading, benchmark, figure, iteration);
            else
                reading_add(reading, benchmark, figure);
        }
    }
    reading->process = first;
}

static void add_metrics(struct reading *reading, struct benchmark *benchmark, const json_t *entry)
{
    json_t *metric = member(entry, "primaryMetric");
    const json_t *raw = member(metric, "rawData");
    const json_t *forks = json_array_size(raw) ? raw : member(metric, "rawDataHistogram");
    const char *unit = member_text_or(metric, "scoreUnit", ""), *label;
    const size_t before = reading->sample_count;

    add_metric(reading, benchmark, jmh_primary(member_number(metric, "score"), unit), forks);
    if (json_array_size(raw))
        reading_check_claim(
            reading, benchmark, reading->sample_count - before,
            (struct claim){NAN, member_number(metric, "scorePercentiles/50.0"), unit});
    json_object_foreach (member(entry, "secondaryMetrics"), label, metric)
        if (benchmark->metric_count)
            add_metric(reading, benchmark,
                       jmh_secondary(member_text(entry, "benchmark"), label,
                                     member_number(metric, "score"),
                                     member_text_or(metric, "scoreUnit", "")),
                       member(metric, "rawData"));
    reading->process += (uint32_t)json_array_size(forks) + 1;
}

/* An array of benchmarks, each with its iterations by fork. */
void read_jmh_json(struct reading *reading, json_t *document)
{
    const json_t *entry;
    size_t i;

    json_array_foreach (document, i, entry) {
        const char *method = member_text(entry, "benchmark"), *mode = member_text(entry, "mode");
        AUTO(pairs) struct pairs parameters = {0};

        if (!method || !mode) {
            reading_unread(reading, NULL, "an entry without a name or mode");
            continue;
        }
        members_to_pairs(member(entry, "params"), &parameters);

        struct benchmark *benchmark = distinct(reading, method, mode, &parameters);
        benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "JMH", member_text(entry, "jmhVersion"));
        benchmark_fact(benchmark, FACT_PROGRAM_RUNTIME, "JDK", member_text(entry, "jdkVersion"));
        add_metrics(reading, benchmark, entry);
        jmh_warmed(benchmark, member_number(entry, "warmupIterations"),
                   text_equal(mode, "ss") ? "" : member_text_or(entry, "warmupTime", ""),
                   member_number(entry, "warmupBatchSize"));
    }
}

static const char *const headings[] = {"Score", "Benchmark", "Mode", "Unit", NULL};

bool marks_jmh_csv(const char *line)
{
    return result_table_delimiter(headings, line);
}

static struct benchmark *start(struct reading *reading, const struct result_table *table)
{
    AUTO(pairs) struct pairs parameters = {0};

    for (size_t i = 0; i < table->header.count; i++) {
        const char *heading = csv_field(&table->header, i), *value = csv_field(&table->row, i);

        if (*value && strncasecmp(heading, PARAMETER, strlen(PARAMETER)) == 0)
            pairs_set(&parameters, skip_blanks(heading + strlen(PARAMETER)), value);
    }
    return distinct(reading, result_table_cell(table, "Benchmark"),
                    result_table_cell(table, "Mode"), &parameters);
}

/* `-rf csv` or `scsv`: a row for each benchmark, then one for each of its secondary results. */
void read_jmh_csv(struct reading *reading)
{
    AUTO(result_table) struct result_table table = {.wanted = headings};
    struct benchmark *benchmark = NULL;

    result_table_start(&table, reading);
    for (const char *line; (line = reading_line(reading));) {
        const enum table_line kind = result_table_take(&table, reading, line);

        if (kind == TABLE_HEADER)
            reading_restart(reading);
        if (kind != TABLE_ROW)
            continue;

        const char *name = result_table_cell(&table, "Benchmark"), *label = strchr(name, ':');
        const char *unit = result_table_cell(&table, "Unit");
        const double score = number_whole(result_table_cell(&table, "Score"), table.mark);
        AUTO_FREE char *method = xstrndup(name, strcspn(name, ":"));
        struct figure figure =
            label ? jmh_secondary(method, label + 1, score, unit) : jmh_primary(score, unit);

        if (!label) {
            if (isnan(score) || !(jmh_is_score_unit(unit) || unit_time_ns(unit, NULL)))
                reading_refuse_line(
                    reading, "this row has no score with a unit of JMH; correct or remove it");
            benchmark = start(reading, &table);
        } else if (!benchmark || !text_starts(benchmark->name, method)) {
            continue;
        }
        figure.summary = true;
        reading_add(reading, benchmark, figure);
    }
}
