#include "core/model/facts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

/* Hashed first, so that another way of hashing can never collide with this one. */
#define FINGERPRINT_RECIPE "benchvet fingerprint 1"

const char *const fact_class_names[] = {"hardware", "settings", "workload", "volatile"};
const char *const fact_type_names[] = {"text", "integer", "real", "bool", "list", "cpus"};
const char *const fact_state_names[] = {"present", "absent", "denied"};

const struct fact_spec fact_catalogue[] = {
#define FACT(id, ...) [FACT_##id] = {__VA_ARGS__},
#include "core/model/catalogue/all.def"
#undef FACT
};

const struct fact_spec *fact_spec_find(const char *key)
{
    const struct fact_spec *family = NULL;

    for (const struct fact_spec *spec = fact_catalogue; spec < fact_catalogue + FACT_ID_COUNT;
         spec++) {
        const char *rest = text_after(key, spec->key);

        if (rest && !*rest)
            return spec;
        if (rest && text_ends(spec->key, "."))
            family = spec;
    }
    return family;
}

struct facts *facts_new(void)
{
    return xcalloc(1, sizeof(struct facts));
}

void facts_free(struct facts *facts)
{
    if (!facts)
        return;
    for (size_t i = 0; i < facts->count; i++) {
        free(facts->items[i].key);
        free(facts->items[i].value);
        free(facts->items[i].reason);
    }
    free(facts->items);
    free(facts);
}

/* Where `key` is, or would be inserted. */
static size_t position(const struct facts *facts, const char *key)
{
    size_t low = 0, high = facts->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (strcmp(facts->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct fact *slot(struct facts *facts, const char *key)
{
    size_t at = position(facts, key);

    if (at == facts->count || !text_equal(facts->items[at].key, key)) {
        facts->items = array_grow(facts->items, facts->count, sizeof *facts->items);
        memmove(facts->items + at + 1, facts->items + at,
                (facts->count++ - at) * sizeof *facts->items);
        facts->items[at] = (struct fact){.key = xstrdup(key)};
    }
    return &facts->items[at];
}

void facts_put(struct facts *facts, const struct fact *fact)
{
    const bool present = fact->state == FACT_PRESENT;
    const char *text = present ? fact->value : fact->reason;
    char *copy = xstrdup(text ? text : ""); /* first, as it may be the old value */
    struct fact *kept = slot(facts, fact->key);

    free(kept->value);
    free(kept->reason);
    *kept = (struct fact){kept->key,   fact->class,           fact->type,
                          fact->state, present ? copy : NULL, present ? NULL : copy};
}

void facts_extend(struct facts *facts, const struct facts *more)
{
    for (size_t i = 0; i < more->count; i++)
        facts_put(facts, &more->items[i]);
}

static void record(struct facts *facts, enum fact_id id, const char *member, enum fact_state state,
                   const char *text)
{
    const struct fact_spec *spec = &fact_catalogue[id];
    AUTO_FREE char *key = *member ? xasprintf("%s%s", spec->key, member) : NULL;

    facts_put(facts, &(struct fact){key ? key : (char *)spec->key, spec->class, spec->type, state,
                                    (char *)text, (char *)text});
}

void facts_set_text(struct facts *facts, enum fact_id id, const char *value)
{
    record(facts, id, "", FACT_PRESENT, value);
}

void facts_set_integer(struct facts *facts, enum fact_id id, int64_t value)
{
    facts_set_text(facts, id, label_printf("%" PRId64, value).text);
}

void facts_set_real(struct facts *facts, enum fact_id id, double value)
{
    facts_set_text(facts, id, label_printf("%.10g", value).text);
}

void facts_set_bool(struct facts *facts, enum fact_id id, bool value)
{
    facts_set_text(facts, id, value ? "true" : "false");
}

void facts_set_list(struct facts *facts, enum fact_id id, const struct strlist *value)
{
    AUTO(strlist) struct strlist sorted = {0};

    strlist_extend(&sorted, value);
    strlist_sort_unique(&sorted);

    AUTO_FREE char *text = strlist_join(&sorted, ",");
    facts_set_text(facts, id, text);
}

void facts_set_cpus(struct facts *facts, enum fact_id id, const struct cpuset *value)
{
    AUTO_FREE char *text = cpuset_format(value);

    facts_set_text(facts, id, text);
}

void facts_set_member(struct facts *facts, enum fact_id family, const char *name, const char *value)
{
    record(facts, family, name, FACT_PRESENT, value);
}

void facts_mark(struct facts *facts, enum fact_id id, enum fact_state state, const char *reason)
{
    record(facts, id, "", state, reason);
}

void facts_mark_member(struct facts *facts, enum fact_id family, const char *name,
                       enum fact_state state, const char *reason)
{
    record(facts, family, name, state, reason);
}

const struct fact *facts_find(const struct facts *facts, const char *key)
{
    size_t at = position(facts, key);

    return at < facts->count && text_equal(facts->items[at].key, key) ? &facts->items[at] : NULL;
}

const struct fact *facts_get(const struct facts *facts, enum fact_id id)
{
    return facts_find(facts, fact_catalogue[id].key);
}

const char *facts_text(const struct facts *facts, enum fact_id id)
{
    const struct fact *fact = facts_get(facts, id);

    return fact ? fact->value : NULL;
}

bool facts_integer(const struct facts *facts, enum fact_id id, int64_t *out)
{
    const char *text = facts_text(facts, id);

    return text && parse_i64(text, out);
}

bool facts_real(const struct facts *facts, enum fact_id id, double *out)
{
    const char *text = facts_text(facts, id);

    return text && parse_double(text, out);
}

bool facts_bool(const struct facts *facts, enum fact_id id, bool *out)
{
    const char *text = facts_text(facts, id);

    if (text)
        *out = text_equal(text, "true");
    return text != NULL;
}

bool facts_list(const struct facts *facts, enum fact_id id, struct strlist *out)
{
    const char *text = facts_text(facts, id);

    if (text)
        strlist_split(out, text, ",");
    return text != NULL;
}

bool facts_cpus(const struct facts *facts, enum fact_id id, struct cpuset *out)
{
    const char *text = facts_text(facts, id);

    return text && cpuset_parse(text, -1, out);
}

struct digest facts_fingerprint(const struct facts *facts, enum fact_class class)
{
    AUTO(strbuf) struct strbuf recipe = {0};
    bool any = false;

    strbuf_printf(&recipe, "%s %s\n", FINGERPRINT_RECIPE, fact_class_names[class]);
    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        if (fact->class != class || !fact->value)
            continue;
        const struct fact_spec *spec = fact_spec_find(fact->key);
        if (spec && (spec->unhashed || text_equal(fact->value, spec->usual)))
            continue;
        strbuf_printf(&recipe, "%s=%zu:%s\n", fact->key, strlen(fact->value), fact->value);
        any = true;
    }
    return any ? digest_bytes(recipe.data, recipe.length) : (struct digest){""};
}
