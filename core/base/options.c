#include "core/base/options.h"

#include <string.h>

#include "core/base/text.h"

/*
 * Not getopt_long: it accepts abbreviations, which the next new option would break, and it knows
 * no option with several values, such as `-P VAR MIN MAX`.
 */
struct parser {
    const struct option_group *groups;
    const struct strlist *arguments;
    size_t next;
    char *options;
    struct error *err;
    option_visitor *visit; /* takes the values instead of `options` */
    void *context;
};

struct match {
    const struct option_row *row;
    size_t offset;
};

static struct match find(const struct option_group *groups, const char *name, char letter)
{
    for (const struct option_group *group = groups; group->rows; group++)
        for (const struct option_row *row = group->rows; row->name; row++)
            if (name ? text_equal(row->name, name) : row->letter == letter)
                return (struct match){row, group->offset + row->offset};
    return (struct match){0};
}

const struct option_row *options_find(const struct option_group *groups, const char *name,
                                      size_t *out_offset)
{
    const struct match match = find(groups, name, 0);

    if (out_offset)
        *out_offset = match.offset;
    return match.row;
}

static int refuse_unknown(const struct parser *parser, const char *name)
{
    struct suggestion suggestion = {.typed = name};

    for (const struct option_group *group = parser->groups; group->rows; group++)
        for (const struct option_row *row = group->rows; row->name; row++)
            suggestion_offer(&suggestion, row->name);
    if (suggestion.best)
        return error_set(parser->err, EINVAL, "there is no option --%s; did you mean --%s?", name,
                         suggestion.best);
    return error_set(parser->err, EINVAL, "there is no option --%s", name);
}

static int take(const struct parser *parser, struct match match, const char *text, bool first)
{
    if (!parser->visit)
        return match.row->parse(match.row, text, parser->options + match.offset, parser->err);
    parser->visit(parser->context, match.row, text, first);
    return 0;
}

/* `attached` is the value that came in the option's own word, if any. */
static int apply(struct parser *parser, struct match match, const char *attached)
{
    const struct option_row *row = match.row;

    if (!row->value && attached)
        return error_set(parser->err, EINVAL, "--%s takes no value", row->name);
    if (!row->value || row->optional)
        return take(parser, match, attached, true);

    for (const char *wanted = row->value; wanted; wanted = strchr(wanted + 1, ' ')) {
        if (!attached && parser->next == parser->arguments->count)
            return error_set(parser->err, EINVAL, "--%s needs %s", row->name, row->value);
        const char *text = attached ? attached : parser->arguments->items[parser->next++];
        int rc = take(parser, match, text, wanted == row->value);

        if (rc < 0)
            return rc;
        attached = NULL;
    }
    return 0;
}

static int parse_long(struct parser *parser, const char *word)
{
    size_t length = strcspn(word, "=");
    AUTO_FREE char *name = xstrndup(word, length);
    struct match match = find(parser->groups, name, 0);

    if (!match.row)
        return refuse_unknown(parser, name);
    return apply(parser, match, word[length] ? word + length + 1 : NULL);
}

static int parse_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        struct match match = find(parser->groups, NULL, *letters);
        const char *rest = letters + 1;

        if (!match.row)
            return error_set(parser->err, EINVAL,
                             "there is no option -%c; a command's own options belong inside its "
                             "quotes, or after --",
                             *letters);
        if (*rest == '=')
            return apply(parser, match, rest + 1);
        if (match.row->value && !match.row->optional)
            return apply(parser, match, *rest ? rest : NULL);
        int rc = apply(parser, match, NULL);
        if (rc < 0)
            return rc;
    }
    return 0;
}

static int parse_all(struct parser parser, struct operands *out)
{
    const struct strlist *arguments = parser.arguments;
    int rc = 0;

    while (rc == 0 && parser.next < arguments->count) {
        const char *word = arguments->items[parser.next++];

        if (text_equal(word, "--"))
            while (parser.next < arguments->count)
                strlist_add(&out->program, arguments->items[parser.next++]);
        else if (text_starts(word, "--"))
            rc = parse_long(&parser, word + 2);
        else if (word[0] == '-' && word[1])
            rc = parse_letters(&parser, word + 1);
        else
            strlist_add(&out->words, word);
    }
    return rc;
}

int options_parse(const struct option_group *groups, const struct strlist *arguments, void *options,
                  struct operands *out, struct error *err)
{
    return parse_all(
        (struct parser){.groups = groups, .arguments = arguments, .options = options, .err = err},
        out);
}

void options_visit(const struct option_group *groups, const struct strlist *arguments,
                   option_visitor *visit, void *context)
{
    AUTO(operands) struct operands operands = {0};

    parse_all(
        (struct parser){
            .groups = groups, .arguments = arguments, .visit = visit, .context = context},
        &operands);
}

void options_release(const struct option_group *groups, void *options)
{
    for (const struct option_group *group = groups; group->rows; group++) {
        for (const struct option_row *row = group->rows; row->name; row++) {
            void *field = (char *)options + group->offset + row->offset;

            if (row->parse == option_list || row->parse == option_words)
                strlist_clear(field);
            else if (row->parse == option_pair)
                pairs_clear(field);
        }
    }
}

void operands_clear(struct operands *operands)
{
    strlist_clear(&operands->words);
    strlist_clear(&operands->program);
}
