#include "auditor/revisions/places.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"

/* `quote` is the one that is open, or 0. */
static void add_quoted(struct strbuf *out, const char *path, char quote)
{
    AUTO_FREE char *word = text_shell_quote(path);

    if (quote && !text_equal(word, path))
        strbuf_printf(out, "%c%s%c", quote, word, quote);
    else
        strbuf_add(out, word);
}

char *places_fill(const struct places *places, const char *text, bool shell)
{
    AUTO(strbuf) struct strbuf out = {0};
    char quote = 0;

    if (!text)
        return NULL;
    for (const char *at = text; *at;) {
        const bool is_variable = shell && at > text && at[-1] == '$';
        const char *path = is_variable                 ? NULL
                           : text_starts(at, "{tree}") ? places->tree
                           : text_starts(at, "{here}") ? places->here
                                                       : NULL;

        if (path) {
            if (shell)
                add_quoted(&out, path, quote);
            else
                strbuf_add(&out, path);
            at = strchr(at, '}') + 1;
            continue;
        }
        if (shell && *at == '\\' && quote != '\'' && at[1])
            strbuf_add_char(&out, *at++);
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        strbuf_add_char(&out, *at++);
    }
    return strbuf_take(&out);
}
