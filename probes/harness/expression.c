#include "probes/harness/expression.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    GROUPS_MAX = 32
};

static const char *class_for(char letter)
{
    return letter == 'd'   ? "0-9"
           : letter == 's' ? "[:space:]"
           : letter == 'w' ? "[:alnum:]_"
           : letter == 't' ? "\t"
                           : NULL;
}

/* `text` is at a "[". Gives what follows the "]". */
static const char *copy_brackets(struct strbuf *out, const char *text)
{
    const char *at = text + 1 + (text[1] == '^');
    bool dash = false;

    at += *at == ']';
    strbuf_add_bytes(out, text, (size_t)(at - text));
    while (*at && *at != ']') {
        const char *named = text_starts(at, "[:") ? strstr(at, ":]") : NULL;
        const char *class = *at == '\\' ? class_for(at[1]) : NULL;
        const size_t length = named                             ? (size_t)(named + 2 - at)
                              : class || text_starts(at, "\\-") ? 2
                                                                : 1;

        if (class)
            strbuf_add(out, class);
        else if (text_starts(at, "\\-"))
            dash = true;
        else
            strbuf_add_bytes(out, at, length);
        at += length;
    }
    strbuf_add(out, !*at ? "" : dash ? "-]" : "]");
    return at + (*at != '\0');
}

static const char *copy_escape(struct strbuf *out, const char *text)
{
    if (text[1] == 'd' || text[1] == 'D' || text[1] == 't')
        strbuf_add(out, text[1] == 'd' ? "[0-9]" : text[1] == 'D' ? "[^0-9]" : "\t");
    else
        strbuf_add_bytes(out, text, text[1] ? 2 : 1);
    return text + (text[1] ? 2 : 1);
}

/* Gives where the group's content starts, or NULL for a kind that POSIX has no match for. */
static const char *open_group(const char *text, bool *captures)
{
    const char *name = text_after(text, text_starts(text, "(?P") ? "(?P<" : "(?<");

    *captures = !text_starts(text, "(?:");
    if (name && *name != '=' && *name != '!' && strchr(name, '>'))
        return strchr(name, '>') + 1;
    return !*captures ? text + strlen("(?:") : text[1] == '?' ? NULL : text + 1;
}

static int translate(const char *text, struct strbuf *out, size_t *group, struct error *err)
{
    for (size_t groups = 0; *text;) {
        bool captures;

        if (*text == '[') {
            text = copy_brackets(out, text);
        } else if (*text == '\\') {
            text = copy_escape(out, text);
        } else if (*text == '(') {
            if (!(text = open_group(text, &captures)))
                return error_set(err, EINVAL,
                                 "there is no look-around; match the text around the number, and "
                                 "put the number in a group");
            strbuf_add_char(out, '(');
            groups++;
            *group = *group || !captures ? *group : groups;
        } else if (strchr("*+", *text) && text[1] == '?') {
            return error_set(err, EINVAL,
                             "there is no lazy '%c?'; say what to pass over, as in [^0-9]*", *text);
        } else {
            strbuf_add_char(out, *text++);
        }
    }
    return *group < GROUPS_MAX ? 0
                               : error_set(err, EINVAL, "it has too many groups before the number");
}

int expression_compile(struct expression *expression, const char *text, struct error *err)
{
    AUTO(strbuf) struct strbuf posix = {0};
    const char *caseless = text_after(text, "(?i)");
    char cause[128];

    int rc = translate(caseless ? caseless : text, &posix, &expression->group, err);
    if (rc < 0)
        return rc;
    rc =
        regcomp(&expression->regex, strbuf_text(&posix), REG_EXTENDED | (caseless ? REG_ICASE : 0));
    expression->compiled = rc == 0;
    if (expression->compiled)
        return 0;
    regerror(rc, &expression->regex, cause, sizeof cause);
    return error_set(err, EINVAL, "the regular expression is wrong: %s", cause);
}

bool expression_next(const struct expression *expression, const char *line,
                     struct expression_match *match)
{
    regmatch_t parts[GROUPS_MAX];

    while (line[match->next] &&
           regexec(&expression->regex, line + match->next, expression->group + 1, parts,
                   match->next ? REG_NOTBOL : 0) == 0) {
        const regmatch_t *part = &parts[expression->group];
        const size_t base = match->next;

        match->next += parts[0].rm_eo ? (size_t)parts[0].rm_eo : 1;
        if (part->rm_eo > part->rm_so) {
            match->start = base + (size_t)part->rm_so;
            match->length = (size_t)(part->rm_eo - part->rm_so);
            return true;
        }
    }
    return false;
}

void expression_clear(struct expression *expression)
{
    if (expression->compiled)
        regfree(&expression->regex);
    *expression = (struct expression){0};
}
