/* Verdicts as sentences. */
#include "reports/documents/result/verdicts.h"

#include <math.h>

#include "core/base/text.h"
#include "reports/documents/metric_group.h"
#include "reports/documents/wording.h"

enum {
    SENTENCES_MAX = 3
};

static void add_predicate(struct document *document, const struct comparison *comparison)
{
    const enum tone tone = verdict_tone(comparison->verdict);

    if (verdict_is_change(comparison->verdict))
        document_append(
            document, tone, "%s",
            wording_difference(comparison->ratio, comparison->unit, comparison->higher_is_better)
                .text);
    else if (comparison->verdict == VERDICT_SAME)
        document_append(document, tone, "the same, within %s",
                        format_percent(comparison->threshold).text);
    else
        document_append(document, tone, "%s",
                        isfinite(comparison->ratio) ? "no clear difference" : "no verdict");
}

/* "b is 2.44× faster than a"; "b against a: no clear difference"; "parse is 4.2% slower". */
static void add_sentence(struct document *document, const struct comparison *comparison)
{
    bool two_names = !text_equal(comparison->base, comparison->candidate);
    bool plain_time = text_equal(comparison->unit, UNIT_NS) && !comparison->higher_is_better;
    bool speaks = verdict_is_change(comparison->verdict) && plain_time;

    document_verdict(document, TONE_NAME, "%s", comparison->candidate);
    if (two_names && !speaks) {
        document_append(document, TONE_PLAIN, " against ");
        document_append(document, TONE_NAME, "%s", comparison->base);
    }
    document_append(document, TONE_PLAIN, "%s", speaks ? " is " : ": ");
    if (verdict_is_change(comparison->verdict) && !speaks)
        document_append(document, TONE_PLAIN, "%s is ", metric_words(comparison->metric));
    add_predicate(document, comparison);
    if (two_names && speaks) {
        document_append(document, TONE_PLAIN, " than ");
        document_append(document, TONE_NAME, "%s", comparison->base);
    }
    if (verdict_is_change(comparison->verdict) && !speaks)
        document_append(document, TONE_PLAIN, ", which is %s", verdict_names[comparison->verdict]);
    else if (speaks && !metric_is_time(comparison->metric))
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
    return comparison->primary && comparison->verdict == VERDICT_INCONCLUSIVE &&
           comparison->reason && !isfinite(comparison->ratio) &&
           !isfinite(comparison->base_value) && !isfinite(comparison->candidate_value);
}

const char *verdicts_obstacle(const struct comparisons *comparisons)
{
    const char *reason = comparisons->count ? comparisons->items[0].reason : NULL;

    for (size_t i = 0; i < comparisons->count; i++)
        if (!verdict_is_blank(&comparisons->items[i]) ||
            !text_equal(comparisons->items[i].reason, reason))
            return NULL;
    return reason;
}

bool verdicts_blanks_in_words(const struct comparisons *comparisons)
{
    size_t blanks = 0;

    for (size_t i = 0; i < comparisons->count; i++)
        blanks += verdict_is_blank(&comparisons->items[i]);
    return blanks <= SENTENCES_MAX || verdicts_obstacle(comparisons);
}

void verdicts_headline(struct document *document, const struct comparisons *comparisons)
{
    const struct comparison *largest[VERDICT_COUNT] = {0};
    size_t counts[VERDICT_COUNT] = {0}, total = 0;
    const char *obstacle = verdicts_obstacle(comparisons);
    bool in_words = verdicts_blanks_in_words(comparisons);

    if (obstacle && comparisons->count > 1) {
        document_verdict(document, verdict_tone(VERDICT_INCONCLUSIVE), "no verdict");
        document_append(document, TONE_PLAIN, "; %s", obstacle);
        return;
    }
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *comparison = &comparisons->items[i];
        const struct comparison **record = &largest[comparison->verdict];

        if (!comparison->primary)
            continue;
        total++;
        counts[comparison->verdict]++;
        if (!*record || fabs(log(comparison->ratio)) > fabs(log((*record)->ratio)))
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
            add_sentence(document, comparison);
        if (blank)
            document_append(document, TONE_PLAIN, "; %s", comparison->reason);
    }
}

void verdicts_geomean(struct document *document, const struct geomean *geomean)
{
    if (geomean->count < 2 || !isfinite(geomean->ratio))
        return;
    document_verdict(document, TONE_PLAIN, "geometric mean of %zu: %s", geomean->count,
                     wording_change(geomean->ratio).text);
    if (isfinite(geomean->ci_low))
        document_append(document, TONE_PLAIN, " (%s)",
                        wording_interval(geomean->ci_low, geomean->ci_high).text);
    document_append(document, TONE_PLAIN, ", ");
    document_append(document, verdict_tone(geomean->verdict), "%s",
                    verdict_names[geomean->verdict]);
}

void verdicts_gate(struct document *document, const struct gate *gate)
{
    static const enum tone tones[GATE_OUTCOME_COUNT] = {
        [GATE_PASS] = TONE_GOOD, [GATE_FAIL] = TONE_BAD, [GATE_UNDECIDED] = TONE_WARN};

    if (gate->outcome == GATE_NONE)
        return;
    document_verdict(document, tones[gate->outcome], "gate: %s", gate_outcome_names[gate->outcome]);
    document_append(document, TONE_PLAIN, "; %s", gate->reason);
}
