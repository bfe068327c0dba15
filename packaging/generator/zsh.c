#include <stdlib.h>

#include "core/base/text.h"
#include "packaging/generator/completion.h"
#include "packaging/generator/hint.h"
#include "packaging/generator/tables.h"

static const char *const actions[HINT_KIND_COUNT] = {
    [HINT_NOTHING] = " ",          [HINT_FILE] = "_files",        [HINT_FOLDER] = "_files -/",
    [HINT_COMMAND] = "_cmdstring", [HINT_RUN] = "_benchvet_runs",
};

static void add_action(struct strbuf *spec, const struct hint *hint)
{
    if (hint->kind == HINT_WORDS)
        strbuf_printf(spec, "(%s)", hint->words);
    else
        strbuf_add(spec, actions[hint->kind]);
}

static void add_item(struct strbuf *out, const char *item)
{
    AUTO_FREE char *quoted = text_shell_quote(item);

    strbuf_printf(out, "        %s\n", quoted);
}

/* Every option is offered again after its use, as the tables do not say which may be repeated. */
static void add_spec(struct strbuf *out, const char *flag, const struct option_row *row)
{
    AUTO(hint) struct hint hint = hint_for_option(row);
    AUTO(strlist) struct strlist values = {0};
    AUTO(strbuf) struct strbuf spec = {0};
    const char *joint = text_starts(flag, "--") ? "=" : "+";

    strbuf_printf(&spec, "*%s%s[", flag, !row->value ? "" : row->optional ? "=-" : joint);
    add_escaped(&spec, row->help, "[]:\\");
    strbuf_add(&spec, "]");
    strlist_split(&values, row->value ? row->value : "", " ");
    for (size_t i = 0; i < values.count; i++) {
        strbuf_add(&spec, row->optional ? "::" : ":");
        add_escaped(&spec, values.items[i], ":");
        strbuf_add(&spec, ":");
        add_action(&spec, &hint);
    }
    add_item(out, spec.data);
}

static void add_option(struct strbuf *out, const struct verb *verb, const struct option_row *row)
{
    AUTO_FREE char *flag = xasprintf("--%s", row->name);

    (void)verb;
    add_spec(out, flag, row);
    if (row->letter)
        add_spec(out, (const char[]){'-', row->letter, '\0'}, row);
}

static void add_verb(struct strbuf *out, const struct verb *verb)
{
    AUTO(hint) struct hint hint = hint_for_operands(verb);
    AUTO(strbuf) struct strbuf operands = {0};

    strbuf_printf(out, "    %s) takes_program=%d specs=(\n", verb->name, verb->takes_program);
    each_option(out, verb, add_option);
    strbuf_add(&operands, "*:operand:");
    add_action(&operands, &hint);
    if (verb->operands_max)
        add_item(out, operands.data);
    strbuf_add(out, "    ) ;;\n");
}

static void add_summary(struct strbuf *out, const struct verb *verb)
{
    AUTO_FREE char *item = xasprintf("%s:%s", verb->name, verb->summary);

    add_item(out, item);
}

void completion_zsh(struct strbuf *out)
{
    strbuf_printf(out, "\n_benchvet_runs_sql() {\n    echo '" RUNS_SQL "'\n}\n", RUN_ID_SHORT);
    strbuf_add(out, "\n_benchvet_verbs() {\n    local -a verbs=(\n");
    each_verb(out, add_summary);
    strbuf_add(out, "    )\n    _describe verb verbs\n}\n\n_benchvet_specs() {\n    case $1 in\n");
    each_verb(out, add_verb);
    strbuf_add(out, "    esac\n}\n\n_benchvet \"$@\"\n");
}
