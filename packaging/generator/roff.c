#include "packaging/generator/roff.h"

#include <ctype.h>
#include <string.h>

#include "core/base/strlist.h"
#include "core/base/text.h"

enum {
    LINE_WIDTH = 78, /* of the source; mandoc objects to more than 80 */
};

/* Formatters would turn these into typographic marks, which a shell does not take. */
static const char *const literals[] = {
    ['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq", ['"'] = "\\(dq",
    ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
};

static void add_character(struct strbuf *out, char c)
{
    const unsigned char code = (unsigned char)c;

    if (code < ARRAY_LEN(literals) && literals[code])
        strbuf_add(out, literals[code]);
    else
        strbuf_add_char(out, c);
}

void roff_literal(struct strbuf *out, const char *text)
{
    for (; *text; text++)
        add_character(out, *text);
}

/* `in_code` says whether a backtick is open, before the word and after it. */
static char *format_word(const char *word, bool *in_code)
{
    struct strbuf out = {0};

    if (*word == '.')
        strbuf_add(&out, "\\&");
    if (!*in_code && text_starts(word, "--")) {
        AUTO_FREE char *flag = xstrndup(word, strspn(word, "-abcdefghijklmnopqrstuvwxyz"));

        roff_usage(&out, flag);
        word += strlen(flag);
    }
    for (; *word; word++) {
        if (*word == '`') {
            *in_code = !*in_code;
            strbuf_add(&out, *in_code ? "\\fB" : "\\fR");
        } else {
            add_character(&out, *word);
        }
    }
    return strbuf_take(&out);
}

static void add_paragraph(struct strbuf *out, const char *text)
{
    AUTO(strlist) struct strlist words = {0};
    bool in_code = false;
    size_t column = 0;

    strlist_split(&words, text, " ");
    for (size_t i = 0; i < words.count; i++) {
        AUTO_FREE char *word = format_word(words.items[i], &in_code);

        if (column && column + 1 + strlen(word) > LINE_WIDTH)
            column = 0;
        if (i > 0)
            strbuf_add(out, column ? " " : "\n");
        strbuf_add(out, word);
        column += 1 + strlen(word);
    }
    strbuf_add(out, "\n");
}

void roff_prose(struct strbuf *out, const char *text)
{
    AUTO(strlist) struct strlist paragraphs = {0};

    strlist_split(&paragraphs, text, "\n");
    for (size_t i = 0; i < paragraphs.count; i++) {
        strbuf_add(out, i ? ".PP\n" : "");
        add_paragraph(out, paragraphs.items[i]);
    }
}

void roff_usage(struct strbuf *out, const char *usage)
{
    static const char marks[] = " []'.|=,";

    while (*usage) {
        AUTO_FREE char *word = xstrndup(usage, strcspn(usage, marks));

        if (!*word) {
            add_character(out, *usage++);
            continue;
        }
        strbuf_add(out, isupper((unsigned char)*word) ? "\\fI" : "\\fB");
        roff_literal(out, word);
        strbuf_add(out, "\\fR");
        usage += strlen(word);
    }
}

void roff_term(struct strbuf *out, const char *term)
{
    strbuf_add(out, ".TP\n.B ");
    roff_literal(out, term);
    strbuf_add(out, "\n");
}
