#include "reports/render/prose.h"

#include <string.h>

#include "core/base/text.h"

void prose_split(struct strbuf *out, const char *text, prose_writer *plain, prose_writer *code)
{
    AUTO_FREE char *printable = text_printable(text);
    char *rest = printable, *close;

    for (char *open = rest; (open = strchr(open, '`')) && (close = strchr(open + 1, '`'));
         open = close + 1) {
        if (close == open + 1)
            continue;
        *open = *close = '\0';
        plain(out, rest);
        code(out, open + 1);
        rest = close + 1;
    }
    plain(out, rest);
}

bool prose_is_command(const char *fix)
{
    return TEXT_ANY(text_starts, fix, "sudo ", "benchvet ", "echo ", "taskset ") &&
           !strchr(fix, '`');
}

char *prose_finding_summary(const struct finding *finding)
{
    const char *name = finding->benchmark,
               *after = name ? text_after(finding->summary, name) : NULL;

    if (!name || (after && *after == ':'))
        return xstrdup(finding->summary);
    return xasprintf("%s: %s", name, finding->summary);
}

size_t prose_group_end(const struct document *document, size_t first)
{
    size_t end = first + 1;

    while (end < document->count && document->blocks[end].kind == document->blocks[first].kind)
        end++;
    return end;
}

void markup_text(struct strbuf *out, const char *text)
{
    AUTO_FREE char *printable = text_printable(text);

    for (const char *at = printable; *at; at++) {
        const char *entity = *at == '<'   ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '&' ? "&amp;"
                             : *at == '"' ? "&quot;"
                                          : NULL;

        if (entity)
            strbuf_add(out, entity);
        else
            strbuf_add_char(out, *at);
    }
}

void markup_put(struct strbuf *out, const char *before, const char *text, const char *after)
{
    strbuf_add(out, before);
    markup_text(out, text);
    strbuf_add(out, after);
}
