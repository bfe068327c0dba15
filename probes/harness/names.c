#include "probes/harness/names.h"

#include <stdlib.h>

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
