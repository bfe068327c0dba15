#include "db/interned.h"

#include "db/record.h"

enum {
    NAME_DIGITS = 32 /* of a digest that names a set or a finding */
};

static const struct record fact_record = {
    .table = "stored_fact",
    .keys = "fact_set",
    .fields =
        (const struct field[]){
            FIELD_OF(fact, key, "name", NAME),
            ENUM_OF(fact, class, "class", fact_class_names),
            ENUM_OF(fact, type, "type", fact_type_names),
            ENUM_OF(fact, state, "state", fact_state_names),
            FIELD_OF(fact, value, "value", TEXT),
            FIELD_OF(fact, reason, "reason", TEXT),
            {0},
        },
};

static const struct record finding_record = {
    .table = "stored_finding",
    .keys = "digest",
    .fields =
        (const struct field[]){
            FIELD_OF(finding, id, "rule", NAME),
            ENUM_OF(finding, status, "status", finding_status_names),
            FIELD_OF(finding, summary, "summary", NAME),
            FIELD_OF(finding, why, "why", TEXT),
            FIELD_OF(finding, fix, "fix", TEXT),
            FIELD_OF(finding, benchmark, "benchmark", TEXT),
            {0},
        },
};

/* A digest of the items, by which equal ones are found again. All their fields are text. */
static struct digest name_of(const struct record *record, const void *items, size_t count,
                             size_t size)
{
    AUTO(strbuf) struct strbuf content = {0};

    for (size_t i = 0; i < count; i++)
        for (const struct field *field = record->fields; field->column; field++) {
            const struct value text = field_value(field, (const char *)items + i * size);

            strbuf_add_char(&content, text.bytes ? '+' : '-');
            strbuf_add_bytes(&content, text.bytes, text.bytes ? text.length + 1 : 0);
        }

    struct digest digest = digest_bytes(content.data, content.length);
    digest.hex[NAME_DIGITS] = '\0';
    return digest;
}

int64_t interned_store_facts(struct history *history, const struct facts *facts, const char *owner)
{
    if (!facts->count)
        return 0;

    const struct digest digest =
        name_of(&fact_record, facts->items, facts->count, sizeof *facts->items);
    const struct value *name = VALUES(sql_text(owner ? owner : digest.hex));
    int64_t set = sql_run(history, "SELECT key FROM stored_fact_set WHERE name = ?", name);
    if (set && !owner)
        return set;
    if (set) {
        sql_run(history, "DELETE FROM stored_fact WHERE fact_set = ?", VALUES(sql_integer(set)));
    } else {
        sql_run(history, "INSERT INTO stored_fact_set (name) VALUES (?)", name);
        set = sqlite3_last_insert_rowid(history->db);
    }
    for (size_t i = 0; i < facts->count; i++)
        record_write(history, &fact_record, &facts->items[i], VALUES(sql_integer(set)));
    return set;
}

void interned_load_facts(struct history *history, int64_t set, struct facts *out)
{
    struct rows rows = record_query(history, &fact_record, "WHERE fact_set = ? ORDER BY name",
                                    VALUES(sql_integer(set)));
    struct fact fact = {0};

    while (rows_next(rows) && record_read(rows, &fact_record, &fact))
        facts_put(out, &fact);
    record_release(&fact_record, &fact);
}

void interned_store_findings(struct history *history, int64_t run, const struct findings *findings)
{
    sql_run(history, "DELETE FROM stored_run_finding WHERE run = ?", VALUES(sql_integer(run)));
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        const struct digest digest = name_of(&finding_record, finding, 1, sizeof *finding);
        const struct value *name = VALUES(sql_text(digest.hex));
        int64_t key = sql_run(history, "SELECT key FROM stored_finding WHERE digest = ?", name);

        if (!key) {
            record_write(history, &finding_record, finding, name);
            key = sqlite3_last_insert_rowid(history->db);
        }
        sql_run(history, "INSERT INTO stored_run_finding VALUES (?, ?, ?)",
                VALUES(sql_integer(run), sql_size(i), sql_integer(key)));
    }
}

void interned_load_findings(struct history *history, int64_t run, struct findings *out)
{
    RECORDS_READ(history, &finding_record, "JOIN stored_run_finding ON finding = key " OF_RUN,
                 VALUES(sql_integer(run)), out->items, out->count);
}

void interned_collect(struct history *history)
{
    sql_script(
        history,
        "DELETE FROM stored_finding WHERE key NOT IN (SELECT finding FROM stored_run_finding);"
        "DELETE FROM stored_fact_set WHERE key NOT IN ("
        " SELECT ifnull(steady_facts, 0) FROM stored_run"
        " UNION SELECT ifnull(volatile_facts, 0) FROM stored_run"
        " UNION SELECT ifnull(facts, 0) FROM stored_benchmark"
        " UNION SELECT ifnull(facts, 0) FROM stored_variant"
        " UNION SELECT ifnull(facts, 0) FROM stored_host);"
        "DELETE FROM stored_fact WHERE fact_set NOT IN (SELECT key FROM stored_fact_set)");
}
