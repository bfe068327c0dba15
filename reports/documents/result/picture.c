/* The plots of a run's answer. */

#include <math.h>

#include "auditor/analysis/comparison/measure.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/page.h"
#include "reports/documents/result/rankings_view.h"
#include "reports/documents/result/scaling_view.h"

enum {
    LINES_MAX = 40,
    BARS_MAX = 60,
    CROSSINGS_MAX = 3,
};

/* Takes the plot. `position` is that of a benchmark in it. */
static void add_plot(struct document *document, struct plot *plot, const struct run *run,
                     size_t position, size_t left_out)
{
    const struct measure measure = measure_named(run->benchmarks[position], run->criteria.by);
    const char *name = measure.metric->name;
    AUTO(strbuf) struct strbuf caption = {0};
    bool bounded = false;

    for (size_t i = 0; i < plot->count; i++)
        for (size_t j = 0; j < plot->series[i].count; j++)
            bounded |= isfinite(plot->series[i].points[j].level.low);
    strbuf_printf(&caption, "%s %s, %s; %s is better",
                  measure.statistic_name ? measure.statistic_name : "median", metric_words(name),
                  bounded ? "with 95% intervals" : "without intervals",
                  measure.metric->higher_is_better ? "higher" : "lower");
    if (plot->kind == PLOT_SCALING)
        strbuf_add(&caption, "; both axes are logarithmic");
    if (left_out)
        strbuf_printf(&caption, "; %zu more not drawn", left_out);
    document_plot(document, plot, caption.data);
}

static bool is_like(const struct metric *metric, const struct metric *first)
{
    return text_equal(metric->unit, first->unit) &&
           metric->higher_is_better == first->higher_is_better;
}

/* The first series of the parameter that has the most points. */
static const struct scaling *main_series(const struct scalings *all)
{
    const struct scaling *first = all->items, *chosen = first;
    size_t points = 0, most = 0;

    for (const struct scaling *one = first; one < all->items + all->count; one++) {
        if (one->parameter != first->parameter) {
            first = one;
            points = 0;
        }
        points += one->count - 1;
        chosen = points > most ? first : chosen;
        most = points > most ? points : most;
    }
    return chosen;
}

void picture_scaling(const struct page *page)
{
    struct document *document = page->document;
    const struct naming *naming = page->naming;
    const struct judgement *judgement = page->judgement;
    const struct scalings *all = &naming->scalings;

    if (!all->count || !page->full)
        return;

    const struct scaling *first = main_series(all);
    AUTO_FREE bool *drawn = xcalloc(all->count, sizeof *drawn);
    struct plot *plot = plot_new(PLOT_SCALING, first->metric->unit, 0);
    plot->parameter = xstrdup(first->parameter->name);
    for (const struct scaling *one = first; one < all->items + all->count; one++) {
        if (plot->count == LINES_MAX || one->parameter != first->parameter ||
            !is_like(one->metric, first->metric))
            continue;

        AUTO_FREE char *name = scaling_name(naming, one);
        struct plot_series *series =
            plot_add_series(plot, name, scaling_power(one, one->exponent.center).text);
        for (const struct scaling_point *at = one->points; at < one->points + one->count; at++)
            plot_add_point(series, at->level, axis_value(one->parameter, at->position), NULL)
                ->size = at->size;
        drawn[one - all->items] = true;
    }
    for (size_t i = 0; judgement->crossing_count <= CROSSINGS_MAX && i < judgement->crossing_count;
         i++) {
        const struct crossing *one = &judgement->crossings[i];
        const struct crossed crossed = scalings_crossed(all, one);

        if (crossed.high && drawn[crossed.better_below - all->items] &&
            drawn[crossed.better_above - all->items])
            plot_add_point(&plot->crossings, (struct interval){one->value, NAN, NAN},
                           scaling_crossing_size(one).text, NULL)
                ->size = one->size;
    }
    add_plot(document, plot, naming->grid.run, first->points[0].position, all->count - plot->count);
}

/* The bars so far. */
struct bars {
    const struct naming *naming;
    struct plot *plot;
    const struct metric *metric; /* of the first */
    size_t first, count, left_out;
    bool colored; /* a rival has its colour in every ranking */
};

static struct interval level_at(const struct run *run, size_t position, const struct metric **out)
{
    const struct measure measure = measure_named(run->benchmarks[position], run->criteria.by);

    *out = measure.metric;
    return measure_level(run->benchmarks[position], &measure);
}

/* Whether a benchmark with a figure fits beside those before it. The first sets the unit. */
static bool admits(struct bars *bars, size_t position)
{
    const struct metric *metric;

    if (isnan(level_at(bars->naming->grid.run, position, &metric).center))
        return false;
    if (!bars->plot) {
        bars->plot = plot_new(PLOT_BARS, metric->unit, 0);
        bars->metric = metric;
        bars->first = position;
    }
    return bars->count < BARS_MAX && is_like(metric, bars->metric);
}

static void add_ranking(struct bars *bars, const struct axis *across, const struct ranking *ranking)
{
    const struct run *run = bars->naming->grid.run;
    AUTO_FREE char *point = naming_point(bars->naming, ranking->order->position, across);
    size_t drawn = 0;

    if (admits(bars, ranking->order->position) &&
        (!bars->count || bars->count + ranking->count <= BARS_MAX)) {
        struct plot_series *series = plot_add_series(bars->plot, point, NULL);

        for (; drawn < ranking->count && drawn < BARS_MAX; drawn++) {
            const struct standing *one = &ranking->order[drawn];
            const struct metric *metric;
            const struct interval level = level_at(run, one->position, &metric);

            plot_add_point(series, one->place ? level : (struct interval){NAN, NAN, NAN},
                           naming_label(bars->naming, across, one->position),
                           one->place > 1 ? wording_ratio(one->comparison.ratio.center).text
                                          : standing_words(run, ranking, one))
                ->color = bars->colored ? across->places[one->position] - 1 : 0;
        }
    }
    bars->count += drawn;
    bars->left_out += ranking->count - drawn;
}

static void add_unranked(struct bars *bars)
{
    const struct grid *grid = &bars->naming->grid;

    for (size_t i = 0; i < grid->run->benchmark_count; i++) {
        const struct metric *metric;

        if (!grid_holds(grid, i))
            continue;
        if (!admits(bars, i)) {
            bars->left_out++;
            continue;
        }

        const char *name = naming_short(bars->naming, grid->run->benchmarks[i]->name);
        if (!bars->count++)
            plot_add_series(bars->plot, "", NULL);
        plot_add_point(bars->plot->series, level_at(grid->run, i, &metric), name, NULL);
    }
}

static void add_bars(struct document *document, const struct naming *naming)
{
    const struct ranking_span span = ranking_span_at(naming, 0);
    struct bars bars = {.naming = naming, .colored = span.count > 1};

    for (size_t i = 0; i < span.count; i++)
        add_ranking(&bars, span.across, &span.items[i]);
    if (!span.count)
        add_unranked(&bars);
    if (bars.plot)
        add_plot(document, bars.plot, naming->grid.run, bars.first, bars.left_out);
}

/* The scaling if it has any, else bars. */
void picture_main(const struct page *page)
{
    if (page->naming->scalings.count)
        picture_scaling(page);
    else if (page->full)
        add_bars(page->document, page->naming);
}
