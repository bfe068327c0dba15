/* Comparisons, as sentences and as a table. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"

enum {
    SENTENCES_MAX = 3,
    REASONS_BRIEF = 3,
    REASONS_FULL = 10,
};

static void add_predicate(struct document *document, const struct comparison *comparison)
{
    const enum tone tone = verdict_tone(comparison->verdict);
    const struct interval ratio = comparison->ratio;
    const struct label threshold = format_percent(comparison->threshold);
    const struct label difference =
        wording_difference(ratio.center, comparison->unit, comparison->higher_is_better);

    if (verdict_is_change(comparison->verdict))
        document_append(document, tone, "%s", difference.text);
    else if (comparison->verdict == VERDICT_SAME)
        document_append(document, tone, "the same, within %s", threshold.text);
    else if (ratio.low > 1 || ratio.high < 1)
        document_append(document, tone, "%s, too near the threshold of %s for a verdict",
                        difference.text, threshold.text);
    else
        document_append(document, tone, "%s",
                        isfinite(ratio.center) ? "no clear difference" : "no verdict");
}

/* "b is 2.44× faster than a"; "b against a: no clear difference"; "parse is 4.2% slower". */
static void add_sentence(const struct page *page, const struct comparison *comparison)
{
    struct document *document = page->document;
    AUTO(side_names) struct side_names names = naming_sides(page->naming, comparison);
    const char *metric = metric_words(comparison->metric);
    const bool changed = verdict_is_change(comparison->verdict);

    document_verdict(document, TONE_NAME, "%s", names.shared);
    document_name(document, *names.shared ? ": " : "", names.candidate);
    if (changed && unit_is_duration(comparison->unit, comparison->higher_is_better)) {
        document_append(document, TONE_PLAIN, " is ");
        add_predicate(document, comparison);
        if (*names.base)
            document_name(document, " than ", names.base);
        if (!metric_has(comparison->metric, TRAIT_ELAPSED))
            document_append(document, TONE_PLAIN, " by %s", metric);
        return;
    }
    if (*names.base)
        document_name(document, " against ", names.base);
    document_append(document, TONE_PLAIN, ": %s%s", changed ? metric : "", changed ? " is " : "");
    add_predicate(document, comparison);
    if (changed)
        document_append(document, TONE_PLAIN, ", which is %s", verdict_names[comparison->verdict]);
}

static void add_count(struct document *document, const size_t counts[static VERDICT_COUNT],
                      size_t total)
{
    static const enum verdict order[] = {VERDICT_WORSE, VERDICT_BETTER, VERDICT_SAME,
                                         VERDICT_INCONCLUSIVE};
    const char *separator = "";

    document_verdict(document, TONE_PLAIN, "of %zu comparisons: ", total);
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        if (!counts[order[i]])
            continue;
        document_append(document, TONE_PLAIN, "%s", separator);
        document_append(document, verdict_tone(order[i]), "%zu %s", counts[order[i]],
                        verdict_names[order[i]]);
        separator = ", ";
    }
}

bool verdict_is_blank(const struct comparison *comparison)
{
    return comparison->primary && comparison->obstacle.kind != OBSTACLE_NONE &&
           isnan(comparison->base_value);
}

/* Whether all are blank for one reason, such as a failed base. */
static bool have_one_obstacle(const struct comparisons *all)
{
    for (const struct comparison *one = all->items; one < all->items + all->count; one++)
        if (!verdict_is_blank(one) || one->obstacle.kind != all->items->obstacle.kind ||
            one->obstacle.of_base != all->items->obstacle.of_base ||
            !text_equal(one->words, all->items->words))
            return false;
    return all->count;
}

static void append_reason(struct document *document, const struct comparison *comparison)
{
    AUTO_FREE char *reason = comparison_reason(comparison);

    document_append(document, TONE_PLAIN, "; %s", reason);
}

/* Whether the headline tells of the blank ones, with their reasons, so that they need no rows. */
static bool blanks_in_words(const struct comparisons *comparisons)
{
    size_t blanks = 0;

    for (size_t i = 0; i < comparisons->count; i++)
        blanks += verdict_is_blank(&comparisons->items[i]);
    return blanks <= SENTENCES_MAX || have_one_obstacle(comparisons);
}

