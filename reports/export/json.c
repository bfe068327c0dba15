#include "reports/export/json.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "core/base/mask.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "core/base/units.h"

/* Up to here a double holds every whole number. */
#define WHOLE_MAX 0x1p53

json_t *json_document(void)
{
    return json_pack("{si}", "schema", JSON_SCHEMA);
}

/* Of the control characters, Jansson leaves only DEL as it is. */
static int append(const char *bytes, size_t length, void *out)
{
    for (const char *del; (del = memchr(bytes, '\x7f', length)); bytes = del + 1) {
        strbuf_add_bytes(out, bytes, (size_t)(del - bytes));
        strbuf_add(out, "\\u007F");
        length -= (size_t)(del + 1 - bytes);
    }
    strbuf_add_bytes(out, bytes, length);
    return 0;
}

void json_render_rounded(const json_t *document, unsigned digits, struct strbuf *out)
{
    json_dump_callback(document, append, out,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits));
    strbuf_add_char(out, '\n');
}

void json_render(const json_t *document, struct strbuf *out)
{
    json_render_rounded(document, DBL_DECIMAL_DIG, out);
}

void json_add_line(struct strbuf *out, json_t *value)
{
    json_dump_callback(value, append, out, JSON_ENSURE_ASCII);
    json_decref(value);
}

json_t *json_from_text(const char *text)
{
    AUTO_FREE char *masked = mask_text(text);
    AUTO_FREE char *valid = masked ? text_utf8(masked) : NULL;

    return valid ? json_string(valid) : json_null();
}

json_t *json_from_number(double value)
{
    if (!isfinite(value))
        return json_null();
    if (value == floor(value) && fabs(value) <= WHOLE_MAX)
        return json_integer((json_int_t)value);
    return json_real(value);
}

json_t *json_from_interval(double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return json_null();
    return json_pack("[oo]", json_from_number(low), json_from_number(high));
}

json_t *json_from_time(int64_t time_ns)
{
    return json_string(format_time_utc(time_ns).text);
}

json_t *json_from_digest(const struct digest *digest)
{
    return json_from_text(*digest->hex ? digest->hex : NULL);
}

json_t *json_from_tristate(enum tristate value)
{
    return value == TRISTATE_UNKNOWN ? json_null() : json_boolean(value == TRISTATE_YES);
}

json_t *json_from_strlist(const struct strlist *list)
{
    json_t *array = json_array();

    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(array, json_from_text(list->items[i]));
    return array;
}

json_t *json_from_pairs(const struct pairs *pairs)
{
    json_t *object = json_object();

    for (size_t i = 0; i < pairs->count; i++)
        json_put_text(object, pairs->items[i].key, pairs->items[i].value);
    return object;
}

json_t *json_put(json_t *object, const char *key, json_t *value)
{
    AUTO_FREE char *valid = text_utf8(key);

    json_object_set_new(object, valid, value);
    return value;
}

void json_put_text(json_t *object, const char *key, const char *text)
{
    json_put(object, key, json_from_text(text));
}

void json_put_number(json_t *object, const char *key, double value)
{
    json_put(object, key, json_from_number(value));
}

void json_put_estimate(json_t *object, const char *key, struct interval estimate)
{
    json_put_number(object, key, estimate.center);
    json_put(object, "ci", json_from_interval(estimate.low, estimate.high));
}

json_t *json_add_object(json_t *array)
{
    json_t *object = json_object();

    json_array_append_new(array, object);
    return object;
}

/* A fact's canonical text as a value of its type; NULL is null. */
static json_t *from_fact(enum fact_type type, const char *value)
{
    AUTO(strlist) struct strlist words = {0};
    int64_t integer;
    double real;

    if (!value)
        return json_null();
    if (type == TYPE_INTEGER && parse_i64(value, &integer))
        return json_integer(integer);
    if (type == TYPE_REAL && parse_double(value, &real))
        return json_from_number(real);
    if (type == TYPE_BOOL)
        return json_boolean(text_equal(value, "true"));
    if (type != TYPE_LIST)
        return json_from_text(value);
    strlist_split(&words, value, ",");
    return json_from_strlist(&words);
}

void json_put_facts(json_t *object, const struct facts *facts)
{
    json_t *values = json_put(object, "facts", json_object());
    json_t *unknown = json_put(object, "unknown", json_object());

    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        json_put(values, fact->key, from_fact(fact->type, fact->value));
        if (!fact->value)
            json_put_text(unknown, fact->key, fact->reason);
    }
}

void json_put_fingerprint(json_t *object, struct digest hardware, struct digest settings)
{
    json_put(object, "fingerprint",
             json_pack("{soso}", "hardware", json_from_digest(&hardware), "settings",
                       json_from_digest(&settings)));
}

void json_put_machine(json_t *object, const struct facts *facts)
{
    json_put_fingerprint(object, facts_fingerprint(facts, CLASS_HARDWARE),
                         facts_fingerprint(facts, CLASS_SETTINGS));
    json_put_facts(object, facts);
}

json_t *json_from_findings(const struct findings *findings)
{
    json_t *array = json_array();

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        json_t *object = json_add_object(array);

        json_put_text(object, "id", finding->id);
        json_put_text(object, "status", finding_status_names[finding->status]);
        json_put_text(object, "summary", finding->summary);
        json_put_text(object, "why", finding->why);
        json_put_text(object, "fix", finding->fix);
        json_put_text(object, "benchmark", finding->benchmark);
    }
    return array;
}

json_t *json_from_fact_diff(const struct fact_diff *diff)
{
    json_t *array = json_array();

    for (size_t i = 0; i < diff->count; i++) {
        const struct fact_change *change = &diff->items[i];
        json_t *object = json_add_object(array);

        json_put_text(object, "fact", change->key);
        json_put(object, "base", from_fact(change->type, change->base));
        json_put(object, "candidate", from_fact(change->type, change->candidate));
        json_put_text(object, "class", fact_class_names[change->class]);
        json_put_text(object, "benchmark", change->benchmark);
        json_put(object, "changed_at",
                 change->changed_at_ns ? json_from_time(change->changed_at_ns) : json_null());
        json_put(object, "allowed", json_boolean(change->allowed));
    }
    return array;
}

json_t *json_from_events(const struct events *events)
{
    json_t *array = json_array();

    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        json_t *object = json_add_object(array);

        json_put(object, "time", json_from_time(event->time_ns));
        json_put_text(object, "kind", event_kind_names[event->kind]);
        json_put_text(object, "host", event->host);
        json_put_text(object, "fact", event->fact);
        json_put_text(object, "before", event->before);
        json_put_text(object, "after", event->after);
    }
    return array;
}
