#include "probes/harness/json.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/parse.h"
#include "probes/harness/limits.h"

double number_of(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;

    if (json_is_string(value))
        parse_double(json_string_value(value), &number);
    return number;
}

double member_number(const json_t *object, const char *key)
{
    return number_of(json_object_get(object, key));
}

const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

const char *member_text_or(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = member_text(object, key);

    return text ? text : otherwise;
}

struct label member_label(const json_t *object, const char *key)
{
    double value = member_number(object, key);

    return isnan(value) ? (struct label){""} : format_exact(value);
}

void members_to_pairs(json_t *object, struct pairs *out)
{
    const char *key;
    json_t *value;

    json_object_foreach (object, key, value) {
        if (out->count >= LIMIT_PARAMETERS)
            break;
        if (json_object_get(value, "value"))
            value = json_object_get(value, "value");
        if (json_is_string(value))
            pairs_set(out, key, json_string_value(value));
        else if (json_is_number(value))
            pairs_set(out, key, format_exact(json_number_value(value)).text);
        else if (json_is_boolean(value))
            pairs_set(out, key, json_is_true(value) ? "true" : "false");
    }
}

size_t names_get(const json_t *names, const char *name)
{
    return (size_t)json_integer_value(json_object_get(names, name));
}

void names_set(json_t *names, const char *name, size_t number)
{
    if (json_object_set_new_nocheck(names, name, json_integer((json_int_t)number)) < 0)
        abort(); /* out of memory */
}

size_t names_count(json_t *names, const char *name)
{
    const size_t count = names_get(names, name) + 1;

    names_set(names, name, count);
    return count;
}
