/* A bisection as JSON. */
#include "auditor/campaign/bisection.h"
#include "reports/export/json.h"

static const char *const outcome_names[] = {[SEARCH_FOUND] = "found",
                                            [SEARCH_SAME] = "same",
                                            [SEARCH_NARROWED] = "narrowed",
                                            [SEARCH_UNSURE] = "unsure"};
static const char *const range_obstacles[] = {[CHANGE_HIDDEN] = "broken",
                                              [CHANGE_GRADUAL] = "gradual",
                                              [CHANGE_NOISY] = "noise",
                                              [CHANGE_UNFINISHED] = "unfinished"};
static const char *const stop_names[] = {
    [STOP_BUDGET] = "budget", [STOP_INTERRUPTION] = "interruption"};
static const char *const ending_names[] = {
    [RACE_MEASURED] = "measured", [RACE_BROKEN] = "broken", [RACE_TIMED_OUT] = "timed_out"};

static void put_suspects(json_t *object, const struct suspects *suspects, const char *from_key,
                         const char *to_key)
{
    const struct bisect_range *range = suspects->range;

    json_put_text(object, to_key, range->commits.items[suspects->to].id);
    json_put_text(object, from_key, range->commits.items[suspects->from].id);
    json_put_estimate(object, "ratio", suspects->ratio);
    json_put_text(object, "verdict", verdict_names[suspects->verdict]);
    json_put(object, "timed_out", json_boolean(suspects->timed_out));
    json_put_number(object, "rounds", (double)suspects->rounds);
    json_put_text(object, "merge", range->merge ? range->merge->id : NULL);
}

static void put_found(json_t *document, const struct bisection *bisection)
{
    json_t *culprits = json_put(document, "culprits", json_array());
    json_t *candidates = json_put(document, "candidates", json_array());
    json_t *ranges = json_put(document, "ranges", json_array());

    for (size_t i = 0; i < bisection->found_count; i++) {
        const struct suspects *suspects = &bisection->found[i];
        const struct commit *commits = suspects->range->commits.items;
        const bool named = suspects->kind == CHANGE_CULPRIT;
        json_t *object = json_add_object(named ? culprits : ranges);

        put_suspects(object, suspects, named ? "parent" : "from", named ? "commit" : "to");
        if (named)
            json_put_text(object, "subject", commits[suspects->to].subject);
        else
            json_put_text(object, "obstacle", range_obstacles[suspects->kind]);
        for (size_t place = suspects->from + 1; !named && place <= suspects->to; place++)
            json_array_append_new(candidates, json_from_text(commits[place].id));
    }
}

static void put_step(json_t *object, const struct bisection *bisection,
                     const struct bisect_step *step)
{
    const struct race *race = &step->race;
    const bool measured = race->ending == RACE_MEASURED;
    json_t *ratios = json_array();

    for (size_t i = 0; measured && i < race->other_count; i++)
        json_array_append_new(
            ratios, json_from_number(bisection_ratio(bisection, race->against_base[i].center)));
    json_put_text(object, "run", *step->run_id ? step->run_id : NULL);
    json_put(object, "commits", json_from_strlist(&step->commits));
    json_put_text(object, "ending", ending_names[race->ending]);
    json_put_number(object, "rounds", measured ? (double)race->rounds : 0);
    json_put(object, "ratios", ratios);
    json_put_text(object, "at_fault", measured ? NULL : step->commits.items[race->at_fault]);
    json_put_text(object, "reason", step->reason);
    json_put(object, "resumed", json_boolean(step->resumed));
}

json_t *json_from_bisection(const struct bisection *bisection)
{
    json_t *document = json_document(), *steps = json_array();

    json_put_text(document, "outcome", outcome_names[bisection->outcome]);
    json_put_text(document, "stopped", stop_names[bisection->stop]);
    json_put_text(document, "benchmark", bisection->tracked.benchmark);
    json_put_text(document, "metric", bisection->tracked.metric);
    put_suspects(json_put(document, "ends", json_object()), &bisection->ends, "from", "to");
    put_found(document, bisection);
    json_put_number(document, "unseen", bisection->unseen);
    for (size_t i = 0; i < bisection->step_count; i++)
        put_step(json_add_object(steps), bisection, &bisection->steps[i]);
    json_put(document, "steps", steps);
    return document;
}
