#include "auditor/revisions/places.h"

#include <glob.h>
#include <string.h>

#include "auditor/revisions/environment.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

#define WORD_ENDS " \t\n;&|<>()"

static const char *path_at(const struct places *places, const char *at)
{
    return text_starts(at, "{tree}")   ? places->tree
           : text_starts(at, "{here}") ? places->here
                                       : NULL;
}

char *places_fill(const struct places *places, const char *text, bool shell)
{
    struct strbuf filled = {0};

    if (!text)
        return NULL;
    for (struct shell_cursor cursor = {.at = text}; *cursor.at; cursor.at++) {
        if (shell)
            shell_seek(&cursor);
        if (!*cursor.at)
            break;
        const bool is_variable = shell && cursor.at > text && cursor.at[-1] == '$';
        const char *path = is_variable ? NULL : path_at(places, cursor.at);
        if (!path)
            continue;

        /* A quotation that is open is closed around a path that needs its own. */
        AUTO_FREE char *word = shell ? text_shell_quote(path) : xstrdup(path);
        const char quote[] = {text_equal(word, path) ? '\0' : cursor.quote, '\0'};
        strbuf_printf(&filled, "%.*s%s%s%s", (int)(cursor.at - text), text, quote, word, quote);
        text = strchr(cursor.at, '}') + 1;
    }
    strbuf_add(&filled, text);
    return strbuf_take(&filled);
}

static void add_matches(const char *folder, const char *rest, size_t length, struct strlist *out)
{
    AUTO_FREE char *pattern = xasprintf("%s/%.*s", folder, (int)length, rest);
    glob_t matches = {0};

    glob(pattern, GLOB_NOCHECK, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        strlist_add(out, matches.gl_pathv[i]);
    globfree(&matches);
}

void places_named(const char *text, const char *mark, const char *folder, struct strlist *out)
{
    AUTO(strbuf) struct strbuf word = {0};

    for (struct shell_cursor cursor = {.at = text};; cursor.at++) {
        const bool bare = shell_seek(&cursor) == SHELL_BARE;

        if (*cursor.at && !(bare && strchr(WORD_ENDS, *cursor.at))) {
            strbuf_add_char(&word, *cursor.at);
            continue;
        }

        const char *at = strbuf_text(&word);
        AUTO_FREE char *variable = xstrndup(at, shell_assigned_length(at));
        while (!environment_is_search_path(variable) && (at = strstr(at, mark))) {
            at += strlen(mark);
            /* The word may be one path with spaces, or a list or a script with several. */
            add_matches(folder, at, strlen(at), out);
            add_matches(folder, at, strcspn(at, WORD_ENDS "'\",:"), out);
        }
        if (!*cursor.at)
            return;
        strbuf_truncate(&word, 0);
    }
}
