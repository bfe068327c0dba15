#include "reports/documents/result/distribution.h"

#include <math.h>

#include "core/base/text.h"
#include "reports/documents/metric_group.h"

enum {
    BINS_MIN = 24,
    BINS_MAX = 80,
    SHARED_AXIS_STRETCH_MAX = 6, /* times the widest of the distributions */
};

static size_t bins_for(const struct metric *metric, const struct plot_range *range)
{
    struct plot_range own = plot_bulk(metric);
    double stretch = range ? (range->high - range->low) / (own.high - own.low) : 1;

    return (size_t)fmin(fmax(2 * sqrt((double)metric->summary.n) * stretch, BINS_MIN), BINS_MAX);
}

void distribution_plots(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose)
{
    const struct metric *primary = benchmark_primary(benchmark);
    const char *metric = text_equal(primary->name, METRIC_WALL) ? "wall time" : primary->name;
    AUTO_FREE char *spread = xasprintf("%s%s", whose, metric_words(metric));
    AUTO_FREE char *order = xasprintf("%ssamples in order", whose);

    document_plot(document, plot_histogram(primary, bins_for(primary, range), range), spread);
    document_plot(document, plot_samples(primary, &benchmark->warmup, PLOT_POINTS_MAX), order);
}

bool distribution_shared_range(const struct benchmark *const *benchmarks, size_t count,
                               struct plot_range *out)
{
    struct plot_range all = {.low = NAN, .high = NAN};
    const struct metric *first = NULL;
    double widest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct metric *primary = benchmark_primary(benchmarks[i]);

        if (!primary)
            continue;
        first = first ? first : primary;
        if (!text_equal(primary->unit, first->unit))
            return false;

        struct plot_range own = plot_bulk(primary);
        plot_range_include(&all, own.low);
        plot_range_include(&all, own.high);
        widest = fmax(widest, own.high - own.low);
    }
    if (!(all.high - all.low <= widest * SHARED_AXIS_STRETCH_MAX))
        return false;
    *out = all;
    return true;
}
