#include "probes/harness/names.h"

#include <stdlib.h>

#include "core/base/memory.h"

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

char *names_distinct(json_t *names, const char *name)
{
    const size_t count = names_count(names, name);

    return count == 1 ? xstrdup(name) : xasprintf("%s #%zu", name, count);
}

size_t names_index(json_t *names, const char *name)
{
    if (!json_object_get(names, name))
        names_set(names, name, json_object_size(names));
    return names_get(names, name);
}
