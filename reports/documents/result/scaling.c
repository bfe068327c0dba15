/* Scaling: in words, as a table and as a plot. */
#include "reports/documents/result/page.h"

#include <math.h>

#include "core/base/text.h"

enum {
    NAMED_MAX = 3, /* series, or crossings */
    LINES_MAX = 40,
};

/* A sentence gives an exponent alone only if its interval is no wider than this on each side. */
#define ARM_UNSAID_MAX 0.25

/* Never empty. */
static char *scaling_name(const struct naming *naming, const struct scaling *scaling)
{
    const size_t position = scaling->points[0].position;
    AUTO_FREE char *name = naming_point(naming, position, scaling->parameter);
    const char *own = naming->grid.run->benchmarks[position]->own_name;

    if (*name)
        return TAKE(name);
    return xstrdup(own && axis_is_of_variants(scaling->parameter)
                       ? own + naming->package
                       : naming_label(naming, naming->grid.axes, position));
}

static double rounded(double exponent)
{
    return round(exponent * 100) / 100 + 0.0;
}

/* "n^1.98". */
static struct label scaling_power(const struct scaling *scaling, double exponent)
{
    return label_printf("%.40s^%.2f", scaling->parameter->name, rounded(exponent));
}

/* Where it lies, to two digits. */
static struct label scaling_crossing_size(const struct crossing *crossing)
{
    const double step = pow(10, floor(log10(crossing->size)) - 1);

    return label_printf("%.12g", round(crossing->size / step) * step);
}

static void append_name(const struct page *page, const char *before, const struct scaling *scaling)
{
    AUTO_FREE char *name = scaling_name(page->naming, scaling);

    document_name(page->document, before, name);
}

static void append_power(const struct page *page, const char *before, const struct scaling *scaling)
{
    struct document *document = page->document;
    const double arm = scaling->exponent.high - scaling->exponent.center;

    document_append(document, TONE_PLAIN, "%s", before);
    document_append(document, TONE_STRONG, "%s",
                    scaling_power(scaling, scaling->exponent.center).text);
    if (isnan(scaling->last_exponent) && arm > ARM_UNSAID_MAX)
        document_append(document, TONE_PLAIN, " (±%.1f)", arm);
    append_name(page, " for ", scaling);
    if (!isnan(scaling->last_exponent))
        document_append(
            document, TONE_PLAIN, " (%s from %s to %s)",
            scaling_power(scaling, scaling->last_exponent).text,
            axis_value(scaling->parameter, scaling->points[scaling->count - 2].position),
            axis_value(scaling->parameter, scaling->points[scaling->count - 1].position));
}

static void tell_exponents(const struct page *page, const struct scaling *first, size_t count)
{
    const struct scaling *least = first, *most = first;
    const char *metric = first->metric->name;

    for (const struct scaling *one = first; one < first + count; one++) {
        least = one->exponent.center < least->exponent.center ? one : least;
        most = one->exponent.center > most->exponent.center ? one : most;
        metric = text_equal(one->metric->name, first->metric->name) ? metric : "the figure";
    }
    document_verdict(page->document, TONE_PLAIN, "%s scales ",
                     metric_has(metric, TRAIT_ELAPSED) ? "time" : metric_words(metric));
    if (count > NAMED_MAX) {
        append_power(page, label_printf("in %zu series from ", count).text, least);
        append_power(page, " to ", most);
        return;
    }
    for (size_t i = 0; i < count; i++)
        append_power(page, !i ? "as " : i + 1 < count ? ", " : ", and ", &first[i]);
}

static void tell_crossing(const struct page *page, const struct crossing *crossing)
{
    struct document *document = page->document;
    const struct crossed crossed = scalings_crossed(&page->naming->scalings, crossing);

    if (!crossed.high)
        return;
    document_verdict(document, TONE_PLAIN, "%s", "");
    append_name(page, "", crossed.better_above);
    append_name(page, " overtakes ", crossed.better_below);
    document_append(document, TONE_PLAIN, " near ");
    document_append(document, TONE_STRONG, "%s = %s", crossing->parameter,
                    scaling_crossing_size(crossing).text);
    document_append(document, TONE_PLAIN, " (between %s and %s)",
                    axis_value(crossed.better_above->parameter, crossed.low->position),
                    axis_value(crossed.better_above->parameter, crossed.high->position));
}

void scaling_headline(const struct page *page)
{
    const struct judgement *judgement = page->judgement;
    const struct scalings *all = &page->naming->scalings;

    for (size_t first = 0, end = 0, told = 0; first < all->count && told++ < NAMED_MAX;
         first = end) {
        while (end < all->count && all->items[end].parameter == all->items[first].parameter)
            end++;
        tell_exponents(page, &all->items[first], end - first);
    }
    for (size_t i = 0; judgement->crossing_count <= NAMED_MAX && i < judgement->crossing_count; i++)
        tell_crossing(page, &judgement->crossings[i]);
    if (judgement->crossing_count > NAMED_MAX)
        document_verdict(page->document, TONE_PLAIN,
                         "the lines cross %zu times; `--json` says where",
                         judgement->crossing_count);
}

void scaling_table(const struct page *page)
{
    const struct scalings *all = &page->naming->scalings;

    if (!all->count)
        return;
    document_heading(page->document, "scaling");

    struct table *table = document_table(page->document);
    for (const struct scaling *one = all->items; one < all->items + all->count; one++) {
        AUTO_FREE char *name = scaling_name(page->naming, one);

        table_put(table, "series", COLUMN_SHORTEN, TONE_NAME, name);
        table_format(table, "over", COLUMN_SHORTEN, TONE_PLAIN, "%s = %s to %s",
                     one->parameter->name, axis_value(one->parameter, one->points[0].position),
                     axis_value(one->parameter, one->points[one->count - 1].position));
        table_format(table, "exponent", COLUMN_RIGHT, TONE_STRONG, "%.2f",
                     rounded(one->exponent.center));
        table_format(table, "95% interval", COLUMN_RIGHT, TONE_PLAIN, "%.2f to %.2f",
                     rounded(one->exponent.low), rounded(one->exponent.high));
        table_column(table, "last step", COLUMN_EXTRA);
        if (!isnan(one->last_exponent))
            table_cell(table, TONE_PLAIN, "%.2f", rounded(one->last_exponent));
        table_end_row(table);
    }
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

void scaling_picture(const struct page *page)
{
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
            !picture_is_like(one->metric, first->metric))
            continue;

        AUTO_FREE char *name = scaling_name(naming, one);
        struct plot_series *series =
            plot_add_series(plot, name, scaling_power(one, one->exponent.center).text);
        for (const struct scaling_point *at = one->points; at < one->points + one->count; at++)
            plot_add_point(series, at->level, axis_value(one->parameter, at->position), NULL)
                ->size = at->size;
        drawn[one - all->items] = true;
    }
    for (size_t i = 0; judgement->crossing_count <= NAMED_MAX && i < judgement->crossing_count;
         i++) {
        const struct crossing *one = &judgement->crossings[i];
        const struct crossed crossed = scalings_crossed(all, one);

        if (crossed.high && drawn[crossed.better_below - all->items] &&
            drawn[crossed.better_above - all->items])
            plot_add_point(&plot->crossings, (struct interval){one->value, NAN, NAN},
                           scaling_crossing_size(one).text, NULL)
                ->size = one->size;
    }
    picture_add(page, plot, first->points[0].position, all->count - plot->count);
}
