#include "auditor/rules/registry.h"

#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

const struct rule_topic rule_topics[] = {
    {.title = "Frequency", .rules = rules_frequency, .machine = true},
    {.title = "Power and heat", .rules = rules_power, .machine = true},
    {.title = "Isolation", .rules = rules_isolation, .machine = true},
    {.title = "Placement", .rules = rules_placement, .machine = true},
    {.title = "Memory", .rules = rules_memory, .machine = true},
    {.title = "Kernel", .rules = rules_kernel, .machine = true},
    {.title = "Surroundings", .rules = rules_surroundings, .machine = true},
    {.title = "Measured noise", .rules = rules_noise},
    {.title = "The program", .rules = rules_program},
    {.title = "The commands' behaviour", .rules = rules_run},
    {.title = "Results of other tools", .rules = rules_input},
    {.title = "The samples", .rules = rules_series},
    {0},
};

const struct rule *rule_find(const char *id)
{
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++)
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            if (text_equal(rule->id, id))
                return rule;
    return NULL;
}

/* A part of an id, such as "turbo", or a mistyped one. */
static const char *likely_meant(const char *typed)
{
    struct suggestion suggestion = {.typed = typed};

    for (const struct rule_topic *topic = rule_topics; topic->title; topic++) {
        for (const struct rule *rule = topic->rules; rule->id; rule++) {
            if (strlen(typed) > 2 && strcasestr(rule->id, typed))
                return rule->id;
            suggestion_offer(&suggestion, rule->id);
        }
    }
    return suggestion.best;
}

int rule_lookup(const char *id, const struct rule **out, struct error *err)
{
    const struct rule *rule = rule_find(id);

    if (rule) {
        *out = rule;
        return 0;
    }

    const char *meant = likely_meant(id);
    if (meant)
        return error_set(err, ENOENT, "there is no rule '%s'; did you mean %s?", id, meant);
    return error_set(err, ENOENT, "there is no rule '%s'; `benchvet explain` lists them", id);
}
