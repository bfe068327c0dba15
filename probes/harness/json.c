#include "probes/harness/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "probes/harness/limits.h"

json_t *member(const json_t *object, const char *path)
{
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        object = json_object_get(object, label_printf("%.*s", (int)(slash - path), path).text);
    return json_object_get(object, path);
}

double number_of(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;

    if (json_is_string(value))
        parse_double(json_string_value(value), &number);
    return number;
}

double member_number(const json_t *object, const char *path)
{
    return number_of(member(object, path));
}

const char *member_text(const json_t *object, const char *path)
{
    return json_string_value(member(object, path));
}

const char *member_text_or(const json_t *object, const char *path, const char *otherwise)
{
    const char *text = member_text(object, path);

    return text ? text : otherwise;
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
