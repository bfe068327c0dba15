#include "reports/documents/machine/rules_view.h"

#include "auditor/rules/registry.h"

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

static json_t *json_from_rule(const struct rule *rule, const char *topic)
{
    json_t *object = json_object();

    json_put_text(object, "id", rule->id);
    json_put_text(object, "topic", topic);
    json_put_text(object, "title", rule->title);
    json_put_text(object, "why", rule->why);
    json_put_text(object, "evidence", rule->reads);
    json_put_text(object, "fix", rule->fix);
    return object;
}

void json_put_rules(json_t *object, const struct rule *only)
{
    json_t *rules = json_array();

    for (const struct rule_topic *topic = rule_topics; topic->title; topic++)
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            if (!only || rule == only)
                json_array_append_new(rules, json_from_rule(rule, topic->title));
    json_put(object, "rules", rules);
}
