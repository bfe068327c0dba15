/* Verdicts as a table. */
#include "reports/documents/result/verdicts.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/label.h"
#include "core/base/text.h"
#include "reports/documents/metric_group.h"
#include "reports/documents/result/naming.h"
#include "reports/documents/wording.h"

enum {
    REASONS_BRIEF = 3,
    REASONS_FULL = 10,
};

/* The primary ones that get a row. */
static size_t list_rows(const struct comparisons *comparisons, const struct comparison **out)
{
    bool in_words = verdicts_blanks_in_words(comparisons);
    size_t count = 0;

    for (size_t i = 0; i < comparisons->count; i++)
        if (comparisons->items[i].primary &&
            !(in_words && verdict_is_blank(&comparisons->items[i])))
            out[count++] = &comparisons->items[i];
    return count;
}

static const char *only_base(const struct comparisons *comparisons)
{
    for (size_t i = 1; i < comparisons->count; i++)
        if (!text_equal(comparisons->items[i].base, comparisons->items[0].base))
            return NULL;
    return comparisons->items[0].base;
}

void verdicts_heading(struct document *document, const struct comparisons *comparisons,
                      const char *base)
{
    AUTO_FREE const struct comparison **rows = xcalloc(comparisons->count, sizeof *rows);

    if (!list_rows(comparisons, rows))
        return;
    base = base ? base : only_base(comparisons);
    document_heading(document, "compared with ");
    document_append(document, base ? TONE_NAME : TONE_PLAIN, "%s",
                    base ? base : "the base of each");
}

/* CPU time follows the wall time, and bytes follow allocations: in brief, once is enough. */
static bool is_shown(const struct comparison *comparison, const struct verdicts_options *options)
{
    enum metric_group group = metric_group(comparison->metric);
    bool echo = (group == GROUP_USAGE && text_equal(comparison->unit, UNIT_NS)) ||
                (group == GROUP_HEAP && text_equal(comparison->unit, UNIT_BYTE));

    return comparison->primary || options->full ||
           (verdict_is_change(comparison->verdict) && !echo);
}

static double loss(const struct comparison *comparison)
{
    if (!isfinite(comparison->ratio))
        return INFINITY;
    return comparison->higher_is_better ? -comparison->ratio : comparison->ratio;
}

static int best_first(const void *a, const void *b)
{
    double x = loss(*(const struct comparison *const *)a);
    double y = loss(*(const struct comparison *const *)b);

    return (x > y) - (x < y);
}

static void add_name(struct table *table, const struct comparison *comparison,
                     const struct verdicts_options *options)
{
    if (!comparison->primary)
        naming_continue(table, options->naming,
                        label_printf("↳ %s", metric_words(comparison->metric)).text);
    else if (options->across_runs && !text_equal(comparison->base, comparison->candidate))
        table_cell(table, TONE_NAME, "%s → %s", comparison->base, comparison->candidate);
    else
        naming_cells(table, options->naming, comparison->candidate);
}

static void add_values(struct table *table, const struct comparison *comparison,
                       double time_unit_ns)
{
    double base = comparison->base_value, candidate = comparison->candidate_value;
    struct scale scale = wording_scale(base, comparison->unit, time_unit_ns);
    bool alike = candidate > base / 10 && candidate < base * 10 &&
                 metric_group(comparison->metric) != GROUP_RATES;

    if (alike)
        table_cell(table, TONE_PLAIN, "%s → %s", wording_figure(base, base, &scale).text,
                   wording_quantity(candidate, base, &scale).text);
    else
        table_cell(
            table, TONE_PLAIN, "%s → %s",
            wording_value(comparison->metric, base, comparison->unit, time_unit_ns).text,
            wording_value(comparison->metric, candidate, comparison->unit, time_unit_ns).text);
}

static struct interval ratio_of(const struct comparison *comparison)
{
    return (struct interval){comparison->ratio, comparison->ci_low, comparison->ci_high};
}

static void add_row(struct table *table, const struct comparison *comparison, double reach,
                    const struct verdicts_options *options)
{
    const enum tone tone = verdict_tone(comparison->verdict);

    add_name(table, comparison, options);
    if (options->values)
        add_values(table, comparison, options->time_unit_ns);
    else
        table_text(table, TONE_PLAIN, NULL);
    /* A change from 0 has no ratio, so only its values tell its size. */
    if (!options->values && comparison->base_value == 0 && comparison->candidate_value > 0)
        add_values(table, comparison, options->time_unit_ns);
    else
        table_text(
            table, TONE_PLAIN,
            wording_change_within(comparison->ratio, comparison->ci_low, comparison->ci_high).text);
    table_text(table, TONE_PLAIN, wording_interval(comparison->ci_low, comparison->ci_high).text);
    table_plot(table, tone,
               comparison->primary
                   ? plot_interval(ratio_of(comparison), comparison->threshold, reach)
                   : NULL);
    table_cell(table, tone, "%s%s", verdict_names[comparison->verdict],
               comparison->ignored && comparison->primary ? " (not gated)" : "");
}

