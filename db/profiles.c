#include "db/profiles.h"

#include "db/record.h"

static const struct record profile_record = {
    .table = "stored_profile",
    .keys = "run, position",
    .fields =
        (const struct field[]){
            FIELD_OF(profile, base, "base", NAME),
            FIELD_OF(profile, candidate, "candidate", NAME),
            ENUM_OF(profile, tool, "tool", profile_tool_names),
            FIELD_OF(profile, rounds, "rounds", SIZE),
            FIELD_OF(profile, metric, "metric", TEXT),
            FIELD_OF(profile, change, "change", REAL),
            FIELD_OF(profile, unexplained, "unexplained", REAL),
            FIELD_OF(profile, allocator, "allocator", REAL),
            FIELD_OF(profile, note, "note", TEXT),
            {0},
        },
};

static const struct field change_fields[] = {
    FIELD_OF(function_change, function, "name", NAME),
    FIELD_OF(function_change, file, "file", NAME),
    FIELD_OF(function_change, unnamed, "unnamed", BOOL),
    FIELD_OF(function_change, base_share, "base_share", REAL),
    FIELD_OF(function_change, candidate_share, "candidate_share", REAL),
    INTERVAL_OF(function_change, change, "change", "ci_low", "ci_high"),
    ENUM_OF(function_change, verdict, "verdict", verdict_names),
    FIELD_OF(function_change, own, "own", BOOL),
    FIELD_OF(function_change, source, "source", TEXT),
    FIELD_OF(function_change, line, "line", SMALL),
    FIELD_OF(function_change, depth, "depth", SIZE),
    FIELD_OF(function_change, stack, "stack", TEXT),
    {0},
};

/* A profile's three lists share a table, and its positions. */
static const struct record change_record = {
    .table = "stored_function", .keys = "run, profile, position, list", .fields = change_fields};

static const char *const list_names[] = {"functions", "causes", "frames"};

void profiles_store(struct history *history, int64_t key, const struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];
        const struct function_changes lists[] = {profile->functions, profile->causes,
                                                 profile->frames};

        record_write(history, &profile_record, profile, VALUES(sql_integer(key), sql_size(i)));
        for (size_t list = 0, position = 0; list < ARRAY_LEN(lists); list++)
            for (size_t j = 0; j < lists[list].count; j++, position++)
                record_write(history, &change_record, &lists[list].items[j],
                             VALUES(sql_integer(key), sql_size(i), sql_size(position),
                                    sql_text(list_names[list])));
    }
}

void profiles_load(struct history *history, int64_t key, struct profiles *out)
{
    RECORDS_READ(history, &profile_record, OF_RUN, VALUES(sql_integer(key)), out->items,
                 out->count);
    for (size_t i = 0; i < out->count; i++) {
        struct profile *profile = &out->items[i];
        struct function_changes *lists[] = {&profile->functions, &profile->causes,
                                            &profile->frames};

        for (size_t list = 0; list < ARRAY_LEN(lists); list++)
            RECORDS_READ(history, &change_record,
                         "WHERE run = ? AND profile = ? AND list = ? ORDER BY position",
                         VALUES(sql_integer(key), sql_size(i), sql_text(list_names[list])),
                         lists[list]->items, lists[list]->count);
    }
}
