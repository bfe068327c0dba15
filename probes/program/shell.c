#include "probes/program/shell.h"

#include <ctype.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

#define BLANKS " \t"
#define SEPARATORS ";&|()\n"
#define DIGITS "0123456789"

static size_t name_length(const char *text)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS;

    return isdigit((unsigned char)text[0]) ? 0 : strspn(text, letters);
}

size_t shell_assigned_length(const char *word)
{
    const size_t length = name_length(word);

    return word[length] == '=' ? length : 0;
}

enum shell_quoting shell_seek(struct shell_cursor *cursor)
{
    for (; *cursor->at; cursor->at++) {
        const char c = cursor->at[0], next = cursor->at[1];

        if (c == cursor->quote) {
            cursor->quote = '\0';
        } else if (cursor->quote == '\'') {
            return SHELL_LITERAL;
        } else if (!cursor->quote && strchr("'\"", c)) {
            cursor->quote = c;
        } else if (c == '\\' && next && (!cursor->quote || strchr("$`\"\\\n", next))) {
            cursor->at++;
            if (next != '\n')
                return SHELL_LITERAL;
        } else {
            break;
        }
    }
    return cursor->quote ? SHELL_DOUBLE_QUOTED : SHELL_BARE;
}

/* Returns what follows the `close` that matches the character at `text`. */
static const char *skip_brackets(const char *text, char close)
{
    const char open = *text++;

    for (int depth = 1; *text && depth > 0; text++)
        depth += *text == close ? -1 : *text == open;
    return text;
}

static void add_variable(struct strbuf *word, const struct pairs *environment, const char *name,
                         size_t length)
{
    AUTO_FREE char *key = xstrndup(name, length);
    const char *value = pairs_get(environment, key);

    strbuf_add(word, value ? value : SHELL_UNKNOWN);
}

/* `text` is at a "$". */
static const char *read_expansion(const char *text, const struct pairs *environment,
                                  struct strbuf *word)
{
    const bool braced = text[1] == '{';
    const char *name = text + 1 + braced;
    const size_t length = name_length(name);

    if (length > 0 && (!braced || name[length] == '}')) {
        add_variable(word, environment, name, length);
        return name + length + braced;
    }
    strbuf_add(word, SHELL_UNKNOWN);
    if (braced || text[1] == '(')
        return skip_brackets(text + 1, braced ? '}' : ')');
    return text + 1;
}

/* Reads one character or expansion that is not literal. */
static const char *read_piece(const char *text, bool quoted, const struct pairs *environment,
                              struct strbuf *word)
{
    const bool starts_path = word->length == 0 || word->data[word->length - 1] == '=';

    if (*text == '$')
        return read_expansion(text, environment, word);
    if (*text == '`' || (!quoted && strchr("*?", *text))) {
        strbuf_add(word, SHELL_UNKNOWN);
        return *text == '`' ? skip_brackets(text, '`') : text + 1;
    }
    if (!quoted && starts_path && text_starts(text, "~/"))
        add_variable(word, environment, "HOME", strlen("HOME"));
    else
        strbuf_add_char(word, *text);
    return text + 1;
}

static const char *read_word(const char *text, const struct pairs *environment, struct strbuf *word)
{
    for (struct shell_cursor cursor = {.at = text};;) {
        const enum shell_quoting quoting = shell_seek(&cursor);

        if (!*cursor.at || (quoting == SHELL_BARE && strchr(BLANKS SEPARATORS "<>", *cursor.at)))
            return cursor.at;
        if (quoting == SHELL_LITERAL)
            strbuf_add_char(word, *cursor.at++);
        else
            cursor.at = read_piece(cursor.at, quoting == SHELL_DOUBLE_QUOTED, environment, word);
    }
}

/* Returns where the target starts if `text` is at a redirection such as "2>&", else NULL. */
static const char *skip_redirection(const char *text)
{
    text += strspn(text, DIGITS);
    if (*text != '<' && *text != '>')
        return NULL;
    text += strspn(text, "<>");
    text += *text == '&' || *text == '|';
    return text + strspn(text, BLANKS);
}

const char *shell_read_command(const char *text, const struct pairs *environment,
                               struct strlist *words)
{
    while (*(text += strspn(text, BLANKS))) {
        AUTO(strbuf) struct strbuf word = {0};
        const char *target = skip_redirection(text);

        if (strchr(SEPARATORS, *text))
            return text + 1;
        if (*text == '#') {
            text = strchrnul(text, '\n');
        } else if (text_starts(text, "\\\n")) {
            text += 2;
        } else {
            text = read_word(target ? target : text, environment, &word);
            if (!target)
                strlist_add(words, strbuf_text(&word));
        }
    }
    return NULL;
}
