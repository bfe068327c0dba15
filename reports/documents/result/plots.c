/* The plots of a result: of its benchmarks' samples, and of its answer. */
#include "reports/documents/result/page.h"

#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    PLOTTED_MAX = 40, /* benchmarks; the rest are only in the tables */
    BARS_MAX = 60,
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

/* Takes the plot. `position` is that of a benchmark in it. */
void picture_add(const struct page *page, struct plot *plot, size_t position, size_t left_out)
{
    const struct measure measure = ranked_measure(page, position);
    AUTO(strbuf) struct strbuf caption = {0};
    bool bounded = false;

    for (size_t i = 0; i < plot->count; i++)
        for (size_t j = 0; j < plot->series[i].count; j++)
            bounded |= isfinite(plot->series[i].points[j].level.low);
    strbuf_printf(&caption, "%s %s, %s; %s is better",
                  measure.statistic_name ? measure.statistic_name : "median",
                  metric_words(measure.metric->name),
                  bounded ? "with 95% intervals" : "without intervals",
                  measure.metric->higher_is_better ? "higher" : "lower");
    if (plot->kind == PLOT_SCALING)
        strbuf_add(&caption, "; both axes are logarithmic");
    if (left_out)
        strbuf_printf(&caption, "; %zu more not drawn", left_out);
    document_plot(page->document, plot, caption.data);
}

bool picture_is_like(const struct metric *metric, const struct metric *first)
{
    return text_equal(metric->unit, first->unit) &&
           metric->higher_is_better == first->higher_is_better;
}

/* The bars so far. */
struct bars {
    struct plot *plot;
    size_t first, count, left_out;
};

static struct interval level_at(const struct page *page, size_t position)
{
    const struct measure measure = ranked_measure(page, position);

    return measure_level(page->run->benchmarks[position], &measure);
}

/* Whether a benchmark with a figure fits beside those before it. The first sets the unit. */
static bool admits(const struct page *page, struct bars *bars, size_t position)
{
    const struct metric *metric = ranked_measure(page, position).metric;

    if (isnan(level_at(page, position).center))
        return false;
    if (!bars->plot)
        *bars = (struct bars){plot_new(PLOT_BARS, metric->unit, 0), position, 0, bars->left_out};
    return bars->count < BARS_MAX &&
           picture_is_like(metric, ranked_measure(page, bars->first).metric);
}

/* A rival has its colour in every ranking. */
static void add_ranking(const struct page *page, struct bars *bars, const struct ranking *ranking)
{
    const struct axis *across = page->ranked.across;
    AUTO_FREE char *point = naming_point(page->naming, ranking->order->position, across);
    size_t drawn = 0;

    if (admits(page, bars, ranking->order->position) &&
        (!bars->count || bars->count + ranking->count <= BARS_MAX)) {
        struct plot_series *series = plot_add_series(bars->plot, point, NULL);

        for (; drawn < ranking->count && drawn < BARS_MAX; drawn++) {
            const struct standing *one = &ranking->order[drawn];

            plot_add_point(series,
                           one->place ? level_at(page, one->position)
                                      : (struct interval){NAN, NAN, NAN},
                           naming_label(page->naming, across, one->position),
                           one->place > 1 ? wording_ratio(one->comparison.ratio.center).text
                                          : standing_words(page->run, ranking, one))
                ->color = page->ranked.count > 1 ? across->places[one->position] - 1 : 0;
        }
    }
    bars->count += drawn;
    bars->left_out += ranking->count - drawn;
}

static void add_unranked(const struct page *page, struct bars *bars, size_t position)
{
    if (!admits(page, bars, position)) {
        bars->left_out++;
        return;
    }
    if (!bars->count++)
        plot_add_series(bars->plot, "", NULL);
    plot_add_point(bars->plot->series, level_at(page, position),
                   naming_short(page->naming, page->run->benchmarks[position]->name), NULL);
}

/* The scaling if it has any, else bars. */
void picture_main(const struct page *page)
{
    struct bars bars = {0};

    scaling_picture(page);
    if (page->naming->scalings.count || !page->full)
        return;
    for (size_t i = 0; i < page->ranked.count; i++)
        add_ranking(page, &bars, &page->ranked.items[i]);
    for (size_t i = 0; !page->ranked.count && i < page->run->benchmark_count; i++)
        if (grid_holds(&page->naming->grid, i))
            add_unranked(page, &bars, i);
    if (bars.plot)
        picture_add(page, bars.plot, bars.first, bars.left_out);
}
