#include "auditor/rules/rule.h"

#include <assert.h>

#include "core/base/text.h"

static struct finding *add(const struct rule *rule, enum finding_status status,
                           const struct judgement *found, const char *benchmark,
                           struct findings *out)
{
    const char *fix = found->fix.data ? found->fix.data : status >= FINDING_WARN ? rule->fix : NULL;
    struct finding *finding =
        findings_add(out, rule->id, status, strbuf_text(&found->summary), rule->why, fix);

    finding->benchmark = xstrdup(benchmark);
    return finding;
}

static void judgement_clear(struct judgement *judgement)
{
    strbuf_clear(&judgement->summary);
    strbuf_clear(&judgement->fix);
}

void rules_apply(const struct rule *table, const struct facts *facts, const char *benchmark,
                 struct findings *out)
{
    for (const struct rule *rule = table; rule->id; rule++) {
        AUTO(judgement) struct judgement found = {0};

        if (!rule->judge)
            continue;
        enum finding_status status = rule->judge(facts, &found);
        if (!found.silent)
            add(rule, status, &found, benchmark, out);
    }
}

struct finding *rule_report(const struct rule *table, const char *id, enum finding_status status,
                            const char *benchmark, struct findings *out, const char *format, ...)
{
    AUTO(judgement) struct judgement found = {0};

    while (table->id && !text_equal(table->id, id))
        table++;
    assert(table->id);
    STRBUF_ADD_ARGUMENTS(&found.summary, format);
    return add(table, status, &found, benchmark, out);
}
