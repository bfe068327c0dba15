#include "auditor/analysis/comparison/gate.h"

#include <math.h>

#include "auditor/stats/verdict.h"

static bool has_changed(const struct comparison *comparison)
{
    return verdict_is_change(comparison->verdict);
}

static bool is_unread(const struct comparison *comparison)
{
    return comparison->remarks & REMARK_UNREAD;
}

static bool has_no_interval(const struct comparison *comparison)
{
    return comparison_holds_gate(comparison) && !interval_is_bounded(comparison->ratio);
}

static bool has_moved(const struct comparison *comparison)
{
    return ratio_matters(comparison->ratio.center, comparison->threshold);
}

static double size_of(const struct comparison *comparison)
{
    return fabs(log(comparison->ratio.center));
}

/* Whether any gated row meets the condition. The gate names the one that changed most. */
static bool find_rows(const struct judgement *judgement, bool (*meets)(const struct comparison *),
                      enum gate_cause cause, struct gate *out)
{
    const struct comparisons *rows = judgement_rows(judgement);
    struct gate gate = {.cause = cause};

    for (size_t i = 0; i < rows->count; i++)
        if (comparison_is_gated(&rows->items[i]) && meets(&rows->items[i]) &&
            (!gate.count++ || size_of(&rows->items[i]) > size_of(&rows->items[gate.row])))
            gate.row = i;
    *out = gate;
    return gate.count > 0;
}

static struct gate about_run(enum gate_cause cause, const struct run *run)
{
    return (struct gate){.cause = cause, .count = 1, .subject = xstrndup(run->id, RUN_ID_SHORT)};
}

/* Conditions that differ leave it undecided, whatever the numbers say. */
static struct gate about_conditions(const struct fact_diff *environment)
{
    struct gate gate = {0};

    for (size_t i = 0; i < environment->count; i++)
        if (!environment->items[i].allowed && !gate.count++)
            gate.subject = xstrdup(environment->items[i].key);
    gate.cause = gate.count ? CAUSE_CONDITIONS : CAUSE_NONE;
    return gate;
}

static bool wants_earlier_run(const struct run *run)
{
    return (run->variant_count == 1 && !run->criteria.across) ||
           run->suite.base == SECTION_BASE_EARLIER;
}

/* A regression that is certain counts even though other benchmarks are missing or failed. */
static struct gate decide(const struct judgement *judgement, const struct runs *candidate)
{
    const bool reproduces = judgement->question == QUESTION_REPRODUCTION;
    const bool of_variants = judgement->question == QUESTION_VARIANTS;
    const struct run *run = candidate->items[0];
    const struct run *unfinished = runs_find(candidate, run_is_unfinished);
    const struct run *failed = runs_find(candidate, run_has_failure);
    const struct strlist *missing = &judgement->missing;
    struct gate gate = reproduces ? (struct gate){0} : about_conditions(&judgement->environment);

    if (gate.cause)
        return gate;
    if (unfinished)
        return about_run(CAUSE_INCOMPLETE, unfinished);
    if (of_variants && run_lacks_base(run))
        return failed ? about_run(CAUSE_FAILURE, failed) : (struct gate){.cause = CAUSE_EXEMPT};
    if (of_variants && !failed && wants_earlier_run(run))
        return (struct gate){.cause = CAUSE_NO_EARLIER_RUN};
    if ((!reproduces && find_rows(judgement, is_unread, CAUSE_UNREAD, &gate)) ||
        find_rows(judgement, reproduces ? has_changed : comparison_fails_gate, CAUSE_CHANGE, &gate))
        return gate;
    if (missing->count && !(failed && of_variants))
        return (struct gate){CAUSE_MISSING, missing->count, .subject = xstrdup(*missing->items)};
    if (find_rows(judgement, has_no_interval, CAUSE_NO_VERDICT, &gate))
        return gate;
    if (failed)
        return about_run(CAUSE_FAILURE, failed);
    if (find_rows(judgement, reproduces ? has_moved : comparison_holds_gate, CAUSE_OPEN, &gate))
        return gate;
    if (find_rows(judgement, comparison_is_gated, CAUSE_CLEAR, &gate))
        return (struct gate){.cause = CAUSE_CLEAR};
    /* A section whose limits exempt all of it is no obstacle to its suite. */
    return (struct gate){.cause = run_is_section(run) && judgement->comparisons.count && !reproduces
                                      ? CAUSE_EXEMPT
                                      : CAUSE_NOTHING};
}

void gate_decide(struct judgement *judgement, const struct runs *candidate)
{
    gate_clear(&judgement->gate);
    judgement->gate = decide(judgement, candidate);
}
