#include "auditor/rules/rule.h"
#include "cli/output.h"
#include "reports/documents/machine/rules_view.h"

struct explain_options {
    bool all;
    bool markdown;
};

#define FIELD(name) .offset = offsetof(struct explain_options, name)

static const struct option_row rows[] = {
    {.name = "all",
     .letter = 'a',
     .help = "explain every rule",
     .parse = option_switch,
     FIELD(all)},
    {.name = "markdown", .help = "print Markdown", .parse = option_switch, FIELD(markdown)},
    {0},
};

static int explain_main(const struct invocation *call, const void *data, struct error *err)
{
    const struct explain_options *options = data;
    const struct strlist *words = &call->operands.words;
    const struct rule *rule = NULL;
    SCOPED(document) markdown = options->markdown ? document_new() : NULL;
    struct document *document = markdown ? markdown : call->document;
    int rc = words->count ? rule_lookup(words->items[0], &rule, err) : 0;

    if (rc < 0)
        return rc;
    json_put_rules(call->reply, rule);
    if (rule)
        rule_view(document, rule);
    else if (options->all)
        rules_view_reference(document);
    else
        rules_view_list(document);
    if (markdown && !call->json)
        output_markdown(markdown);
    return EXIT_DONE;
}

const struct verb verb_explain = {
    .name = "explain",
    .summary = "say why a rule matters, and how to fix it",
    .usages = {"[OPTION]... [RULE]"},
    .description =
        "Says why a rule matters and when it is flagged, what it reads, and how to fix it. A "
        "rule's id stands in brackets after each finding. Without RULE, lists the rules.",
    .examples = {{"benchvet explain cpu.turbo", "why turbo disturbs a benchmark"},
                 {"benchvet explain", "list every rule"}},
    .groups = {{"Output", rows, 0}},
    .options_size = sizeof(struct explain_options),
    .prints_json = true,
    .operands_max = 1,
    .main = explain_main,
};
