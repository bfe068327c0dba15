#include "auditor/stats/drift.h"

#include <math.h>

#include "auditor/stats/changes.h"
#include "auditor/stats/describe.h"

enum {
    FREEDOM_MIN = 4
};

/* Some benchmarks feel the machine more than others, and a few hide a real change. */
#define BENCHMARK_QUANTILE 0.75

/* Equal fingerprints can hide a real change, as in a script's input: lasting steps are no noise. */
struct estimate drift_of_benchmark(const double *values, size_t count, enum transform transform)
{
    AUTO(changes) struct changes steps = changes_find(values, count, 0);
    AUTO_FREE double *places = xcalloc(count, sizeof *places);
    double squares = 0, freedom = (double)(count - steps.count - 1);

    for (size_t i = 0; i < count; i++)
        places[i] = transform_apply(transform, values[i]);
    for (size_t i = 0, start = 0; i <= steps.count; i++) {
        size_t end = i < steps.count ? steps.items[i].index : count;

        squares += values_variance(places + start, end - start) * (double)(end - start - 1);
        start = end;
    }
    return (struct estimate){.variance = squares / freedom, .freedom = freedom};
}

struct estimate drift_of_machine(const struct estimate *benchmarks, size_t count, size_t runs)
{
    AUTO_FREE double *variances = xcalloc(count, sizeof *variances);
    double freedom = 0;

    for (size_t i = 0; i < count; i++) {
        variances[i] = benchmarks[i].variance;
        freedom += benchmarks[i].freedom;
    }
    /* The benchmarks of one run share its drift. */
    freedom = fmin(freedom, (double)runs - 1);
    if (freedom < FREEDOM_MIN)
        return (struct estimate){0};
    return (struct estimate){0, values_quantile(variances, count, BENCHMARK_QUANTILE), freedom};
}
