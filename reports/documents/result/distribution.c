/* The plots of benchmarks' samples. */
#include "reports/documents/result/page.h"

#include <math.h>

#include "core/base/label.h"
#include "core/base/text.h"

enum {
    PLOTTED_MAX = 40, /* benchmarks; the rest are only in the tables */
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
    AUTO_FREE char *spread = xasprintf("%s%s", whose, metric_words(primary->name));
    AUTO_FREE char *order = xasprintf("%ssamples in order", whose);

    document_plot(document, plot_histogram(primary, bins_for(primary, range), range), spread);
    document_plot(document, plot_samples(primary, &benchmark->warmup, PLOT_POINTS_MAX), order);
}

/*
 * One axis for the histograms of several benchmarks, so that they can be compared by eye. False if
 * they lie so far apart that it would leave each a sliver.
 */
static bool share_range(const struct benchmark *const *benchmarks, size_t count,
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

static void add_limit(struct document *document, size_t count)
{
    if (count > PLOTTED_MAX)
        document_paragraph(document, TONE_DIM,
                           "the first %d of %zu are plotted; `RUN:BENCHMARK` picks another",
                           PLOTTED_MAX, count);
}

void distributions_of_run(const struct page *page)
{
    struct document *document = page->document;
    const struct run *run = page->run;
    const struct benchmark *const *benchmarks = (const struct benchmark *const *)run->benchmarks;
    struct plot_range range;
    bool shared =
        run->judgement.comparisons.count && share_range(benchmarks, run->benchmark_count, &range);
    size_t count = 0;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(benchmarks[i]);

        if (!primary || primary->count < 2 || count++ >= PLOTTED_MAX)
            continue;
        if (count == 1)
            document_heading(document, "distributions and samples");
        card_heading(document, run, benchmarks[i]);
        distribution_plots(document, benchmarks[i], shared ? &range : NULL, "");
    }
    add_limit(document, count);
}

/* The benchmark in the latest of a side's runs that has samples of it; NULL if none has. */
static const struct benchmark *find_series(const struct runs *runs, const char *name,
                                           const char *side, struct label *out_whose)
{
    const struct benchmark *found = NULL;
    const struct run *latest = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const struct benchmark *benchmark = run_find_benchmark(run, name);
        const struct metric *primary = benchmark ? benchmark_primary(benchmark) : NULL;

        if (!primary || primary->count < 2 || (latest && run->started_ns < latest->started_ns))
            continue;
        found = benchmark;
        latest = run;
        *out_whose = runs->count > 1 ? label_printf("%s, run %.*s: ", side, RUN_ID_SHORT, run->id)
                                     : label_printf("%s: ", side);
    }
    return found;
}

void distributions_of_sides(const struct page *page)
{
    struct document *document = page->document;
    size_t count = 0;

    for (size_t i = 0; i < page->judgement->comparisons.count; i++) {
        const struct comparison *pair = &page->judgement->comparisons.items[i];
        struct label whose[2];
        const struct benchmark *sides[2] = {
            find_series(&page->result->base, pair->base, "base", &whose[0]),
            find_series(&page->runs, pair->candidate, "candidate", &whose[1])};
        struct plot_range range;

        if (!pair->primary || !sides[0] || !sides[1] || count++ >= PLOTTED_MAX)
            continue;
        if (count == 1)
            document_heading(document, "distributions and samples");
        document_subheading(document, "%s", pair->candidate);

        bool shared = share_range(sides, ARRAY_LEN(sides), &range);
        for (size_t side = 0; side < ARRAY_LEN(sides); side++)
            distribution_plots(document, sides[side], shared ? &range : NULL, whose[side].text);
    }
    add_limit(document, count);
}
