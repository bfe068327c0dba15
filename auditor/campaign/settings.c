#include "auditor/campaign/settings.h"

#include <stdlib.h>

#include "core/base/text.h"

const struct option_group *section_groups(enum run_kind kind)
{
    static const struct option_group run[] = {SPEC_RUN_GROUPS, SPEC_OCCASION_GROUPS, {0}};
    static const struct option_group wrap[] = {SPEC_WRAP_GROUPS, SPEC_OCCASION_GROUPS, {0}};

    return kind == KIND_WRAP ? wrap : run;
}

int setting_apply(const struct setting *setting, struct spec *spec, struct error *err)
{
    size_t offset = 0;
    const struct option_row *row = options_find(section_groups(spec->kind), setting->name, &offset);
    int rc = 0;

    if (text_equal(setting->name, SUITE_KEY_COMMAND))
        strlist_extend(&spec->commands.words, &setting->values);
    if (!row || setting->off)
        return 0;
    if (!setting->values.count)
        return row->parse(row, NULL, (char *)spec + offset, err);
    for (size_t i = 0; rc == 0 && i < setting->values.count; i++)
        rc = row->parse(row, setting->values.items[i], (char *)spec + offset, err);
    return rc;
}

void section_spec_clear(struct spec *spec)
{
    options_release(section_groups(spec->kind), spec);
    operands_clear(&spec->commands);
}

const struct setting *settings_find(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->items[i].name, name))
            return &settings->items[i];
    return NULL;
}

void settings_clear(struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++)
        strlist_clear(&settings->items[i].values);
    free(settings->items);
    *settings = (struct settings){0};
}