/* Says one reason for all that share it. */
static void add_reason(struct document *document, const struct comparison *const *primaries,
                       size_t count, const struct comparison *first, const struct naming *naming)
{
    AUTO_FREE char *name = naming_whole(naming, first->candidate);
    size_t sharing = 0;

    for (size_t i = 0; i < count; i++)
        sharing += text_equal(primaries[i]->reason, first->reason);
    document_field(document, "evidence", TONE_NAME, "%s", sharing < count ? name : "");
    if (sharing > 1 && sharing < count)
        document_append(document, TONE_PLAIN, " and %zu more", sharing - 1);
    document_append(document, TONE_PLAIN, "%s%s", sharing < count ? ": " : "", first->reason);
}

/* The inconclusive ones come first, as they say what would settle the matter. */
static void add_reasons(struct document *document, const struct comparison *const *primaries,
                        size_t count, size_t limit, const struct naming *naming)
{
    AUTO(strlist) struct strlist said = {0};

    for (size_t i = 0; i < 2 * count; i++) {
        const struct comparison *comparison = primaries[i % count];

        if ((comparison->verdict == VERDICT_INCONCLUSIVE) != (i < count) || !comparison->reason ||
            strlist_contains(&said, comparison->reason))
            continue;
        if (said.count == limit) {
            document_line(document, TONE_DIM, "`--json` gives the reasons for the others");
            return;
        }
        strlist_add(&said, comparison->reason);
        add_reason(document, primaries, count, comparison, naming);
    }
}

/* Names the metric where it is one for all, and not simply the time. */
static char *first_title(const struct comparison *const *primaries, size_t count)
{
    const char *metric = primaries[0]->metric;

    for (size_t i = 1; metric && i < count; i++)
        if (!text_equal(primaries[i]->metric, metric))
            metric = NULL;
    if (!metric || metric_is_time(metric))
        return xstrdup("benchmark");
    return xasprintf("benchmark (%s)", metric_words(metric));
}

/* The least level among the rows, rounded down; a secondary metric's is higher still. */
static struct label interval_title(const struct comparison *const *primaries, size_t count)
{
    double missing = 0;

    for (size_t i = 0; i < count; i++)
        missing = fmax(missing, 100 * (1 - primaries[i]->confidence));
    if (!(missing > 0))
        return (struct label){"interval"};

    const double step = fmin(0.1, pow(10, floor(log10(missing) + 1e-9)));
    return label_printf("%.8g%% interval", 100 - ceil(missing / step - 1e-6) * step);
}

static void add_table(struct document *document, const struct comparison *const *primaries,
                      size_t count, const struct comparison *end,
                      const struct verdicts_options *options)
{
    AUTO_FREE char *title = first_title(primaries, count);
    struct table *table = document_table(document);
    double reach = 1;

    for (size_t i = 0; i < count; i++)
        reach = plot_interval_reach(reach, ratio_of(primaries[i]), primaries[i]->threshold);
    naming_columns(table, options->naming, title);
    table_column(table, "base → candidate", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "change", COLUMN_RIGHT);
    table_column(table, interval_title(primaries, count).text, COLUMN_RIGHT);
    table_column(table, "", COLUMN_OPTIONAL);
    table_column(table, "verdict", 0);
    for (size_t i = 0; i < count; i++) {
        const struct comparison *row = primaries[i];

        do {
            if (is_shown(row, options))
                add_row(table, row, reach, options);
        } while (++row < end && !row->primary);
    }
}

void verdicts_table(struct document *document, const struct comparisons *comparisons,
                    const struct verdicts_options *options)
{
    AUTO_FREE const struct comparison **primaries = xcalloc(comparisons->count, sizeof *primaries);
    size_t count = list_rows(comparisons, primaries);

    if (!count)
        return;
    if (options->best_first)
        qsort(primaries, count, sizeof *primaries, best_first);
    add_table(document, primaries, count, comparisons->items + comparisons->count, options);
    if (!options->bare)
        add_reasons(document, primaries, count, options->full ? REASONS_FULL : REASONS_BRIEF,
                    options->naming);
}
