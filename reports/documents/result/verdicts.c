/* Verdicts as a table. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/label.h"
#include "core/base/text.h"
#include "reports/documents/result/naming.h"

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

/* What the names of all bases have in place of the candidates'; else NULL. */
static char *common_base(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;
    AUTO_FREE char *base = NULL;

    if (page->naming->base_revision)
        return xstrdup(page->naming->base_revision);
    for (size_t i = 0; i < all->count; i++) {
        AUTO(side_names) struct side_names names = naming_sides(page->naming, &all->items[i]);

        if (base && !text_equal(base, names.base))
            break;
        text_set(&base, names.base);
        if (i + 1 == all->count)
            return *base ? TAKE(base) : NULL;
    }
    for (size_t i = 1; i < all->count; i++)
        if (!text_equal(all->items[i].base, all->items[0].base))
            return NULL;
    return xstrdup(all->items[0].base);
}

void verdicts_heading(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;
    AUTO_FREE const struct comparison **rows = xcalloc(all->count, sizeof *rows);

    if (!list_rows(all, rows))
        return;

    AUTO_FREE char *base = common_base(page);
    document_heading(page->document, "compared with ");
    document_append(page->document, base ? TONE_NAME : TONE_PLAIN, "%s",
                    base ? base : "the base of each");
}

static bool is_shown(const struct page *page, const struct comparison *comparison)
{
    return comparison->primary || page->every_metric ||
           (verdict_is_change(comparison->verdict) && !metric_has(comparison->metric, TRAIT_ECHO));
}

static double loss(const struct comparison *comparison)
{
    if (!isfinite(comparison->ratio.center))
        return INFINITY;
    return comparison->higher_is_better ? -comparison->ratio.center : comparison->ratio.center;
}

static int best_first(const void *a, const void *b)
{
    double x = loss(*(const struct comparison *const *)a);
    double y = loss(*(const struct comparison *const *)b);

    return (x > y) - (x < y);
}

static void add_name(const struct page *page, struct table *table,
                     const struct comparison *comparison)
{
    if (!comparison->primary)
        naming_continue(table, page->naming,
                        label_printf("↳ %s", metric_label(comparison->metric)).text);
    else if (page->judgement->question != QUESTION_VARIANTS &&
             !text_equal(comparison->base, comparison->candidate))
        table_cell(table, TONE_NAME, "%s → %s", comparison->base, comparison->candidate);
    else
        naming_cells(table, page->naming, comparison->candidate);
}

static void add_values(struct table *table, const struct comparison *comparison,
                       double time_unit_ns)
{
    double base = comparison->base_value, candidate = comparison->candidate_value;
    struct scale scale = wording_scale(base, comparison->unit, time_unit_ns);
    bool alike = candidate > base / 10 && candidate < base * 10 &&
                 metric_spec(comparison->metric)->group != GROUP_RATES;

    if (alike)
        table_cell(table, TONE_PLAIN, "%s → %s", wording_figure(base, base, &scale).text,
                   wording_quantity(candidate, base, &scale).text);
    else
        table_cell(
            table, TONE_PLAIN, "%s → %s",
            wording_value(comparison->metric, base, comparison->unit, time_unit_ns).text,
            wording_value(comparison->metric, candidate, comparison->unit, time_unit_ns).text);
}

static void add_row(const struct page *page, struct table *table,
                    const struct comparison *comparison, double reach)
{
    const enum tone tone = verdict_tone(comparison->verdict);
    const struct change_words words = wording_estimate(comparison->ratio);
    /* The cards above have the figures of a run's own variants. */
    const bool values = !page->brief || page->judgement->question != QUESTION_VARIANTS;

    add_name(page, table, comparison);
    if (values)
        add_values(table, comparison, page->time_unit_ns);
    else
        table_text(table, TONE_PLAIN, NULL);
    if (!values && comparison->remarks & REMARK_FROM_ZERO)
        add_values(table, comparison, page->time_unit_ns);
    else
        table_text(table, TONE_PLAIN, words.change.text);
    table_text(table, TONE_PLAIN, words.interval.text);
    table_plot(table, tone,
               comparison->primary ? plot_interval(comparison->ratio, comparison->threshold, reach)
                                   : NULL);
    table_cell(table, tone, "%s%s", verdict_names[comparison->verdict],
               comparison->ignored && comparison->primary ? " (not gated)" : "");
}

/* Each once for all that share it. The inconclusive come first, as they say what would settle it.
 */
void verdicts_reasons(const struct page *page, const struct comparisons *all)
{
    struct document *document = page->document;
    AUTO_FREE const struct comparison **rows = xcalloc(all->count, sizeof *rows);
    AUTO_FREE const struct comparison **firsts = xcalloc(all->count, sizeof *firsts);
    AUTO_FREE size_t *sharing = xcalloc(all->count, sizeof *sharing);
    const size_t count = list_rows(all, rows);
    const size_t limit = page->every_metric ? REASONS_FULL : REASONS_BRIEF;
    AUTO(strset) struct strset reasons = {0};

    for (size_t i = 0; i < 2 * count; i++) {
        const struct comparison *row = rows[i % count];

        if ((row->verdict == VERDICT_INCONCLUSIVE) != (i < count))
            continue;

        AUTO_FREE char *reason = comparison_reason(row);
        const size_t number = strset_add(&reasons, reason);
        firsts[number] = sharing[number]++ ? firsts[number] : row;
    }
    for (size_t i = 0; i < reasons.list.count && i < limit; i++) {
        const bool named = sharing[i] < count;

        document_field(document, "evidence", TONE_NAME, "%s", named ? firsts[i]->candidate : "");
        if (named && sharing[i] > 1)
            document_append(document, TONE_PLAIN, " and %zu more", sharing[i] - 1);
        document_append(document, TONE_PLAIN, "%s%s", named ? ": " : "", reasons.list.items[i]);
    }
    if (reasons.list.count > limit)
        document_line(document, TONE_DIM, "`--json` gives the reasons for the others");
}

/* Names the metric where it is one for all, and not simply the time. */
static char *first_title(const struct comparison *const *primaries, size_t count)
{
    const char *metric = primaries[0]->metric;

    for (size_t i = 1; metric && i < count; i++)
        if (!text_equal(primaries[i]->metric, metric))
            metric = NULL;
    if (!metric || metric_has(metric, TRAIT_ELAPSED))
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

void verdicts_table(const struct page *page, const struct comparisons *all)
{
    AUTO_FREE const struct comparison **rows = xcalloc(all->count, sizeof *rows);
    const size_t count = list_rows(all, rows);
    double reach = 1;

    if (!count)
        return;
    if (page->result->best_first)
        qsort(rows, count, sizeof *rows, best_first);

    AUTO_FREE char *title = first_title(rows, count);
    struct table *table = document_table(page->document);
    for (size_t i = 0; i < count; i++)
        reach = plot_interval_reach(reach, rows[i]->ratio, rows[i]->threshold);
    naming_columns(table, page->naming, title);
    table_column(table, "base → candidate", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "change", COLUMN_RIGHT);
    table_column(table, interval_title(rows, count).text, COLUMN_RIGHT);
    table_column(table, "", COLUMN_OPTIONAL);
    table_column(table, "verdict", 0);
    for (size_t i = 0; i < count; i++) {
        const struct comparison *row = rows[i];

        do {
            if (is_shown(page, row))
                add_row(page, table, row, reach);
        } while (++row < all->items + all->count && !row->primary);
    }
}

void verdicts_all(const struct page *page)
{
    verdicts_table(page, judgement_rows(page->judgement));
    verdicts_reasons(page, judgement_rows(page->judgement));
}
