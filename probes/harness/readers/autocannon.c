/* autocannon, --json. With --warmup it prints two documents, and the last is the result. */
#include <math.h>

#include "core/base/text.h"
#include "probes/harness/json.h"
#include "probes/harness/quantity.h"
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
    const double rate = member_number(json_object_get(document, "requests"), "average");
    const json_t *latency = json_object_get(document, "latency");

    if (isnan(rate))
        return;

    struct benchmark *benchmark =
        load_begin(reading, member_text_or(document, "url", "autocannon"));
    make_warmup(benchmark);
    reading_date(reading, member_text(document, "start"));
    reading_summary(reading, benchmark, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    for (size_t i = 0; i < ARRAY_LEN(statistics); i++)
        load_latency(reading, benchmark, statistics[i][1], member_number(latency, statistics[i][0]),
                     "ms");
    reading_summary(reading, benchmark, METRIC_TRANSFER,
                    member_number(json_object_get(document, "throughput"), "average"),
                    UNIT_BYTE_RATE);
    load_failures(reading, benchmark, count_from(member_number(document, "errors")),
                  count_from(member_number(document, "non2xx")));
}

const struct reader reader_autocannon = {
    .name = "autocannon",
    .keys = {"\"pipelining\"", "\"non2xx\""},
    .read_json = read_autocannon,
};
