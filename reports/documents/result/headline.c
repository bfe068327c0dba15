/* Verdicts as sentences. */
#include "reports/documents/result/page.h"

#include <math.h>

#include "core/base/text.h"

enum {
    SENTENCES_MAX = 3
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
    bool two_names = *names.base;
    bool plain_time = unit_is_duration(comparison->unit, comparison->higher_is_better);
    bool speaks = verdict_is_change(comparison->verdict) && plain_time;

    document_verdict(document, TONE_NAME, "%s", names.shared);
    document_append(document, TONE_PLAIN, "%s", *names.shared ? ": " : "");
    document_append(document, TONE_NAME, "%s", names.candidate);
    if (two_names && !speaks) {
        document_append(document, TONE_PLAIN, " against ");
        document_append(document, TONE_NAME, "%s", names.base);
    }
    document_append(document, TONE_PLAIN, "%s", speaks ? " is " : ": ");
    if (verdict_is_change(comparison->verdict) && !speaks)
        document_append(document, TONE_PLAIN, "%s is ", metric_words(comparison->metric));
    add_predicate(document, comparison);
    if (two_names && speaks) {
        document_append(document, TONE_PLAIN, " than ");
        document_append(document, TONE_NAME, "%s", names.base);
    }
    if (verdict_is_change(comparison->verdict) && !speaks)
        document_append(document, TONE_PLAIN, ", which is %s", verdict_names[comparison->verdict]);
    else if (speaks && !metric_has(comparison->metric, TRAIT_ELAPSED))
        document_append(document, TONE_PLAIN, " by %s", metric_words(comparison->metric));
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

bool verdicts_blanks_in_words(const struct comparisons *comparisons)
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
    bool in_words = verdicts_blanks_in_words(comparisons);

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
    static const struct {
        enum tone tone;
        const char *gate, *reproduction;
    } outcomes[GATE_OUTCOME_COUNT] = {
        [GATE_PASS] = {TONE_GOOD, "gate: pass", "reproduced"},
        [GATE_FAIL] = {TONE_BAD, "gate: fail", "not reproduced"},
        [GATE_UNDECIDED] = {TONE_WARN, "gate: undecided", "inconclusive"},
    };
    const struct judgement *judgement = page->judgement;
    const enum gate_outcome outcome = gate_outcome(&judgement->gate);
    const bool reproduces = judgement->question == QUESTION_REPRODUCTION;
    const struct comparison *row = gate_row(judgement);

    if (outcome == GATE_NONE)
        return;

    AUTO_FREE char *reason =
        gate_reason(judgement, row ? naming_short(page->naming, row->candidate) : NULL);
    document_verdict(page->document, outcomes[outcome].tone, "%s",
                     reproduces ? outcomes[outcome].reproduction : outcomes[outcome].gate);
    document_append(page->document, TONE_PLAIN, "%s %s", reproduces ? ":" : ";", reason);
}
