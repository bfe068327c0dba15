#include "auditor/rules/rule.h"

#include <assert.h>

#include "core/base/text.h"

static struct finding *add(const struct rule *rule, enum finding_status status,
                           const struct assessment *found, const char *benchmark,
                           struct findings *out)
{
    const char *fix = found->fix.data ? found->fix.data : status >= FINDING_WARN ? rule->fix : NULL;
    struct finding *finding =
        findings_add(out, rule->id, status, strbuf_text(&found->summary), rule->why, fix);

    finding->benchmark = xstrdup(benchmark);
    return finding;
}

static void assessment_clear(struct assessment *assessment)
{
    strbuf_clear(&assessment->summary);
    strbuf_clear(&assessment->fix);
}

void rules_apply(const struct rule *table, const struct facts *facts, const char *benchmark,
                 struct findings *out)
{
    for (const struct rule *rule = table; rule->id; rule++) {
        AUTO(assessment) struct assessment found = {0};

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
    AUTO(assessment) struct assessment found = {0};

    while (table->id && !text_equal(table->id, id))
        table++;
    assert(table->id);
    STRBUF_ADD_ARGUMENTS(&found.summary, format);
    return add(table, status, &found, benchmark, out);
}
