#include "reports/documents/result/scaling_view.h"

#include <math.h>

#include "core/base/label.h"
#include "core/base/text.h"

enum {
    NAMED_MAX = 3 /* series, or crossings */
};

/* A sentence gives an exponent alone only if its interval is no wider than this on each side. */
#define ARM_UNSAID_MAX 0.25

char *scaling_name(const struct naming *naming, const struct scaling *scaling)
{
    const size_t position = scaling->points[0].position;
    AUTO_FREE char *name = naming_point(naming, position, scaling->parameter);

    return *name ? TAKE(name) : xstrdup(naming_label(naming, naming->grid.axes, position));
}

static double rounded(double exponent)
{
    return round(exponent * 100) / 100 + 0.0;
}

struct label scaling_power(const struct scaling *scaling, double exponent)
{
    return label_printf("%.40s^%.2f", scaling->parameter->name, rounded(exponent));
}

struct label scaling_crossing_size(const struct crossing *crossing)
{
    const double step = pow(10, floor(log10(crossing->size)) - 1);

    return label_printf("%.12g", round(crossing->size / step) * step);
}

static void append_name(struct document *document, const struct naming *naming,
                        const struct scaling *scaling)
{
    AUTO_FREE char *name = scaling_name(naming, scaling);

    document_append(document, TONE_NAME, "%s", name);
}

static void append_power(struct document *document, const struct naming *naming,
                         const struct scaling *scaling)
{
    const double arm = scaling->exponent.high - scaling->exponent.center;

    document_append(document, TONE_STRONG, "%s",
                    scaling_power(scaling, scaling->exponent.center).text);
    if (isnan(scaling->last_exponent) && arm > ARM_UNSAID_MAX)
        document_append(document, TONE_PLAIN, " (±%.1f)", arm);
    document_append(document, TONE_PLAIN, " for ");
    append_name(document, naming, scaling);
    if (!isnan(scaling->last_exponent))
        document_append(
            document, TONE_PLAIN, " (%s from %s to %s)",
            scaling_power(scaling, scaling->last_exponent).text,
            axis_value(scaling->parameter, scaling->points[scaling->count - 2].position),
            axis_value(scaling->parameter, scaling->points[scaling->count - 1].position));
}

static void tell_exponents(struct document *document, const struct naming *naming,
                           const struct scaling *first, size_t count)
{
    const struct scaling *least = first, *most = first;
    const char *metric = first->metric->name;

    for (const struct scaling *one = first; one < first + count; one++) {
        least = one->exponent.center < least->exponent.center ? one : least;
        most = one->exponent.center > most->exponent.center ? one : most;
        metric = text_equal(one->metric->name, first->metric->name) ? metric : "the figure";
    }
    document_verdict(document, TONE_PLAIN, "%s scales ",
                     metric_has(metric, TRAIT_ELAPSED) ? "time" : metric_words(metric));
    if (count > NAMED_MAX) {
        document_append(document, TONE_PLAIN, "in %zu series from ", count);
        append_power(document, naming, least);
        document_append(document, TONE_PLAIN, " to ");
        append_power(document, naming, most);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        document_append(document, TONE_PLAIN, !i ? "as " : i + 1 < count ? ", " : ", and ");
        append_power(document, naming, &first[i]);
    }
}

static void tell_crossing(struct document *document, const struct naming *naming,
                          const struct crossing *crossing)
{
    const struct crossed crossed = scalings_crossed(&naming->scalings, crossing);

    if (!crossed.high)
        return;
    document_verdict(document, TONE_PLAIN, "%s", "");
    append_name(document, naming, crossed.better_above);
    document_append(document, TONE_PLAIN, " overtakes ");
    append_name(document, naming, crossed.better_below);
    document_append(document, TONE_PLAIN, " near ");
    document_append(document, TONE_STRONG, "%s = %s", crossing->parameter,
                    scaling_crossing_size(crossing).text);
    document_append(document, TONE_PLAIN, " (between %s and %s)",
                    axis_value(crossed.better_above->parameter, crossed.low->position),
                    axis_value(crossed.better_above->parameter, crossed.high->position));
}

void scaling_headline(struct document *document, const struct naming *naming)
{
    const struct judgement *judgement = &naming->grid.run->judgement;
    const struct scalings *all = &naming->scalings;

    for (size_t first = 0, end = 0, told = 0; first < all->count && told++ < NAMED_MAX;
         first = end) {
        while (end < all->count && all->items[end].parameter == all->items[first].parameter)
            end++;
        tell_exponents(document, naming, &all->items[first], end - first);
    }
    for (size_t i = 0; judgement->crossing_count <= NAMED_MAX && i < judgement->crossing_count; i++)
        tell_crossing(document, naming, &judgement->crossings[i]);
    if (judgement->crossing_count > NAMED_MAX)
        document_verdict(document, TONE_PLAIN, "the lines cross %zu times; `--json` says where",
                         judgement->crossing_count);
}

void scaling_table(struct document *document, const struct naming *naming)
{
    const struct scalings *all = &naming->scalings;
    bool bent = false;

    if (!all->count)
        return;
    for (size_t i = 0; i < all->count; i++)
        bent |= !isnan(all->items[i].last_exponent);
    document_heading(document, "scaling");

    struct table *table = document_table(document);
    table_column(table, "series", COLUMN_SHORTEN);
    table_column(table, "over", COLUMN_SHORTEN);
    table_column(table, "exponent", COLUMN_RIGHT);
    table_column(table, "95% interval", COLUMN_RIGHT);
    table_column(table, bent ? "last step" : "", COLUMN_RIGHT | COLUMN_OPTIONAL);
    for (const struct scaling *one = all->items; one < all->items + all->count; one++) {
        AUTO_FREE char *name = scaling_name(naming, one);

        table_text(table, TONE_NAME, name);
        table_cell(table, TONE_PLAIN, "%s = %s to %s", one->parameter->name,
                   axis_value(one->parameter, one->points[0].position),
                   axis_value(one->parameter, one->points[one->count - 1].position));
        table_cell(table, TONE_STRONG, "%.2f", rounded(one->exponent.center));
        table_cell(table, TONE_PLAIN, "%.2f to %.2f", rounded(one->exponent.low),
                   rounded(one->exponent.high));
        table_text(table, TONE_PLAIN,
                   isnan(one->last_exponent)
                       ? NULL
                       : label_printf("%.2f", rounded(one->last_exponent)).text);
    }
}
