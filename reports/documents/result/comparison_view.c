#include "reports/documents/result/comparison_view.h"

#include <string.h>

#include "core/base/units.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/profile_view.h"
#include "reports/documents/result/vary_advice.h"
#include "reports/documents/result/verdicts.h"

enum {
    NAMES_MAX = 8,
    CAUTIONS_MAX = 5,
    DIFFERENCES_BRIEF = 5,
    DIFFERENCES_FULL = 40,
};

static struct verdicts_options verdicts_for(const struct run_comparison *comparison,
                                            const struct comparison_view_options *options)
{
    return (struct verdicts_options){.time_unit_ns = options->time_unit_ns,
                                     .across_runs = !comparison->of_variants,
                                     .values = true,
                                     .full = options->full};
}

static void add_reproduction(struct document *document, const struct reproduction *reproduction)
{
    static const struct {
        enum tone tone;
        const char *words;
    } answers[REPRODUCTION_ANSWER_COUNT] = {
        [REPRODUCTION_INCONCLUSIVE] = {TONE_WARN, "inconclusive"},
        [REPRODUCTION_REPRODUCED] = {TONE_GOOD, "reproduced"},
        [REPRODUCTION_NOT_REPRODUCED] = {TONE_BAD, "not reproduced"},
    };

    document_verdict(document, answers[reproduction->answer].tone, "%s",
                     answers[reproduction->answer].words);
    document_append(document, TONE_PLAIN, ": %s", reproduction->reason);
}

static void add_changes(struct document *document, const struct fact_diff *diff, size_t limit)
{
    for (size_t i = 0; i < diff->count && i < limit; i++) {
        const struct fact_change *change = &diff->items[i];
        AUTO_FREE char *label = fact_label(change->key);
        AUTO_FREE char *base = fact_value_words(change->key, change->base);
        AUTO_FREE char *candidate = fact_value_words(change->key, change->candidate);

        document_field(document, label, TONE_PLAIN, "%s", base);
        document_append(document, TONE_ACCENT, " → ");
        document_append(document, TONE_PLAIN, "%s", candidate);
        if (change->changed_at_ns)
            document_append(document, TONE_DIM, " (at %s)",
                            format_time_local(change->changed_at_ns).text);
        if (change->allowed)
            document_append(document, TONE_DIM, " (allowed)");
    }
    if (diff->count > limit)
        document_line(document, TONE_DIM, "and %zu more, which `benchvet compare --json` lists",
                      diff->count - limit);
}

void fact_diff_view(struct document *document, const struct fact_diff *diff)
{
    add_changes(document, diff, SIZE_MAX);
}

static void add_warning(struct document *document, const struct fact_diff *environment)
{
    for (size_t i = 0; i < environment->count; i++) {
        if (environment->items[i].allowed)
            continue;

        AUTO_FREE char *cause = fact_change_describe(&environment->items[i]);
        document_verdict(document, TONE_WARN, "warning: the conditions differ");
        document_append(document, TONE_PLAIN, " (%s%s), so the code may not be the cause", cause,
                        environment->count > 1 ? ", and more" : "");
        return;
    }
}

/* Whether the closing answer gives the very reason that would be the whole headline. */
static bool answer_says_it(const struct run_comparison *comparison,
                           const struct comparison_view_options *options)
{
    const char *obstacle = verdicts_obstacle(run_comparison_judged(comparison));
    const char *answer = options->gate           ? options->gate->reason
                         : options->reproduction ? options->reproduction->reason
                                                 : NULL;

    return obstacle && answer && strstr(answer, obstacle);
}

void comparison_view_verdict(struct document *document, const struct run_comparison *comparison,
                             const struct comparison_view_options *options)
{
    if (!comparison->comparisons.count)
        document_verdict(document, TONE_WARN, "no verdict: the two sides share no benchmark");
    if (!answer_says_it(comparison, options))
        verdicts_headline(document, run_comparison_judged(comparison));
    if (!comparison->ratios.count)
        verdicts_geomean(document, &comparison->geomean);
    if (comparison->comparable == TRISTATE_NO)
        add_warning(document, &comparison->environment);
    if (options->reproduction)
        add_reproduction(document, options->reproduction);
    if (options->gate)
        verdicts_gate(document, options->gate);
}