void headline_verdicts(const struct page *page)
{
    struct document *document = page->document;
    const struct comparisons *comparisons = judgement_rows(page->judgement);
    const struct comparison *largest[VERDICT_COUNT] = {0};
    size_t counts[VERDICT_COUNT] = {0}, total = 0;
    const bool obstacle = have_one_obstacle(comparisons);
    bool in_words = blanks_in_words(comparisons);

    if (!comparisons->count)
        document_verdict(document, TONE_WARN, "no verdict: the two sides share no benchmark");
    /* The gate, which follows, gives that very reason. */
    if (obstacle && page->judgement->gate.cause == CAUSE_NO_VERDICT && !page->result->run)
        return;
    if (obstacle && comparisons->count > 1) {
        document_verdict(document, verdict_tone(VERDICT_INCONCLUSIVE), "no verdict");
        append_reason(document, comparisons->items);
        return;
    }
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *comparison = &comparisons->items[i];
        const struct comparison **record = &largest[comparison->verdict];

        if (!comparison->primary)
            continue;
        total++;
        counts[comparison->verdict]++;
        if (!*record || fabs(log(comparison->ratio.center)) > fabs(log((*record)->ratio.center)))
            *record = comparison;
    }
    if (total > SENTENCES_MAX)
        add_count(document, counts, total);
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *comparison = &comparisons->items[i];
        bool extreme =
            verdict_is_change(comparison->verdict) && comparison == largest[comparison->verdict];
        bool blank = in_words && verdict_is_blank(comparison);

        if (comparison->primary && (total <= SENTENCES_MAX || extreme || blank))
            add_sentence(page, comparison);
        if (blank)
            append_reason(document, comparison);
    }
}

void headline_geomean(const struct page *page)
{
    const struct geomean *geomean = &page->judgement->geomean;
    const struct change_words words = wording_estimate(geomean->ratio);
    const bool beside_the_point =
        page->led && !page->run->criteria.across && page->judgement->question == QUESTION_VARIANTS;

    if (geomean->count < 2 || page->judgement->ratios.count || beside_the_point)
        return;
    document_verdict(page->document, TONE_PLAIN, "geometric mean of %zu: %s", geomean->count,
                     words.change.text);
    if (interval_is_bounded(geomean->ratio))
        document_append(page->document, TONE_PLAIN, " (%s)", words.interval.text);
    document_append(page->document, TONE_PLAIN, ", ");
    document_append(page->document, verdict_tone(geomean->verdict), "%s",
                    verdict_names[geomean->verdict]);
}

void headline_gate(const struct page *page)
{
    static const char *const answers[GATE_OUTCOME_COUNT] = {[GATE_PASS] = "reproduced",
                                                            [GATE_FAIL] = "not reproduced",
                                                            [GATE_UNDECIDED] = "inconclusive"};
    const struct judgement *judgement = page->judgement;
    const enum gate_outcome outcome = gate_outcome(&judgement->gate);
    const bool reproduces = judgement->question == QUESTION_REPRODUCTION;
    const struct comparison *row = gate_row(judgement);

    if (outcome == GATE_NONE)
        return;

    AUTO_FREE char *reason =
        gate_reason(judgement, row ? naming_short(page->naming, row->candidate) : NULL);
    document_verdict(page->document, gate_tone(outcome), "%s%s", reproduces ? "" : "gate: ",
                     (reproduces ? answers : gate_outcome_names)[outcome]);
    document_append(page->document, TONE_PLAIN, "%s %s", reproduces ? ":" : ";", reason);
}

/* The primary ones that get a row. */
static size_t list_rows(const struct comparisons *comparisons, const struct comparison **out)
{
    bool in_words = blanks_in_words(comparisons);
    size_t count = 0;

    for (size_t i = 0; i < comparisons->count; i++)
        if (comparisons->items[i].primary &&
            !(in_words && verdict_is_blank(&comparisons->items[i])))
            out[count++] = &comparisons->items[i];
    return count;
}

