#include "reports/export/json.h"

#include <math.h>

#include "auditor/analysis/comparison/reproduction.h"

static json_t *from_ids(const struct runs *runs)
{
    json_t *array = json_array();

    for (size_t i = 0; i < runs->count; i++)
        json_array_append_new(array, json_from_text(runs->items[i]->id));
    return array;
}

json_t *json_from_geomean(const struct geomean *geomean)
{
    if (geomean->count < 2 || !isfinite(geomean->ratio))
        return json_null();

    json_t *object = json_object();
    json_put_number(object, "count", (double)geomean->count);
    json_put_number(object, "ratio", geomean->ratio);
    json_put(object, "ci", json_from_interval(geomean->ci_low, geomean->ci_high));
    json_put(object, "higher_is_better", json_boolean(geomean->higher_is_better));
    json_put_text(object, "verdict", verdict_names[geomean->verdict]);
    return object;
}

json_t *json_from_run_comparison(const struct run_comparison *comparison)
{
    json_t *object = json_document();

    json_put(object, "base_runs", from_ids(&comparison->base));
    json_put(object, "candidate_runs", from_ids(&comparison->candidate));
    json_put_number(object, "threshold", comparison->threshold);
    json_put(object, "comparisons", json_from_comparisons(&comparison->comparisons));
    if (comparison->ratios.count)
        json_put(object, "ratios", json_from_comparisons(&comparison->ratios));
    json_put(object, "geomean", json_from_geomean(&comparison->geomean));
    json_put(object, "only_base", json_from_strlist(&comparison->only_base));
    json_put(object, "only_candidate", json_from_strlist(&comparison->only_candidate));
    json_put(object, "comparable", json_from_tristate(comparison->comparable));
    json_put(object, "environment_diff", json_from_fact_diff(&comparison->environment));
    json_put(object, "workload_diff", json_from_fact_diff(&comparison->workload));
    json_put(object, "cautions", json_from_strlist(&comparison->cautions));
    return object;
}

json_t *json_from_suite(const struct run_comparison *comparison, const struct gate *gate,
                        const struct strlist *missing)
{
    json_t *object = json_document(), *runs = json_array();

    for (size_t i = 0; i < comparison->candidate.count; i++)
        json_array_append_new(runs, json_from_run(comparison->candidate.items[i], true));
    json_put(object, "runs", runs);
    json_put(object, "comparisons", json_from_comparisons(&comparison->comparisons));
    json_put(object, "geomean", json_from_geomean(&comparison->geomean));
    json_put(object, "only_base", json_from_strlist(&comparison->only_base));
    json_put(object, "only_candidate", json_from_strlist(&comparison->only_candidate));
    json_put(object, "missing", json_from_strlist(missing));
    if (gate->outcome != GATE_NONE)
        json_put_gate(object, gate);
    return object;
}

void json_put_gate(json_t *object, const struct gate *gate)
{
    json_t *value = json_object();

    json_put_text(value, "outcome", gate_outcome_names[gate->outcome]);
    json_put_text(value, "reason", gate->reason);
    json_put(object, "gate", value);
}

void json_put_reproduction(json_t *object, const struct reproduction *reproduction)
{
    json_t *value = json_object();

    json_put_text(value, "answer", reproduction_answer_names[reproduction->answer]);
    json_put_number(value, "resolution", reproduction->resolution);
    json_put_text(value, "reason", reproduction->reason);
    json_put(object, "reproduction", value);
}
