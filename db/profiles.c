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
            FIELD_OF(profile, note, "note", TEXT),
            {0},
        },
};

static const struct record function_record = {
    .table = "stored_function",
    .keys = "run, profile, position",
    .fields =
        (const struct field[]){
            FIELD_OF(function_change, function, "name", NAME),
            FIELD_OF(function_change, file, "file", NAME),
            FIELD_OF(function_change, unnamed, "unnamed", BOOL),
            FIELD_OF(function_change, base_share, "base_share", REAL),
            FIELD_OF(function_change, candidate_share, "candidate_share", REAL),
            INTERVAL_OF(function_change, change, "change", "ci_low", "ci_high"),
            ENUM_OF(function_change, verdict, "verdict", verdict_names),
            {0},
        },
};

void profiles_store(struct history *history, int64_t key, const struct profiles *profiles)
{
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile *profile = &profiles->items[i];

        record_write(history, &profile_record, profile, VALUES(sql_integer(key), sql_size(i)));
        for (size_t j = 0; j < profile->function_count; j++)
            record_write(history, &function_record, &profile->functions[j],
                         VALUES(sql_integer(key), sql_size(i), sql_size(j)));
    }
}

void profiles_load(struct history *history, int64_t key, struct profiles *out)
{
    RECORDS_READ(history, &profile_record, OF_RUN, VALUES(sql_integer(key)), out->items,
                 out->count);
    for (size_t i = 0; i < out->count; i++)
        RECORDS_READ(history, &function_record, "WHERE run = ? AND profile = ? ORDER BY position",
                     VALUES(sql_integer(key), sql_size(i)), out->items[i].functions,
                     out->items[i].function_count);
}