static void add_side(struct document *document, const char *side, const struct runs *runs)
{
    AUTO_FREE char *summary = origin_summary(runs->items[0]);

    if (runs->count == 1) {
        document_field(document, side, TONE_PLAIN, "%s", summary);
        return;
    }
    document_field(document, side, TONE_PLAIN, "%zu runs: ", runs->count);
    for (size_t i = 0; i < runs->count && i < NAMES_MAX; i++)
        document_append(document, TONE_PLAIN, "%s%.*s", i ? ", " : "", RUN_ID_SHORT,
                        runs->items[i]->id);
    document_append(document, TONE_PLAIN, "%s", runs->count > NAMES_MAX ? ", …" : "");
}

void comparison_view_numbers(struct document *document, const struct run_comparison *comparison,
                             const struct comparison_view_options *options)
{
    const struct verdicts_options verdicts = verdicts_for(comparison, options);
    const struct strlist *cautions = &comparison->cautions;

    if (options->brief) {
        AUTO_FREE char *summary = origin_summary(comparison->base.items[0]);

        if (comparison->base.count > 1)
            document_heading(document, "compared with %zu earlier runs", comparison->base.count);
        else
            document_heading(document, "compared with run %s", summary);
    } else if (comparison->of_variants) {
        add_side(document, "variants of", &comparison->base);
        verdicts_heading(document, &comparison->comparisons, NULL);
    } else {
        add_side(document, "base", &comparison->base);
        add_side(document, "candidate", &comparison->candidate);
    }
    if (comparison->comparisons.count)
        verdicts_table(document, run_comparison_judged(comparison), &verdicts);
    document_names(document, "only in the base", &comparison->only_base, NAMES_MAX);
    document_names(document, "only in the candidate", &comparison->only_candidate, NAMES_MAX);
    for (size_t i = 0; i < cautions->count && i < CAUTIONS_MAX; i++)
        document_field(document, "caution", TONE_WARN, "%s", cautions->items[i]);
    if (cautions->count > CAUTIONS_MAX)
        document_field(document, "caution", TONE_WARN, "and %zu more",
                       cautions->count - CAUTIONS_MAX);
}

void comparison_view_differences(struct document *document, const struct run_comparison *comparison,
                                 const struct comparison_view_options *options)
{
    const size_t limit = options->brief ? DIFFERENCES_BRIEF : DIFFERENCES_FULL;

    if (comparison->environment.count) {
        document_heading(document, "the machine differs");
        if (comparison->environment.count > 1)
            document_append(document, TONE_DIM, "  (most likely cause first)");
        add_changes(document, &comparison->environment, limit);
        vary_advice(document, &comparison->environment, comparison->candidate.items[0]);
    }
    if (comparison->workload.count) {
        document_heading(document, "the workload differs");
        add_changes(document, &comparison->workload, limit);
    }
    if (comparison->comparable == TRISTATE_UNKNOWN)
        document_paragraph(document, TONE_DIM,
                           "whether the conditions agree is unknown: a side has no facts");
    else if (!comparison->environment.count && !comparison->of_variants)
        document_paragraph(document, TONE_DIM, "hardware and settings agree");
}

void comparison_view(struct document *document, const struct run_comparison *comparison,
                     const struct comparison_view_options *options)
{
    if (options->markdown)
        comparison_view_verdict(document, comparison, options);
    comparison_view_numbers(document, comparison, options);
    for (size_t i = 0; comparison->of_variants && i < comparison->candidate.count; i++)
        profile_sections(document, comparison->candidate.items[i], false);
    comparison_view_differences(document, comparison, options);
    if (!options->markdown) {
        comparison_view_verdict(document, comparison, options);
        return;
    }
    document_fold(document, "measured on");
    origin_conditions(document, comparison->candidate.items[0]);
    document_fold_end(document);
}
