/* JMH, JSON: an array of benchmarks, each with its iterations by fork. */
#include <math.h>

#include "core/base/random.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/jmh.h"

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
        uint64_t count = count_from(number_of(json_array_get(bin, 1)));

        figure.value = number_of(json_array_get(bin, 0));
        reading_add_copies(reading, benchmark, figure, count);
    }

    struct metric *metric = benchmark_find_metric(benchmark, figure.metric);
    if (metric)
        shuffle_from(metric, first);
}

/* Gives the number of forks. */
static size_t add_metric(struct reading *reading, struct benchmark *benchmark, struct figure figure,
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
    return json_array_size(forks);
}

static void add_metrics(struct reading *reading, struct benchmark *benchmark, const json_t *entry)
{
    json_t *metric = json_object_get(entry, "primaryMetric");
    const json_t *raw = json_object_get(metric, "rawData");
    const char *label;
    const size_t before = reading->sample_count;
    const size_t forks = add_metric(
        reading, benchmark,
        jmh_primary(member_number(metric, "score"), member_text_or(metric, "scoreUnit", "")),
        json_array_size(raw) ? raw : json_object_get(metric, "rawDataHistogram"));

    if (json_array_size(raw))
        reading_check_claim(
            reading, benchmark, reading->sample_count - before,
            (struct claim){NAN, member_number(json_object_get(metric, "scorePercentiles"), "50.0"),
                           member_text_or(metric, "scoreUnit", "")});
    json_object_foreach (json_object_get(entry, "secondaryMetrics"), label, metric)
        if (benchmark->metric_count)
            add_metric(reading, benchmark,
                       jmh_secondary(member_text(entry, "benchmark"), label,
                                     member_number(metric, "score"),
                                     member_text_or(metric, "scoreUnit", "")),
                       json_object_get(metric, "rawData"));
    reading->process += (uint32_t)forks + 1;
}

static void note_versions(struct benchmark *benchmark, const json_t *entry)
{
    benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "JMH", member_text(entry, "jmhVersion"));
    benchmark_fact(benchmark, FACT_PROGRAM_RUNTIME, "JDK", member_text(entry, "jdkVersion"));
}

static void read_jmh(struct reading *reading, json_t *document)
{
    const json_t *entry;
    size_t i;

    json_array_foreach (document, i, entry) {
        AUTO(pairs) struct pairs parameters = {0};

        if (!member_text(entry, "benchmark") || !member_text(entry, "mode")) {
            reading_unread(reading, "an entry without a name or mode", NULL);
            continue;
        }
        members_to_pairs(json_object_get(entry, "params"), &parameters);

        AUTO_FREE char *name =
            jmh_name(member_text(entry, "benchmark"), member_text(entry, "mode"), &parameters);
        struct benchmark *benchmark = reading_distinct(reading, name);
        pairs_extend(&benchmark->parameters, &parameters);
        note_versions(benchmark, entry);
        add_metrics(reading, benchmark, entry);
        jmh_warmed(benchmark, member_number(entry, "warmupIterations"),
                   text_equal(member_text(entry, "mode"), "ss")
                       ? ""
                       : member_text_or(entry, "warmupTime", ""),
                   member_number(entry, "warmupBatchSize"));
    }
}

const struct reader reader_jmh_json = {
    .name = "jmh-json",
    .keys = {"\"benchmark\"", "\"primaryMetric\""},
    .read_json = read_jmh,
    .filter = filter_jmh,
};
