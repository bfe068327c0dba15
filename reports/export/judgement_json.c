/* Judgements as JSON. */
#include "auditor/analysis/ranking/scaling.h"
#include "core/model/reason.h"
#include "reports/export/json.h"

/* Without a comparison they are null. */
static void put_verdict(json_t *object, const struct comparison *row)
{
    AUTO_FREE char *reason = row ? comparison_reason(row) : NULL;

    json_put_text(object, "verdict", row ? verdict_names[row->verdict] : NULL);
    json_put_text(object, "evidence", row ? comparison_evidence(row) : NULL);
    json_put_text(object, "reason", reason);
}

static void put_comparison(json_t *object, const struct comparison *comparison)
{
    json_put_text(object, "benchmark", comparison->benchmark);
    json_put_text(object, "base", comparison->base);
    json_put_text(object, "candidate", comparison->candidate);
    json_put_text(object, "metric", comparison->metric);
    json_put_text(object, "unit", comparison->unit);
    json_put(object, "higher_is_better", json_boolean(comparison->higher_is_better));
    json_put(object, "primary", json_boolean(comparison->primary));
    json_put_number(object, "base_value", comparison->base_value);
    json_put_number(object, "candidate_value", comparison->candidate_value);
    json_put_estimate(object, "ratio", comparison->ratio);
    json_put_number(object, "confidence", comparison->confidence);
    json_put_number(object, "loss_bound", comparison->loss_bound);
    json_put_number(object, "threshold", comparison->threshold);
    json_put(object, "ignored", json_boolean(comparison->ignored));
    json_put(object, "accepted", json_boolean(comparison->remarks & REMARK_ACCEPTED));
    put_verdict(object, comparison);
    if (comparison->layouts)
        json_put_estimate(json_put(object, "as_built", json_object()), "ratio",
                          comparison->as_built);
    else
        json_put(object, "as_built", json_null());
}

static void add_comparisons(json_t *array, const struct comparisons *comparisons)
{
    for (size_t i = 0; i < comparisons->count; i++)
        put_comparison(json_add_object(array), &comparisons->items[i]);
}

static json_t *from_geomean(const struct geomean *geomean)
{
    if (geomean->count < 2 || !isfinite(geomean->ratio.center))
        return json_null();

    json_t *object = json_object();
    json_put_number(object, "count", (double)geomean->count);
    json_put_estimate(object, "ratio", geomean->ratio);
    json_put(object, "higher_is_better", json_boolean(geomean->higher_is_better));
    json_put_text(object, "verdict", verdict_names[geomean->verdict]);
    return object;
}

static void put_comparisons(json_t *object, const struct judgement *judgement)
{
    add_comparisons(json_put(object, "comparisons", json_array()), &judgement->comparisons);
    if (judgement->ratios.count)
        add_comparisons(json_put(object, "ratios", json_array()), &judgement->ratios);
    json_put(object, "geomean", from_geomean(&judgement->geomean));
    json_put(object, "only_base", json_from_strlist(&judgement->only_base));
    json_put(object, "only_candidate", json_from_strlist(&judgement->only_candidate));
}

static void put_gate(json_t *object, const struct judgement *judgement)
{
    static const char *const answers[GATE_OUTCOME_COUNT] = {[GATE_PASS] = "reproduced",
                                                            [GATE_FAIL] = "not_reproduced",
                                                            [GATE_UNDECIDED] = "inconclusive"};
    const enum gate_outcome outcome = gate_outcome(&judgement->gate);
    const bool reproduces = judgement->question == QUESTION_REPRODUCTION;

    if (outcome == GATE_NONE)
        return;

    AUTO_FREE char *reason = gate_reason(judgement, NULL);
    json_t *value = json_put(object, reproduces ? "reproduction" : "gate", json_object());
    json_put_text(value, reproduces ? "answer" : "outcome",
                  (reproduces ? answers : gate_outcome_names)[outcome]);
    if (reproduces)
        json_put_number(value, "resolution", judgement_resolution(judgement));
    json_put_text(value, "reason", reason);
}

json_t *json_from_judgement(const struct judgement *judgement)
{
    json_t *object = json_document();

    json_put(object, "base_runs", json_from_strlist(&judgement->base_runs));
    json_put(object, "candidate_runs", json_from_strlist(&judgement->candidate_runs));
    json_put_number(object, "threshold", judgement->threshold);
    put_comparisons(object, judgement);
    json_put(object, "comparable", json_from_tristate(judgement->comparable));
    json_put(object, "environment_diff", json_from_fact_diff(&judgement->environment));
    json_put(object, "workload_diff", json_from_fact_diff(&judgement->workload));
    json_put(object, "cautions", json_from_strlist(&judgement->cautions));
    put_gate(object, judgement);
    return object;
}

