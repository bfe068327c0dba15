#include "auditor/experiment/plan/command_words.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

#define BLANKS " \t\r\n"

/* Keywords, and the built-ins that have no program of the same name. */
static const char *const shell_words[] = {
    "!",      ".",    ":",      "[[",     "{",     "alias", "case",  "cd",       "command", "eval",
    "exec",   "exit", "export", "for",    "hash",  "if",    "read",  "readonly", "set",     "shift",
    "source", "trap", "type",   "ulimit", "umask", "unset", "until", "wait",     "while",
};

struct word {
    struct strbuf text;
    bool special;
};

/* Whether a shell would do something about the unquoted character `at`, in the word at `start`. */
static bool is_syntax(const char *start, const char *at)
{
    if (*at == '~')
        return at == start || (shell_assigned_length(start) && strchr("=:", at[-1]));
    return *at == '#' ? at == start : strchr("|&;<>()$`*?[", *at) != NULL;
}

/* Returns what follows the word, or NULL if a quote stays open. */
static const char *read_word(const char *start, struct word *word)
{
    for (struct shell_cursor cursor = {.at = start};; cursor.at++) {
        const enum shell_quoting quoting = shell_seek(&cursor);

        if (!*cursor.at || (quoting == SHELL_BARE && strchr(BLANKS, *cursor.at)))
            return cursor.quote ? NULL : cursor.at;
        word->special |= (quoting == SHELL_BARE && is_syntax(start, cursor.at)) ||
                         (quoting == SHELL_DOUBLE_QUOTED && strchr("$`", *cursor.at));
        strbuf_add_char(&word->text, *cursor.at);
    }
}

/* Notes in `new_line` whether a line ended there; a line continued by a backslash does not. */
static const char *skip_blanks(const char *at, bool *new_line)
{
    for (;; at++) {
        if (text_starts(at, "\\\n"))
            at++;
        else if (!*at || !strchr(BLANKS, *at))
            return at;
        else if (*at == '\n')
            *new_line = true;
    }
}

int command_words_split(const char *text, struct command_words *out, struct error *err)
{
    AUTO(command_words) struct command_words words = {0};
    bool new_line = false;

    for (const char *at = text; *(at = skip_blanks(at, &new_line)); new_line = false) {
        const size_t index = words.all.count;
        const bool leading = words.assignments == index;
        struct word word = {.special = new_line && index};

        words.assignments += leading && shell_assigned_length(at);
        at = read_word(at, &word);
        strlist_add(&words.all, strbuf_text(&word.text));
        strbuf_clear(&word.text);
        if (leading && text_index(words.all.items[index], shell_words, ARRAY_LEN(shell_words)) >= 0)
            word.special = true;
        words.plain += words.plain == index && !word.special;
        /* After shell syntax, a lone quote may be in a comment or a here-document. */
        if (!at && !command_words_need_shell(&words))
            return error_set(err, EINVAL, "a quote is never closed in `%s`", text);
        if (!at)
            break;
    }
    *out = words;
    words = (struct command_words){0};
    return 0;
}

bool command_words_need_shell(const struct command_words *words)
{
    return words->plain < words->all.count ||
           (words->assignments && words->assignments == words->all.count);
}

void command_words_clear(struct command_words *words)
{
    strlist_clear(&words->all);
    *words = (struct command_words){0};
}
