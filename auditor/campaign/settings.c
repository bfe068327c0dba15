/* From the settings of a suite's file and command line to the spec of a section. */
#include "auditor/campaign/suite_file.h"

#include <stdlib.h>
#include <string.h>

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

/* Whether `later` takes the place of the option. A fixed number of runs and its bounds are one. */
static bool replaces(const struct settings *later, const char *name)
{
    const struct setting *same = settings_find(later, name);

    if (TEXT_ANY(text_equal, name, "limit", "tag"))
        return same && same->off;
    if (text_equal(name, "runs"))
        return same || settings_find(later, "min-runs") || settings_find(later, "max-runs");
    return same ||
           (TEXT_ANY(text_equal, name, "min-runs", "max-runs") && settings_find(later, "runs"));
}

/* A section's own name stands for all of its benchmarks, whatever their names. */
static void add_limits(const struct suite_file *file, const struct section *section,
                       struct strlist *out)
{
    for (size_t i = 0; i < file->limits.count; i++) {
        const char *limit = file->limits.items[i], *value = strrchr(limit, '=');

        strlist_add_owned(out, text_after(limit, section->name) == value ? xasprintf("*%s", value)
                                                                         : xstrdup(limit));
    }
}

int suite_file_spec(const struct suite_file *file, const struct section *section,
                    const struct settings *given, struct spec *out, struct error *err)
{
    const struct settings *layers[] = {&file->defaults, &section->settings, given};
    int rc = 0;

    *out = (struct spec)SPEC_DEFAULTS;
    out->kind = section->kind;
    for (size_t i = 0; i < ARRAY_LEN(layers); i++) {
        if (layers[i] == &section->settings)
            add_limits(file, section, &out->gate.limits);
        for (size_t j = 0; rc == 0 && j < layers[i]->count; j++) {
            bool replaced = false;

            for (size_t later = i + 1; later < ARRAY_LEN(layers); later++)
                replaced |= replaces(layers[later], layers[i]->items[j].name);
            if (!replaced)
                rc = setting_apply(&layers[i]->items[j], out, err);
        }
    }
    return rc;
}
