#include "auditor/rules/rule.h"

#include <assert.h>
#include <string.h>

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

enum finding_status judge_say(struct ruling *out, enum finding_status status, const char *format,
                              ...)
{
    STRBUF_ADD_ARGUMENTS(&out->summary, format);
    return status;
}

enum finding_status judge_unknown(struct ruling *out, const struct facts *facts,
                                  enum fact_id missing)
{
    const struct fact *fact = facts_get(facts, missing);

    return judge_say(out, FINDING_UNKNOWN, "%s",
                     !fact          ? "not observed"
                     : fact->reason ? fact->reason
                                    : "not shown for these CPUs");
}

enum finding_status judge_skip(struct ruling *out)
{
    out->silent = true;
    return FINDING_PASS;
}

void judge_fix(struct ruling *out, const char *format, ...)
{
    STRBUF_ADD_ARGUMENTS(&out->fix, format);
}

static struct finding *add(const struct rule *rule, enum finding_status status,
                           const struct ruling *found, const char *benchmark, struct findings *out)
{
    const char *fix = found->fix.data ? found->fix.data : status >= FINDING_WARN ? rule->fix : NULL;
    struct finding *finding =
        findings_add(out, rule->id, status, strbuf_text(&found->summary), rule->why, fix);

    finding->benchmark = xstrdup(benchmark);
    return finding;
}

static void ruling_clear(struct ruling *ruling)
{
    strbuf_clear(&ruling->summary);
    strbuf_clear(&ruling->fix);
}

void rules_apply(const struct rule *table, const struct facts *facts, const char *benchmark,
                 struct findings *out)
{
    for (const struct rule *rule = table; rule->id; rule++) {
        AUTO(ruling) struct ruling found = {0};

        if (!rule->judge)
            continue;
        const enum fact_id needed = rule->needs ? (enum fact_id)(rule->needs - fact_catalogue) : 0;
        const enum finding_status status = rule->needs && !facts_text(facts, needed)
                                               ? judge_unknown(&found, facts, needed)
                                               : rule->judge(facts, &found);
        if (!found.silent)
            add(rule, status, &found, benchmark, out);
    }
}

struct finding *rule_report(const char *id, enum finding_status status, const char *benchmark,
                            struct findings *out, const char *format, ...)
{
    AUTO(ruling) struct ruling found = {0};
    const struct rule *rule = rule_find(id);

    assert(rule);
    STRBUF_ADD_ARGUMENTS(&found.summary, format);
    return add(rule, status, &found, benchmark, out);
}
