#include "reports/documents/machine/rules_view.h"

#include "auditor/rules/rule.h"

void rules_view_list(struct document *document)
{
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++) {
        document_heading(document, "%s", topic->title);
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            document_field(document, rule->id, TONE_PLAIN, "%s", rule->title);
    }
    document_paragraph(document, TONE_DIM,
                       "`benchvet explain RULE` says why one matters, and how to fix it");
}

static void add_part(struct document *document, const char *name, const char *text)
{
    document_paragraph(document, TONE_STRONG, "%s:", name);
    document_append(document, TONE_PLAIN, " %s", text);
}

void rule_view(struct document *document, const struct rule *rule)
{
    document_subheading(document, "%s: %s", rule->id, rule->title);
    document_section_end(document);
    document_paragraph(document, TONE_PLAIN, "%s", rule->why);
    add_part(document, "evidence", rule->reads);
    add_part(document, "fix", rule->fix);
}

void rules_view_reference(struct document *document)
{
    document_title(document, "Rules");
    document_paragraph(
        document, TONE_PLAIN,
        "Each finding names the rule that made it. `--ignore RULE` leaves a rule out, and "
        "`.benchvet.ini` sets its level. This is the output of `benchvet explain --all`.");
    for (const struct rule_topic *topic = rule_topics; topic->title; topic++) {
        document_heading(document, "%s", topic->title);
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            rule_view(document, rule);
    }
}
