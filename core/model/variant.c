#include "core/model/variant.h"

#include <stdlib.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

void variant_free(struct variant *variant)
{
    if (!variant)
        return;
    free(variant->name);
    free(variant->command);
    free(variant->command_name);
    pairs_clear(&variant->parameters);
    free(variant->directory);
    free(variant->commit);
    free(variant->same_code_as);
    facts_free(variant->facts);
    free(variant);
}

const char *variant_value(const struct variant *variant, const char *axis)
{
    const char *value = pairs_get(&variant->parameters, axis);

    return value || !text_equal(axis, AXIS_COMMAND) ? value : variant->command_name;
}

char *variant_name_apart(const struct variant *variant, const char *axis)
{
    AUTO(strbuf) struct strbuf held = {0};

    for (size_t i = 0; i < variant->parameters.count; i++) {
        const struct pair *parameter = &variant->parameters.items[i];

        if (!text_equal(parameter->key, axis))
            strbuf_item(&held, ", ", "%s = %s", parameter->key, parameter->value);
    }
    if (variant_value(variant, axis) == variant->command_name)
        return strbuf_take(&held);
    return held.length ? xasprintf("%s (%s)", variant->command_name, held.data)
                       : xstrdup(variant->command_name);
}
