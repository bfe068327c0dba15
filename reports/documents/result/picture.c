/* The plots of a run's answer. */

#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/page.h"

enum {
    BARS_MAX = 60,
};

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
