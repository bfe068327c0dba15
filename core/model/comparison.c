#include "core/model/comparison.h"

#include <math.h>
#include <stdlib.h>

const char *const verdict_names[] = {"inconclusive", "same", "better", "worse"};
const char *const evidence_names[] = {NULL, "rounds", "runs", "processes", "floor"};
const char *const gate_outcome_names[] = {NULL, "pass", "fail", "undecided"};

struct comparison *comparisons_add(struct comparisons *list, const char *benchmark,
                                   const char *base, const char *candidate, const char *metric,
                                   const char *unit)
{
    struct comparison *added = ARRAY_PUSH(list->items, list->count);

    *added = (struct comparison){.benchmark = xstrdup(benchmark),
                                 .base = xstrdup(base),
                                 .candidate = xstrdup(candidate),
                                 .metric = xstrdup(metric),
                                 .unit = xstrdup(unit),
                                 .base_value = NAN,
                                 .candidate_value = NAN,
                                 .ratio = NAN,
                                 .ci_low = NAN,
                                 .ci_high = NAN,
                                 .confidence = NAN,
                                 .loss_bound = NAN};
    return added;
}

void comparisons_move(struct comparisons *list, struct comparisons *from)
{
    for (size_t i = 0; i < from->count; i++)
        *ARRAY_PUSH(list->items, list->count) = from->items[i];
    free(from->items);
    *from = (struct comparisons){0};
}

void comparisons_clear(struct comparisons *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct comparison *comparison = &list->items[i];

        free(comparison->benchmark);
        free(comparison->base);
        free(comparison->candidate);
        free(comparison->metric);
        free(comparison->unit);
        free(comparison->reason);
    }
    free(list->items);
    *list = (struct comparisons){0};
}

void gate_clear(struct gate *gate)
{
    free(gate->reason);
    *gate = (struct gate){0};
}
