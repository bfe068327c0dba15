#include "probes/harness/readers/load.h"

#include <inttypes.h>

#include "core/base/parse.h"

struct benchmark *load_begin(struct reading *reading, const char *name, const char *load)
{
    struct benchmark *benchmark = reading_benchmark_under(reading, name, load);

    reading->process++;
    benchmark_metric(benchmark, METRIC_THROUGHPUT, UNIT_REQUEST_RATE, true);
    return benchmark;
}

bool load_rate(struct reading *reading, struct benchmark *benchmark, const char *text)
{
    double rate;
    const char *rest = parse_double_prefix(text, &rate);

    if (!rest || (!*rest && reading->lines->cut))
        return false;
    reading_summary(reading, benchmark, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    return true;
}

void load_latency(struct reading *reading, struct benchmark *benchmark, const char *statistic,
                  double value, const char *unit)
{
    AUTO_FREE char *name = xasprintf("latency_%s", statistic);
    const struct metric *known = benchmark_find_metric(benchmark, name);

    /* wrk2 goes on with a second, uncorrected distribution. */
    if (known && known->count && known->samples[known->count - 1].process == reading->process)
        return;
    if (value > 0 && unit_normal(unit).is_time)
        reading_summary(reading, benchmark, name, value, unit);
}

void load_percentile(struct reading *reading, struct benchmark *benchmark, const char *percent,
                     double value, const char *unit)
{
    double rank;
    const char *rest = parse_double_prefix(percent, &rank);

    if (!rest || *rest != '%')
        return;

    AUTO_FREE char *statistic = xasprintf("p%g", rank);
    load_latency(reading, benchmark, rank == 100 ? "max" : statistic, value, unit);
}

void load_failures(struct reading *reading, const struct load_report *report)
{
    const uint64_t errors = report->errors, bad_responses = report->bad_responses;
    const uint64_t total = count_from((double)errors + (double)bad_responses);

    reading_summary(reading, report->benchmark, METRIC_ERRORS, (double)total, UNIT_COUNT);
    benchmark_fail(report->benchmark, total,
                   "%" PRIu64 " connection error%s and %" PRIu64 " response%s with an error status",
                   errors, text_plural(errors), bad_responses, text_plural(bad_responses));
}