/* It names what all bases have in place of the candidates' names, or else their one name. */
void verdicts_heading(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;
    AUTO_FREE const struct comparison **rows = xcalloc(all->count, sizeof *rows);
    bool one_part = true, one_base = true;

    if (!list_rows(all, rows))
        return;

    AUTO(side_names) struct side_names first = naming_sides(page->naming, all->items);
    for (size_t i = 1; i < all->count; i++) {
        AUTO(side_names) struct side_names names = naming_sides(page->naming, &all->items[i]);

        one_part &= text_equal(names.base, first.base);
        one_base &= text_equal(all->items[i].base, all->items->base);
    }

    const char *base = page->naming->base_revision ? page->naming->base_revision
                       : one_part                  ? first.base
                       : one_base                  ? all->items->base
                                                   : "";
    document_heading(page->document, "compared with ");
    document_append(page->document, *base ? TONE_NAME : TONE_PLAIN, "%s",
                    *base ? base : "the base of each");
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
        table_cell(table, TONE_DIM, "↳ %s", metric_label(comparison->metric));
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
                    const struct comparison *comparison, const char *interval, double reach)
{
    const enum tone tone = verdict_tone(comparison->verdict);
    const struct change_words words = wording_estimate(comparison->ratio);
    /* The cards above have the figures of a run's own variants. */
    const bool values = !page->brief || page->judgement->question != QUESTION_VARIANTS;

    add_name(page, table, comparison);
    table_column(table, "base → candidate", COLUMN_EXTRA);
    if (values)
        add_values(table, comparison, page->time_unit_ns);
    table_column(table, "change", COLUMN_RIGHT);
    if (!values && comparison->remarks & REMARK_FROM_ZERO)
        add_values(table, comparison, page->time_unit_ns);
    else
        table_text(table, TONE_PLAIN, words.change.text);
    table_put(table, interval, COLUMN_RIGHT, TONE_PLAIN, words.interval.text);
    table_plot(table, "", tone,
               comparison->primary ? plot_interval(comparison->ratio, comparison->threshold, reach)
                                   : NULL);
    table_format(table, "verdict", 0, tone, "%s%s", verdict_names[comparison->verdict],
                 comparison->ignored && comparison->primary ? " (not gated)"
                 : comparison->remarks & REMARK_ACCEPTED    ? " (accepted)"
                                                            : "");
    table_end_row(table);
}

/* First a change that may be placement, then what would settle an inconclusive one. */
static size_t urgency_of(const struct comparison *row)
{
    return row->remarks & REMARK_TWO_FILES ? 0 : row->verdict == VERDICT_INCONCLUSIVE ? 1 : 2;
}

/* Each once for all that share it. */
void verdicts_reasons(const struct page *page, const struct comparisons *all)
{
    struct document *document = page->document;
    AUTO_FREE const struct comparison **rows = xcalloc(all->count, sizeof *rows);
    AUTO_FREE const struct comparison **firsts = xcalloc(all->count, sizeof *firsts);
    AUTO_FREE size_t *sharing = xcalloc(all->count, sizeof *sharing);
    const size_t count = list_rows(all, rows);
    const size_t limit = page->every_metric ? REASONS_FULL : REASONS_BRIEF;
    AUTO(strset) struct strset reasons = {0};

    for (size_t i = 0; i < 3 * count; i++) {
        const struct comparison *row = rows[i % count];

        if (urgency_of(row) != i / count)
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
    bool named = metric && !metric_has(metric, TRAIT_ELAPSED);

    for (size_t i = 1; i < count; i++)
        named &= text_equal(primaries[i]->metric, metric);
    return named ? xasprintf("benchmark (%s)", metric_words(metric)) : xstrdup("benchmark");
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
    const struct label interval = interval_title(rows, count);
    struct table *table = document_table(page->document);
    for (size_t i = 0; i < count; i++)
        reach = plot_interval_reach(reach, rows[i]->ratio, rows[i]->threshold);
    naming_columns(table, page->naming, title);
    for (size_t i = 0; i < count; i++) {
        const struct comparison *row = rows[i];

        do {
            if (is_shown(page, row))
                add_row(page, table, row, interval.text, reach);
        } while (++row < all->items + all->count && !row->primary);
    }
}

void verdicts_all(const struct page *page)
{
    verdicts_table(page, judgement_rows(page->judgement));
    verdicts_reasons(page, judgement_rows(page->judgement));
}

void verdicts_chosen(const struct page *page)
{
    const struct comparisons *all = &page->judgement->comparisons;
    const struct benchmark *chosen = page->result->chosen;

    for (size_t i = 0; chosen && i < all->count; i++)
        if (all->items[i].primary && text_equal(all->items[i].candidate, chosen->name))
            verdicts_table(page, &(struct comparisons){&all->items[i], 1});
}
