#include "packaging/generator/completion.h"
#include "packaging/generator/hint.h"
#include "packaging/generator/tables.h"

static const char *const offers[HINT_KIND_COUNT] = {
    [HINT_NOTHING] = "-f",
    [HINT_FILE] = "-F",
    [HINT_FOLDER] = "-f -a '(__fish_complete_directories)'",
    [HINT_COMMAND] = "-F -a '(__fish_complete_command)'",
    [HINT_RUN] = "-f -k -a '(__benchvet_runs)'",
};

static void add_offer(struct strbuf *out, const struct hint *hint)
{
    if (hint->kind == HINT_WORDS)
        strbuf_printf(out, " -f -a '%s'", hint->words);
    else
        strbuf_printf(out, " %s", offers[hint->kind]);
}

static void end_with_description(struct strbuf *out, const char *text)
{
    strbuf_add(out, " -d '");
    add_escaped(out, text, "'\\");
    strbuf_add(out, "'\n");
}

static void add_option(struct strbuf *out, const struct verb *verb, const struct option_row *row)
{
    AUTO(hint) struct hint hint = hint_for_option(row);

    strbuf_printf(out, "complete -c benchvet -n '__benchvet_verb %s' -l %s", verb->name, row->name);
    if (row->letter)
        strbuf_printf(out, " -s %c", row->letter);
    if (row->value && !row->optional) {
        strbuf_add(out, " -r");
        add_offer(out, &hint);
    }
    end_with_description(out, row->help);
}

static void add_verb(struct strbuf *out, const struct verb *verb)
{
    AUTO(hint) struct hint operands = hint_for_operands(verb);

    strbuf_printf(out, "\ncomplete -c benchvet -n __benchvet_wants_verb -a %s", verb->name);
    end_with_description(out, verb->summary);
    strbuf_printf(out, "complete -c benchvet -n '__benchvet_verb %s%s'", verb->name,
                  verb->takes_program ? "; and not __benchvet_after_dashes" : "");
    add_offer(out, &operands);
    strbuf_add(out, "\n");
    if (verb->takes_program)
        strbuf_printf(out,
                      "complete -c benchvet -n '__benchvet_verb %s; and __benchvet_after_dashes' "
                      "-a '(__benchvet_program)'\n",
                      verb->name);
    each_option(out, verb, add_option);
}

void completion_fish(struct strbuf *out)
{
    strbuf_printf(out, "\nfunction __benchvet_runs_sql\n    echo '" RUNS_SQL "'\nend\n",
                  RUN_ID_SHORT);
    each_verb(out, add_verb);
}
