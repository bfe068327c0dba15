#include "core/model/fact_diff.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/base/units.h"

static unsigned impact(const char *key)
{
    const struct fact_spec *spec = fact_spec_find(key);

    return spec ? spec->impact : 0;
}

static void add_change(struct fact_diff *diff, const struct fact *fact, const char *base,
                       const char *candidate, const char *benchmark)
{
    size_t at = diff->count;

    for (size_t i = 0; i < diff->count; i++) {
        struct fact_change *known = &diff->items[i];

        if (text_equal(known->key, fact->key) && text_equal(known->base, base) &&
            text_equal(known->candidate, candidate))
            return;
    }
    while (at && impact(diff->items[at - 1].key) < impact(fact->key))
        at--;
    diff->items = array_grow(diff->items, diff->count, sizeof *diff->items);
    memmove(diff->items + at + 1, diff->items + at, (diff->count++ - at) * sizeof *diff->items);
    diff->items[at] = (struct fact_change){.key = xstrdup(fact->key),
                                           .benchmark = xstrdup(benchmark),
                                           .class = fact->class,
                                           .type = fact->type,
                                           .base = xstrdup(base),
                                           .candidate = xstrdup(candidate)};
}

/* A variable is recorded only when it is set, so where a command was seen, no fact means unset. */
static bool known_unset(const struct facts *facts, const struct fact *other)
{
    return other->value && fact_spec_find(other->key) == &fact_catalogue[FACT_ENV] &&
           !facts_find(facts, other->key) && facts_text(facts, FACT_PROGRAM_COMMAND);
}

void fact_diff_add(struct fact_diff *diff, const struct facts *base, const struct facts *candidate,
                   const char *benchmark)
{
    for (size_t i = 0; i < base->count; i++) {
        const struct fact *old = &base->items[i], *now = facts_find(candidate, old->key);

        if (old->class == CLASS_VOLATILE || !old->value)
            continue;
        if (now && now->value) {
            diff->shared++;
            if (!text_equal(old->value, now->value))
                add_change(diff, old, old->value, now->value, benchmark);
        } else if (known_unset(candidate, old)) {
            add_change(diff, old, old->value, NULL, benchmark);
        }
    }
    for (size_t i = 0; i < candidate->count; i++)
        if (known_unset(base, &candidate->items[i]))
            add_change(diff, &candidate->items[i], NULL, candidate->items[i].value, benchmark);
}

void fact_diff_clear(struct fact_diff *diff)
{
    for (size_t i = 0; i < diff->count; i++) {
        free(diff->items[i].key);
        free(diff->items[i].benchmark);
        free(diff->items[i].base);
        free(diff->items[i].candidate);
    }
    free(diff->items);
    *diff = (struct fact_diff){0};
}

char *fact_label(const char *key)
{
    const struct fact_spec *spec = fact_spec_find(key);

    if (!spec)
        return xstrdup(key);
    const char *member = key + strlen(spec->key);
    return xasprintf("%s%s%s", spec->label, *member ? " " : "", member);
}

enum {
    SHA256_DIGITS = 64
};

char *fact_value_words(const char *key, const char *value)
{
    const struct fact_spec *spec = fact_spec_find(key);

    if (!value || !*value)
        return xstrdup(value ? "none" : "not set");
    if (spec && spec->unit)
        return xasprintf("%s %s%s", value, spec->unit,
                         text_equal(spec->unit, UNIT_BYTE) ? "s" : "");

    bool hash = strspn(value, "0123456789abcdef") == SHA256_DIGITS;
    return hash ? xstrndup(value, DIGEST_SHORT) : xstrdup(value);
}

char *fact_change_describe(const struct fact_change *change)
{
    AUTO_FREE char *label = fact_label(change->key);
    AUTO_FREE char *base = fact_value_words(change->key, change->base);
    AUTO_FREE char *candidate = fact_value_words(change->key, change->candidate);

    return xasprintf("%s: %s → %s", label, base, candidate);
}
