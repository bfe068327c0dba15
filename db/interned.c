#include "db/interned.h"

#include <string.h>

#include "db/run_records.h"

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

static void add_content(struct strbuf *content, const char *text)
{
    strbuf_add_char(content, text ? '+' : '-');
    if (text)
        strbuf_add_bytes(content, text, strlen(text) + 1);
}

static struct digest name_of(const struct strbuf *content)
{
    struct digest digest = digest_bytes(content->data, content->length);

    digest.hex[NAME_DIGITS] = '\0';
    return digest;
}

static bool is_chosen(const struct fact *fact, enum fact_choice choice)
{
    return choice == FACTS_ALL || (fact->class == CLASS_VOLATILE) == (choice == FACTS_VOLATILE);
}

/* Empty if none is chosen. */
static struct digest name_of_facts(const struct facts *facts, enum fact_choice choice)
{
    AUTO(strbuf) struct strbuf content = {0};

    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        if (!is_chosen(fact, choice))
            continue;
        add_content(&content, fact->key);
        add_content(&content, fact_class_names[fact->class]);
        add_content(&content, fact_type_names[fact->type]);
        add_content(&content, fact_state_names[fact->state]);
        add_content(&content, fact->value ? fact->value : fact->reason);
    }
    return content.length ? name_of(&content) : (struct digest){""};
}

int64_t interned_store_facts(struct history *history, const struct facts *facts,
                             enum fact_choice choice, const char *owner)
{
    const struct digest digest = name_of_facts(facts, choice);
    const struct value *name = VALUES(sql_text(owner ? owner : digest.hex));

    if (!*digest.hex)
        return 0;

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
        if (is_chosen(&facts->items[i], choice))
            record_write(history, &fact_record, &facts->items[i], VALUES(sql_integer(set)));
    return set;
}

void interned_load_facts(struct history *history, int64_t set, struct facts *out)
{
    SCOPED(rows) rows = record_query(history, &fact_record, "WHERE fact_set = ? ORDER BY name",
                                     VALUES(sql_integer(set)));
    struct fact fact = {0};

    while (rows_next(rows) && record_read(rows, &fact_record, &fact))
        facts_put(out, &fact);
    record_release(&fact_record, &fact);
}

int64_t interned_store_finding(struct history *history, const struct finding *finding)
{
    AUTO(strbuf) struct strbuf content = {0};

    add_content(&content, finding->id);
    add_content(&content, finding_status_names[finding->status]);
    add_content(&content, finding->summary);
    add_content(&content, finding->why);
    add_content(&content, finding->fix);
    add_content(&content, finding->benchmark);

    const struct digest digest = name_of(&content);
    const struct value *name = VALUES(sql_text(digest.hex));
    int64_t key = sql_run(history, "SELECT key FROM stored_finding WHERE digest = ?", name);
    if (key)
        return key;
    record_write(history, &finding_record, finding, name);
    return sqlite3_last_insert_rowid(history->db);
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
