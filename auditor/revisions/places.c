#include "auditor/revisions/places.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/shell.h"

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
