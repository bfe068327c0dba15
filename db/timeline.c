#include "db/timeline.h"

#include <stdlib.h>

#include "db/interned.h"
#include "db/record.h"

const char *const event_kind_names[] = {"change", "start", "stop", "boot"};

static const struct record event_record = {
    .table = "stored_event",
    .fields =
        (const struct field[]){
            FIELD_OF(event, host, "host", NAME),
            FIELD_OF(event, time_ns, "time_ns", INTEGER),
            ENUM_OF(event, kind, "kind", event_kind_names),
            FIELD_OF(event, fact, "fact", TEXT),
            FIELD_OF(event, before, "old_value", TEXT),
            FIELD_OF(event, after, "new_value", TEXT),
            {0},
        },
};

static const struct record sample_record = {
    .table = "stored_machine_sample",
    .fields =
        (const struct field[]){
            FIELD_OF(machine_sample, host, "host", NAME),
            FIELD_OF(machine_sample, time_ns, "time_ns", INTEGER),
            FIELD_OF(machine_sample, span_ns, "span_ns", INTEGER),
            FIELD_OF(machine_sample, load, "load", REAL),
            FIELD_OF(machine_sample, frequency_khz, "frequency_khz", REAL),
            FIELD_OF(machine_sample, temperature_c, "temperature_c", REAL),
            FIELD_OF(machine_sample, steal, "steal", REAL),
            FIELD_OF(machine_sample, pressure_cpu, "pressure_cpu", REAL),
            FIELD_OF(machine_sample, pressure_memory, "pressure_memory", REAL),
            FIELD_OF(machine_sample, pressure_io, "pressure_io", REAL),
            FIELD_OF(machine_sample, busiest, "busiest", TEXT),
            {0},
        },
};

void events_clear(struct events *events)
{
    for (size_t i = 0; i < events->count; i++)
        record_release(&event_record, &events->items[i]);
    free(events->items);
    *events = (struct events){0};
}

void machine_samples_clear(struct machine_samples *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        record_release(&sample_record, &samples->items[i]);
    free(samples->items);
    *samples = (struct machine_samples){0};
}

static void trim(struct history *history, const struct timeline_batch *batch)
{
    const struct value host = sql_text(batch->host);

    sql_run(history, "DELETE FROM stored_event WHERE host = ? AND time_ns < ?",
            VALUES(host, sql_key(batch->keep_events_from_ns)));
    sql_run(history, "DELETE FROM stored_machine_sample WHERE host = ? AND time_ns < ?",
            VALUES(host, sql_key(batch->keep_samples_from_ns)));
    if (batch->events && batch->events->count)
        sql_run(history,
                "DELETE FROM stored_event WHERE host = ?1 AND time_ns <= (SELECT time_ns"
                " FROM stored_event WHERE host = ?1 ORDER BY time_ns DESC LIMIT 1 OFFSET ?2)",
                VALUES(host, sql_integer(TIMELINE_EVENTS_MAX)));
}

int timeline_append(struct history *history, const struct timeline_batch *batch, struct error *err)
{
    sql_begin(history, WRITING);
    for (size_t i = 0; batch->events && i < batch->events->count; i++)
        record_write(history, &event_record, &batch->events->items[i], NULL);
    for (size_t i = 0; batch->samples && i < batch->samples->count; i++)
        record_write(history, &sample_record, &batch->samples->items[i], NULL);
    if (batch->seen) {
        AUTO_FREE char *owner = xasprintf("host:%s", batch->host);
        int64_t facts = interned_store_facts(history, batch->seen, owner);

        sql_run(history, "REPLACE INTO stored_host (host, boot_id, facts) VALUES (?, ?, ?)",
                VALUES(sql_text(batch->host), sql_text(batch->boot_id), sql_key(facts)));
    }
    trim(history, batch);
    return sql_end(history, err);
}

int timeline_last_seen(struct history *history, const char *host, struct facts *out,
                       char **out_boot_id, struct error *err)
{
    const struct value *name = VALUES(sql_text(host));

    sql_begin(history, READING);
    interned_load_facts(
        history, sql_run(history, "SELECT facts FROM stored_host WHERE host = ?", name), out);
    *out_boot_id = sql_string(history, "SELECT boot_id FROM stored_host WHERE host = ?", name);
    return sql_end(history, err);
}

/* Takes the newest rows, and gives them oldest first. `row` orders those of the same time. */
static struct rows select_filtered(struct history *history, const struct record *record,
                                   const char *row, const struct timeline_filter *filter,
                                   const char *fact)
{
    AUTO(clauses) struct clauses newest = {0};

    strbuf_printf(&newest.text, "(SELECT *, %s AS place FROM %s WHERE 1", row, record->table);
    clauses_add_given(&newest, " AND host = $", sql_text(filter->host));
    clauses_add_given(&newest, " AND time_ns >= $", sql_key(filter->since_ns));
    clauses_add_given(&newest, " AND time_ns <= $", sql_key(filter->until_ns));
    clauses_add_given(&newest, " AND instr(fact || '.', rtrim($, '.') || '.') = 1", sql_text(fact));
    clauses_add(&newest, " ORDER BY time_ns DESC, place DESC LIMIT $)",
                sql_integer(filter->limit ? (int64_t)filter->limit : -1));

    const struct record limited = {.table = newest.text.data, .fields = record->fields};
    return record_query(history, &limited, "ORDER BY time_ns, place", newest.values);
}

int timeline_events(struct history *history, const struct timeline_filter *filter,
                    struct events *out, struct error *err)
{
    sql_begin(history, READING);

    struct rows rows = select_filtered(history, &event_record, "rowid", filter, filter->fact);
    while (rows_next(rows)) {
        struct event *event = ARRAY_PUSH(out->items, out->count);

        if (record_read(rows, &event_record, event) && event->kind == EVENT_CHANGE && !event->fact)
            sql_fail_damaged(history, "a change names no fact");
    }
    return sql_end(history, err);
}

int timeline_samples(struct history *history, const struct timeline_filter *filter,
                     struct machine_samples *out, struct error *err)
{
    sql_begin(history, READING);

    struct rows rows = select_filtered(history, &sample_record, "host", filter, NULL);
    while (rows_next(rows))
        record_read(rows, &sample_record, ARRAY_PUSH(out->items, out->count));
    return sql_end(history, err);
}

bool timeline_span_of(const struct run *run, struct timeline_filter *out)
{
    int64_t ended_ns;

    if (run->kind == KIND_IMPORT || !run->host || run->started_ns <= 0 || run->duration_ns < 0 ||
        __builtin_add_overflow(run->started_ns, run->duration_ns, &ended_ns))
        return false;
    *out = (struct timeline_filter){
        .host = run->host, .since_ns = run->started_ns, .until_ns = ended_ns};
    return true;
}

int timeline_events_during(struct history *history, const struct run *run, struct events *out,
                           struct error *err)
{
    struct timeline_filter span;

    return timeline_span_of(run, &span) ? timeline_events(history, &span, out, err) : 0;
}
