/* A run's profiles as JSON. */
#include <math.h>
#include <stdlib.h>

#include "reports/export/json.h"

struct row {
    const struct profile *profile;
    const struct function_change *function;
    size_t position;
};

static json_t *from_pair(const struct profile *profile)
{
    json_t *object = json_object();

    json_put_text(object, "base", profile->base);
    json_put_text(object, "candidate", profile->candidate);
    return object;
}

static json_t *from_row(const struct row *row)
{
    const struct function_change *function = row->function;
    json_t *object = from_pair(row->profile);

    json_put_text(object, "function", function->function);
    json_put_text(object, "file", function->file);
    json_put_number(object, "base_share", function->base_share);
    json_put_number(object, "candidate_share", function->candidate_share);
    json_put_number(object, "change", function->change.center);
    json_put(object, "ci", json_from_interval(function->change.low, function->change.high));
    json_put_text(object, "verdict", verdict_names[function->verdict]);
    return object;
}

static json_t *from_summary(const struct profile *profile)
{
    json_t *object = from_pair(profile);

    json_put_text(object, "tool", profile->rounds ? profile_tool_names[profile->tool] : NULL);
    json_put_number(object, "rounds", (double)profile->rounds);
    json_put_text(object, "metric", profile->metric);
    json_put_number(object, "change", profile->change);
    json_put_number(object, "unexplained", profile->unexplained);
    json_put_text(object, "note", profile->note);
    return object;
}

static int largest_first(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    const double x = fabs(a->function->change.center), y = fabs(b->function->change.center);

    return x < y || x > y ? (x < y) - (x > y)
                          : (a->position > b->position) - (a->position < b->position);
}

void json_put_profiles(json_t *object, const struct profiles *profiles)
{
    json_t *functions = json_array(), *summaries = json_array();
    AUTO_FREE struct row *rows = NULL;
    size_t count = 0;

    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];

        json_array_append_new(summaries, from_summary(profile));
        for (size_t j = 0; j < profile->function_count; j++) {
            const struct row row = {profile, &profile->functions[j], count};

            *ARRAY_PUSH(rows, count) = row;
        }
    }
    if (count)
        qsort(rows, count, sizeof *rows, largest_first);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(functions, from_row(&rows[i]));
    json_put(object, "profile", functions);
    json_put(object, "profile_summaries", summaries);
}
