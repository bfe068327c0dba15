#include "packaging/generator/completion.h"
#include "packaging/generator/hint.h"
#include "packaging/generator/tables.h"

static const char *const kinds[HINT_KIND_COUNT] = {
    [HINT_NOTHING] = "nothing", [HINT_WORDS] = "words",     [HINT_FILE] = "file",
    [HINT_FOLDER] = "folder",   [HINT_COMMAND] = "command", [HINT_RUN] = "run",
};

static void add_answer(struct strbuf *out, const struct hint *hint)
{
    strbuf_printf(out, ") echo %s %s ;;\n", kinds[hint->kind], hint->words ? hint->words : "");
}

static void add_verb_name(struct strbuf *out, const struct verb *verb)
{
    strbuf_printf(out, " %s", verb->name);
}

static void add_option_name(struct strbuf *out, const struct verb *verb,
                            const struct option_row *row)
{
    (void)verb;
    strbuf_printf(out, " --%s", row->name);
}

static void add_value(struct strbuf *out, const struct verb *verb, const struct option_row *row)
{
    AUTO(hint) struct hint hint = hint_for_option(row);

    if (!row->value || row->optional)
        return;
    strbuf_printf(out, "    %s:--%s", verb->name, row->name);
    if (row->letter)
        strbuf_printf(out, " | %s:-%c", verb->name, row->letter);
    add_answer(out, &hint);
}

static void add_verb(struct strbuf *out, const struct verb *verb)
{
    AUTO(hint) struct hint operands = hint_for_operands(verb);

    strbuf_printf(out, "    %s:options) echo words", verb->name);
    each_option(out, verb, add_option_name);
    strbuf_printf(out, " ;;\n    %s:operands", verb->name);
    add_answer(out, &operands);
    if (verb->takes_program)
        strbuf_printf(out, "    %s:program) echo command ;;\n", verb->name);
    each_option(out, verb, add_value);
}

void completion_bash(struct strbuf *out)
{
    strbuf_printf(out, "\n_benchvet_runs_sql() {\n    echo '" RUNS_SQL "'\n}\n", RUN_ID_SHORT);
    strbuf_add(out, "\n_benchvet_hint() {\n    case $1:$2 in\n"
                    "    :options) echo words --help --version ;;\n"
                    "    :operands | help:operands) echo words");
    each_verb(out, add_verb_name);
    strbuf_add(out, " ;;\n");
    each_verb(out, add_verb);
    strbuf_add(out, "    esac\n}\n");
}
