#include "packaging/generator/tables.h"

#include <string.h>

void each_verb(struct strbuf *out, verb_writer *write)
{
    for (const struct verb *const *verb = verbs; *verb; verb++)
        if (!(*verb)->hidden)
            write(out, *verb);
}

void each_option(struct strbuf *out, const struct verb *verb, option_writer *write)
{
    struct option_group groups[VERB_ALL_GROUPS_MAX];

    verb_groups(verb, groups);
    for (const struct option_group *group = groups; group->rows; group++)
        for (const struct option_row *row = group->rows; row->name; row++)
            write(out, verb, row);
}

void add_escaped(struct strbuf *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            strbuf_add_char(out, '\\');
        strbuf_add_char(out, *text);
    }
}
