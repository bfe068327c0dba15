#include "core/model/judgement.h"

#include <stdlib.h>

const char *const gate_outcome_names[] = {NULL, "pass", "fail", "undecided"};
const char *const gate_cause_names[] = {
    NULL,         "other_suites", "incomplete",     "change",  "removed",    "no_section",
    "conditions", "unread",       "no_earlier_run", "missing", "no_verdict", "failure",
    "open",       "nothing",      "clear",          "exempt"};

enum gate_outcome gate_outcome(const struct gate *gate)
{
    return gate->cause == CAUSE_NONE     ? GATE_NONE
           : gate->cause == CAUSE_CHANGE ? GATE_FAIL
           : gate->cause >= CAUSE_CLEAR  ? GATE_PASS
                                         : GATE_UNDECIDED;
}

void gate_clear(struct gate *gate)
{
    free(gate->subject);
    free(gate->section);
    free(gate->recorded);
    *gate = (struct gate){0};
}

void judgement_clear(struct judgement *judgement)
{
    struct strlist *const lists[] = {
        &judgement->base_runs,        &judgement->candidate_runs,   &judgement->only_base,
        &judgement->only_candidate,   &judgement->missing,          &judgement->cautions,
        &judgement->missing_sections, &judgement->removed_sections, &judgement->suite_changes};

    for (size_t i = 0; i < ARRAY_LEN(lists); i++)
        strlist_clear(lists[i]);
    for (size_t i = 0; i < judgement->ranking_count; i++) {
        for (size_t j = 0; j < judgement->rankings[i].count; j++)
            comparison_clear(&judgement->rankings[i].order[j].comparison);
        free(judgement->rankings[i].order);
        free(judgement->rankings[i].across);
    }
    for (size_t i = 0; i < judgement->crossing_count; i++)
        free(judgement->crossings[i].parameter);
    free(judgement->rankings);
    free(judgement->crossings);
    comparisons_clear(&judgement->comparisons);
    comparisons_clear(&judgement->ratios);
    gate_clear(&judgement->gate);
    fact_diff_clear(&judgement->environment);
    fact_diff_clear(&judgement->workload);
    *judgement = (struct judgement){0};
}

const struct comparisons *judgement_rows(const struct judgement *judgement)
{
    return judgement->ratios.count ? &judgement->ratios : &judgement->comparisons;
}

/* A change shows if it is beyond both the threshold and the arm of the interval. */
double judgement_resolution(const struct judgement *judgement)
{
    const struct comparisons *rows = judgement_rows(judgement);
    double widest = NAN;

    for (size_t i = 0; i < rows->count; i++) {
        const struct comparison *row = &rows->items[i];

        if (!comparison_is_gated(row))
            continue;
        if (!(row->ratio.low > 0))
            return NAN;
        widest = fmax(widest, fmax(row->threshold, row->ratio.center / row->ratio.low - 1));
    }
    return widest;
}

bool ranking_has_winner(const struct ranking *ranking)
{
    return ranking->order[1].place > 1;
}

const struct comparison *standing_against_best(const struct ranking *ranking,
                                               const struct standing *standing)
{
    return standing == ranking->order ? NULL : &standing->comparison;
}
