#include "core/model/comparison.h"

#include <stdlib.h>

const char *const verdict_names[] = {"inconclusive", "same", "better", "worse"};
const char *const evidence_names[] = {NULL,       "rounds", "blocks", "together",
                                      "samples",  "runs",   "peers",  "processes",
                                      "constant", "floor",  "spoilt", "single"};
const char *const obstacle_names[] = {NULL,           "failed",          "own",
                                      "no_metric",    "no_samples",      "counted_once",
                                      "other_unit",   "other_direction", "other_exits",
                                      "not_rerun",    "recorded",        "few_samples",
                                      "upper_bounds", "wall_asked",      "no_filter",
                                      "no_cpu_time",  "rare_cpu_time",   "waits",
                                      "waits_more",   "parallel",        "threads",
                                      "clash",        "slowed",          "slowed_more",
                                      "few_together", "contradicted"};
const char *const remedy_names[] = {
    NULL,           "tail",           "digits",      "quiet",           "alternate", "interleave",
    "shared_setup", "some_rounds",    "rounds",      "rounds_together", "layouts",   "runs",
    "processes",    "repeat_harness", "second_mode", "threshold"};

enum evidence evidence_kind(enum evidence evidence)
{
    return evidence >= EVIDENCE_FLOOR       ? EVIDENCE_FLOOR
           : evidence >= EVIDENCE_PROCESSES ? EVIDENCE_PROCESSES
           : evidence >= EVIDENCE_RUNS      ? EVIDENCE_RUNS
           : evidence >= EVIDENCE_ROUNDS    ? EVIDENCE_ROUNDS
                                            : EVIDENCE_NONE;
}

struct comparison comparison_make(const char *benchmark, const char *base, const char *candidate,
                                  const char *metric, const char *unit)
{
    return (struct comparison){.benchmark = xstrdup(benchmark),
                               .base = xstrdup(base),
                               .candidate = xstrdup(candidate),
                               .metric = xstrdup(metric),
                               .unit = xstrdup(unit),
                               .base_value = NAN,
                               .candidate_value = NAN,
                               .ratio = INTERVAL_UNKNOWN,
                               .as_built = INTERVAL_UNKNOWN,
                               .confidence = NAN,
                               .error = NAN,
                               .freedom = NAN,
                               .loss_bound = NAN};
}

struct comparison comparison_copy(const struct comparison *comparison)
{
    struct comparison copy = *comparison;
    char **const texts[] = {&copy.benchmark, &copy.base, &copy.candidate,
                            &copy.metric,    &copy.unit, &copy.words};

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        *texts[i] = xstrdup(*texts[i]);
    return copy;
}

void comparison_clear(struct comparison *comparison)
{
    free(comparison->benchmark);
    free(comparison->base);
    free(comparison->candidate);
    free(comparison->metric);
    free(comparison->unit);
    free(comparison->words);
}

const char *comparison_evidence(const struct comparison *comparison)
{
    return comparison->layouts ? "layouts" : evidence_names[evidence_kind(comparison->evidence)];
}

bool comparison_was_measured(const struct comparison *comparison)
{
    return comparison->obstacle.kind == OBSTACLE_NONE ||
           comparison->obstacle.kind >= OBSTACLE_FEW_SAMPLES;
}

bool comparison_is_gated(const struct comparison *comparison)
{
    return comparison->primary && !comparison->ignored;
}

bool comparison_fails_gate(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_WORSE && !(comparison->remarks & REMARK_ACCEPTED);
}

bool comparison_holds_gate(const struct comparison *comparison)
{
    return !(comparison->remarks & REMARK_ACCEPTED) &&
           (comparison->verdict == VERDICT_WORSE ||
            !(comparison->loss_bound <= comparison->tolerance));
}

double ratio_loss(struct interval ratio, bool higher_is_better)
{
    return higher_is_better ? 1 - ratio.low : ratio.high - 1;
}

struct comparison *comparisons_add(struct comparisons *list, struct comparison comparison)
{
    *ARRAY_PUSH(list->items, list->count) = comparison;
    return &list->items[list->count - 1];
}

void comparisons_clear(struct comparisons *list)
{
    for (size_t i = 0; i < list->count; i++)
        comparison_clear(&list->items[i]);
    free(list->items);
    *list = (struct comparisons){0};
}

size_t comparisons_find(const struct comparisons *list, bool (*meets)(const struct comparison *),
                        size_t *out_first)
{
    size_t count = 0;

    for (size_t i = 0; i < list->count; i++)
        if (comparison_is_gated(&list->items[i]) && meets(&list->items[i]) && !count++)
            *out_first = i;
    return count;
}
