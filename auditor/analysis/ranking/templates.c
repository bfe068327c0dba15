#include "auditor/analysis/ranking/templates.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/strbuf.h"
#include "core/base/strset.h"
#include "core/base/text.h"

/* Whether two neighbouring characters belong to one number or one word. */
static bool run_together(char a, char b)
{
    return (isdigit((unsigned char)a) && isdigit((unsigned char)b)) ||
           (isalpha((unsigned char)a) && isalpha((unsigned char)b));
}

static const struct pair *parameter_at(const struct pairs *parameters, const char *text, size_t at)
{
    for (size_t i = 0; i < parameters->count; i++) {
        const char *value = parameters->items[i].value, *after = text_after(text + at, value);

        if (*value && after && !run_together(after[-1], *after) &&
            !(at && run_together(text[at - 1], *value)))
            return &parameters->items[i];
    }
    return NULL;
}

static void cut_tail(struct strbuf *text, const char *start, const char *end)
{
    const char *found = strstr(strbuf_text(text), start);

    if (found && found > text->data && text_ends(found, end))
        strbuf_truncate(text, (size_t)(found - text->data));
}

/* "sort 100 [glibc]" becomes "sort {n}", and "quick (n = 100)" becomes "quick". */
static char *template_of(const struct variant *variant)
{
    AUTO_FREE char *in_brackets = xasprintf(" (%s = ", variant->parameters.items->key);
    AUTO_FREE char *after_slash = xasprintf("/%s=", variant->parameters.items->key);
    const char *name = variant->command_name;
    struct strbuf text = {0};

    for (size_t at = 0; name[at];) {
        const struct pair *parameter = parameter_at(&variant->parameters, name, at);

        if (parameter)
            strbuf_printf(&text, "{%s}", parameter->key);
        else
            strbuf_add_char(&text, name[at]);
        at += parameter ? strlen(parameter->value) : 1;
    }
    cut_tail(&text, " [{" AXIS_ALLOCATOR, "}]");
    cut_tail(&text, in_brackets, "})");
    cut_tail(&text, after_slash, "}");
    return strbuf_take(&text);
}

/*
 * Gives each variant its turn among those with the same parameters, and returns how many take turns
 * at each point. It is 0 if the commands are known already, or if the points are not alike.
 */
static size_t number_commands(const struct run *run, size_t *turns)
{
    AUTO(strset) struct strset names = {0}, points = {0};
    AUTO_FREE size_t *counts = xcalloc(run->variant_count, sizeof *counts);

    for (size_t i = 0; i < run->variant_count; i++) {
        if (strset_add(&names, run->variants[i]->command_name) < i)
            return 0;
        if (!run->variants[i]->parameters.count)
            continue;

        AUTO_FREE char *point = variant_name_apart(run->variants[i], AXIS_COMMAND);
        turns[i] = counts[strset_add(&points, point)]++;
    }
    for (size_t i = 1; i < points.list.count; i++)
        if (counts[i] != counts[0])
            return 0;
    return points.list.count > 1 ? counts[0] : 0;
}

struct strlist templates_of(const struct run *run)
{
    AUTO_FREE size_t *turns = xcalloc(run->variant_count, sizeof *turns);
    const size_t commands = number_commands(run, turns);
    AUTO_FREE size_t *lasts = xcalloc(commands, sizeof *lasts);
    AUTO(strset) struct strset found = {0};
    struct strlist templates = {0};

    /* The last value of a scan is the least likely to stand in the command for another reason. */
    for (size_t i = 0; commands && i < run->variant_count; i++)
        if (run->variants[i]->parameters.count)
            lasts[turns[i]] = i;
    for (size_t i = 0; i < commands; i++) {
        AUTO_FREE char *template = template_of(run->variants[lasts[i]]);

        for (size_t number = 2; found.list.count == i; number++) {
            AUTO_FREE char *numbered = xasprintf("%s #%zu", template, number);

            strset_add(&found, strset_find(&found, template, NULL) ? numbered : template);
        }
    }
    for (size_t i = 0; i < run->variant_count; i++)
        strlist_add(&templates, commands && run->variants[i]->parameters.count
                                    ? found.list.items[turns[i]]
                                    : run->variants[i]->command_name);
    return templates;
}

/* What two names have in common, if they differ only where each holds its own value; else NULL. */
static char *common_name(const char *name, const char *value, const char *other,
                         const char *other_value, const char *key)
{
    AUTO(strbuf) struct strbuf common = {0};
    const size_t length = strlen(value), other_length = strlen(other_value);

    while (*name || *other) {
        if (!strncasecmp(name, value, length) && !strncasecmp(other, other_value, other_length)) {
            strbuf_printf(&common, "{%s}", key);
            name += length;
            other += other_length;
        } else if (*name == *other) {
            strbuf_add_char(&common, *name++);
            other++;
        } else {
            return NULL;
        }
    }
    return strbuf_take(&common);
}

static const char *value_of(const struct benchmark *benchmark, const char *key)
{
    return benchmark->own_name && benchmark->variant
               ? pairs_get(&benchmark->variant->parameters, key)
               : NULL;
}

/* A name that is reported at two values does not depend on the value, whatever it holds. */
static void drop_shared_names(const struct strlist *names, const char **values)
{
    AUTO(strset) struct strset distinct = {0};
    AUTO_FREE const char **firsts = xcalloc(names->count, sizeof *firsts);
    AUTO_FREE bool *shared = xcalloc(names->count, sizeof *shared);

    for (size_t i = 0; i < names->count; i++) {
        const size_t number = strset_add(&distinct, names->items[i]);

        firsts[number] = firsts[number] ? firsts[number] : values[i];
        shared[number] |= !text_equal(firsts[number], values[i]);
    }
    for (size_t i = 0; i < names->count; i++)
        if (shared[strset_add(&distinct, names->items[i])])
            values[i] = NULL;
}

/* With `lone`, each variant has one benchmark, and those are rivals whatever they are called. */
static void take_out(const struct run *run, const char *key, bool lone, struct strlist *names)
{
    AUTO_FREE const char **values = xcalloc(names->count, sizeof *values);
    struct strlist taken = {0};

    for (size_t i = 0; i < names->count; i++)
        values[i] = value_of(run->benchmarks[i], key);
    drop_shared_names(names, values);
    for (size_t i = 0; i < names->count; i++) {
        char *name = values[i] && lone ? xasprintf("{%s}", key) : NULL;

        for (size_t j = 0; values[i] && !name && j < names->count; j++)
            if (values[j] && !text_equal(values[i], values[j]))
                name = common_name(names->items[i], values[i], names->items[j], values[j], key);
        strlist_add_owned(&taken, name ? name : xstrdup(names->items[i]));
    }
    strlist_clear(names);
    *names = taken;
}

struct strlist templates_of_names(const struct run *run, const char *across)
{
    AUTO_FREE size_t *counts = xcalloc(run->variant_count, sizeof *counts);
    const struct pairs *axes = NULL;
    struct strlist names = {0};
    bool lone = true;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        strlist_add(&names, benchmark->own_name ? benchmark->own_name : "");
        if (!benchmark->own_name || !benchmark->variant)
            continue;
        lone &= !counts[benchmark->variant->position]++;
        axes = &benchmark->variant->parameters;
    }
    /* A benchmark that a revision renamed is missing. */
    for (size_t i = 0; axes && i < axes->count; i++)
        if (!text_equal(axes->items[i].key, AXIS_REVISION))
            take_out(run, axes->items[i].key, lone && text_equal(axes->items[i].key, across),
                     &names);
    return names;
}