json_t *json_from_runs(const struct runs *runs, const struct judgement *joined)
{
    json_t *object = json_document(), *list = json_put(object, "runs", json_array());

    for (size_t i = 0; i < runs->count; i++)
        json_array_append_new(list, json_from_run(runs->items[i], true));
    if (!joined)
        return object;
    put_comparisons(object, joined);
    json_put(object, "missing", json_from_strlist(&joined->missing_sections));
    json_put(object, "removed", json_from_strlist(&joined->removed_sections));
    json_put(object, "changes", json_from_strlist(&joined->suite_changes));
    put_gate(object, joined);
    return object;
}

/* A benchmark's values on the other axes that vary. */
static void put_point(json_t *object, const struct grid *grid, size_t position,
                      const struct axis *left_out)
{
    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++)
        if (axis != left_out && axis->varies && axis_value(axis, position))
            json_put_text(object, axis->name, axis_value(axis, position));
}

static void put_standing(json_t *object, const struct grid *grid, const struct ranking *ranking,
                         const struct standing *standing)
{
    const struct comparison *against = standing_against_best(ranking, standing);

    json_put_text(object, "benchmark", grid->run->benchmarks[standing->position]->name);
    json_put_text(object, "value",
                  axis_value(grid_find(grid, ranking->across), standing->position));
    json_put(object, "place",
             standing->place ? json_integer((json_int_t)standing->place) : json_null());
    json_put_estimate(object, "ratio", against ? against->ratio : (struct interval){1, NAN, NAN});
    put_verdict(object, against);
}

static void put_ranking(json_t *object, const struct grid *grid, const struct ranking *ranking)
{
    const struct axis *across = grid_find(grid, ranking->across);
    json_t *order = json_array();

    json_put_text(object, "across", across->kind == AXIS_OF_WORDS ? AXIS_BENCHMARK : across->name);
    put_point(json_put(object, "at", json_object()), grid, ranking->order[0].position, across);
    for (size_t i = 0; i < ranking->count; i++)
        put_standing(json_add_object(order), grid, ranking, &ranking->order[i]);
    json_put(object, "order", order);
}

/* Its name or command, then whatever else sets it apart: "sort/stable, allocator = glibc". */
static void put_series(json_t *object, const char *key, const struct grid *grid,
                       const struct scaling *scaling)
{
    AUTO(strbuf) struct strbuf name = {0};

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        const char *value = axis_value(axis, scaling->points[0].position);
        const bool keyed = axis->kind == AXIS_OF_ARGUMENTS || axis->kind == AXIS_OF_PARAMETERS;

        if (!value || axis == scaling->parameter || (!axis->varies && axis != grid->axes))
            continue;
        strbuf_separate(&name, axis->kind == AXIS_OF_WORDS ? "/" : ", ");
        strbuf_printf(&name, "%s%s%s", keyed ? axis->name : "", keyed ? " = " : "", value);
    }
    json_put_text(object, key, strbuf_text(&name));
}

static void put_scaling(json_t *object, const struct grid *grid, const struct scaling *scaling)
{
    put_series(object, "series", grid, scaling);
    json_put_text(object, "parameter", scaling->parameter->name);
    put_point(json_put(object, "at", json_object()), grid, scaling->points[0].position,
              scaling->parameter);
    json_put_text(object, "metric", scaling->metric->name);
    json_put_estimate(object, "exponent", scaling->exponent);
    json_put_number(object, "last_exponent", scaling->last_exponent);
}

static void add_crossing(json_t *array, const struct grid *grid, const struct scalings *scalings,
                         const struct crossing *crossing)
{
    const struct crossed crossed = scalings_crossed(scalings, crossing);

    if (!crossed.high)
        return;

    json_t *object = json_add_object(array);
    put_series(object, "better_below", grid, crossed.better_below);
    put_series(object, "better_above", grid, crossed.better_above);
    json_put_text(object, "parameter", crossing->parameter);
    json_put_number(object, "value", crossing->size);
    json_put(object, "between", json_from_interval(crossed.low->size, crossed.high->size));
}

void json_put_judgements(json_t *object, const struct run *run)
{
    const struct judgement *judgement = &run->judgement;
    AUTO(grid) struct grid grid = grid_of(run);
    AUTO(scalings) struct scalings scalings = scalings_of(&grid);

    put_comparisons(object, judgement);
    put_gate(object, run_judgement(run));

    json_t *rankings = json_put(object, "rankings", json_array());
    json_t *scaling = json_put(object, "scaling", json_array());
    json_t *crossings = json_put(object, "crossings", json_array());
    for (size_t i = 0; i < judgement->ranking_count; i++)
        put_ranking(json_add_object(rankings), &grid, &judgement->rankings[i]);
    for (size_t i = 0; i < scalings.count; i++)
        put_scaling(json_add_object(scaling), &grid, &scalings.items[i]);
    for (size_t i = 0; i < judgement->crossing_count; i++)
        add_crossing(crossings, &grid, &scalings, &judgement->crossings[i]);
    if (run->against.base_runs.count)
        json_put(object, "against", json_from_judgement(&run->against));
}
