/* A run's rankings and scaling as JSON. */
#include "reports/export/json.h"

#include "auditor/analysis/ranking/answer.h"
#include "core/base/strbuf.h"

/* A benchmark's values on the other axes that vary. */
static json_t *from_point(const struct grid *grid, size_t position, const struct axis *left_out)
{
    json_t *object = json_object();

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++)
        if (axis != left_out && axis->varies && axis_value(axis, position))
            json_put_text(object, axis->name, axis_value(axis, position));
    return object;
}

static json_t *from_standing(const struct grid *grid, const struct ranking *ranking,
                             const struct standing *standing)
{
    const struct comparison *against = standing->comparison;
    json_t *object = json_object();

    json_put_text(object, "benchmark", grid->run->benchmarks[standing->position]->name);
    json_put_text(object, "value", axis_value(ranking->across, standing->position));
    json_put(object, "place",
             standing->place ? json_integer((json_int_t)standing->place) : json_null());
    json_put_number(object, "ratio", against ? against->ratio : 1);
    json_put(object, "ci",
             against ? json_from_interval(against->ci_low, against->ci_high) : json_null());
    json_put_text(object, "verdict", against ? verdict_names[against->verdict] : NULL);
    json_put_text(object, "evidence", against ? evidence_names[against->evidence] : NULL);
    json_put_text(object, "reason", against ? against->reason : NULL);
    return object;
}

static json_t *from_ranking(const struct grid *grid, const struct ranking *ranking)
{
    const struct axis *across = ranking->across;
    json_t *object = json_object(), *order = json_array();

    json_put_text(object, "across", across->kind == AXIS_OF_WORDS ? AXIS_BENCHMARK : across->name);
    json_put(object, "at", from_point(grid, ranking->order[0].position, across));
    for (size_t i = 0; i < ranking->count; i++)
        json_array_append_new(order, from_standing(grid, ranking, &ranking->order[i]));
    json_put(object, "order", order);
    return object;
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

static json_t *from_scaling(const struct grid *grid, const struct scaling *scaling)
{
    json_t *object = json_object();

    put_series(object, "series", grid, scaling);
    json_put_text(object, "parameter", scaling->parameter->name);
    json_put(object, "at", from_point(grid, scaling->points[0].position, scaling->parameter));
    json_put_text(object, "metric", scaling->metric->name);
    json_put_number(object, "exponent", scaling->exponent.center);
    json_put(object, "ci", json_from_interval(scaling->exponent.low, scaling->exponent.high));
    json_put_number(object, "last_exponent", scaling->last_exponent);
    return object;
}

static json_t *from_crossing(const struct grid *grid, const struct crossing *crossing)
{
    json_t *object = json_object();

    put_series(object, "better_below", grid, crossing->better_below);
    put_series(object, "better_above", grid, crossing->better_above);
    json_put_text(object, "parameter", crossing->better_above->parameter->name);
    json_put_number(object, "value", crossing->size);
    json_put(object, "between", json_from_interval(crossing->low->size, crossing->high->size));
    return object;
}

void json_put_answer(json_t *object, const struct run *run)
{
    AUTO(answer) struct answer answer = answer_of(run);
    const struct scalings *scalings = &answer.scalings;
    json_t *rankings = json_array(), *scaling = json_array(), *crossings = json_array();

    for (size_t i = 0; i < answer.rankings.count; i++)
        json_array_append_new(rankings, from_ranking(&answer.grid, &answer.rankings.items[i]));
    for (size_t i = 0; i < scalings->count; i++)
        json_array_append_new(scaling, from_scaling(&answer.grid, &scalings->items[i]));
    for (size_t i = 0; i < scalings->crossing_count; i++)
        json_array_append_new(crossings, from_crossing(&answer.grid, &scalings->crossings[i]));
    json_put(object, "rankings", rankings);
    json_put(object, "scaling", scaling);
    json_put(object, "crossings", crossings);
}
