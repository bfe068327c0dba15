/* autocannon, --json. With --warmup it prints two documents, and the second holds the first. */
#include <math.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/load.h"

static void make_warmup(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        struct metric *metric = benchmark->metrics[i];

        if (metric->count)
            metric->samples[metric->count - 1].flags |= SAMPLE_WARMUP;
    }
    benchmark->failed = 0;
    text_set(&benchmark->failure, NULL);
}

static void read_autocannon(struct reading *reading, json_t *document)
{
    static const char *const statistics[][2] = {
        {"average", "mean"}, {"p50", "p50"},     {"p75", "p75"},
        {"p90", "p90"},      {"p97_5", "p97.5"}, {"p99", "p99"},
        {"p99_9", "p99.9"},  {"p999", "p99.9"},  {"max", "max"}};
    /* Its averages are over intervals of `sampleInt` milliseconds. */
    const double interval_ms = member_number(document, "sampleInt");
    const double per_second = interval_ms > 0 ? 1000 / interval_ms : 1;
    const double rate =
        per_second * member_number(json_object_get(document, "requests"), "average");
    AUTO_FREE char *load = xasprintf("%s connections", member_label(document, "connections").text);
    const json_t *latency = json_object_get(document, "latency");

    if (isnan(rate))
        return;

    const char *url = member_text_or(document, "url", "autocannon");
    if (json_object_get(document, "warmup")) {
        make_warmup(reading_benchmark(reading, url));
        json_object_del(reading->settings, url); /* a warmup has connections of its own */
    }

    struct benchmark *benchmark = load_begin(reading, url, load);
    reading_date(reading, member_text(document, "start"));
    reading_summary(reading, benchmark, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    for (size_t i = 0; i < ARRAY_LEN(statistics); i++)
        load_latency(reading, benchmark, statistics[i][1], member_number(latency, statistics[i][0]),
                     "ms");
    reading_summary(reading, benchmark, METRIC_TRANSFER,
                    per_second * member_number(json_object_get(document, "throughput"), "average"),
                    UNIT_BYTE_RATE);
    load_failures(reading, &(struct load_report){
                               .benchmark = benchmark,
                               .errors = count_from(member_number(document, "errors")),
                               .bad_responses = count_from(member_number(document, "non2xx"))});
    benchmark_fail(benchmark, count_from(member_number(document, "mismatches")),
                   "responses did not have the expected body");
}

const struct reader reader_autocannon = {
    .name = "autocannon",
    .keys = {"\"pipelining\"", "\"non2xx\""},
    .read_json = read_autocannon,
};
