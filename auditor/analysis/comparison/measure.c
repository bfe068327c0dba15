#include "auditor/analysis/comparison/measure.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

/* A load test reports its percentiles as metrics of their own, such as "latency_p99". */
static const struct metric *find_by_ending(const struct benchmark *benchmark, const char *ending)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        const char *name = benchmark->metrics[i]->name;

        if (text_ends(name, ending) && strchr("_.-", name[strlen(name) - strlen(ending) - 1]))
            return benchmark->metrics[i];
    }
    return NULL;
}

const struct metric *metric_named(const struct benchmark *benchmark, const char *name)
{
    const struct metric *exact = benchmark_find_metric(benchmark, name);

    for (size_t i = 0; !exact && i < benchmark->metric_count; i++)
        if (text_equal(metric_own_name(benchmark->metrics[i]->name), metric_own_name(name)))
            return benchmark->metrics[i];
    return exact;
}

struct measure measure_named(const struct benchmark *benchmark, const char *by)
{
    struct measure measure = {by ? metric_named(benchmark, by) : benchmark_primary(benchmark),
                              STATISTIC_MEDIAN, NULL};

    if (measure.metric || !by)
        return measure;
    const char *colon = strrchr(by, ':');
    struct statistic statistic;

    if (!statistic_parse(colon ? colon + 1 : by, &statistic))
        return measure;
    if (colon) {
        AUTO_FREE char *name = xstrndup(by, (size_t)(colon - by));

        return (struct measure){metric_named(benchmark, name), statistic, colon + 1};
    }
    measure.metric = *by == 'p' ? find_by_ending(benchmark, by) : NULL;
    return measure.metric ? measure : (struct measure){benchmark_primary(benchmark), statistic, by};
}

bool benchmark_offers(const struct benchmark *benchmark, const char *by)
{
    return measure_named(benchmark, by).metric != NULL;
}

struct interval measure_level(const struct benchmark *benchmark, const struct measure *measure)
{
    const struct summary *summary = measure->metric ? &measure->metric->summary : NULL;
    size_t count;

    if (!summary || !summary->n || benchmark->failed || benchmark->obstacle)
        return (struct interval){NAN, NAN, NAN};
    if (statistic_is_median(measure->statistic))
        return (struct interval){summary->median, summary->median_low, summary->median_high};

    AUTO_FREE double *values = metric_measured(measure->metric, &count);
    return (struct interval){statistic_of(measure->statistic, values, count), NAN, NAN};
}
