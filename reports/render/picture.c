/* A document as one SVG picture: its chart, and the text around it. */
#include "reports/render/render.h"

#include <string.h>

#include "core/base/text.h"
#include "reports/render/prose.h"
#include "reports/render/svg_figure.h"
#include "reports/render/terminal.h"

/* SVG does not wrap text. `columns` of the widest usual font fit the picture. */
struct setting {
    const char *class;
    int line_height;
    size_t columns;
};

static const struct setting title = {"large bold", 24, 68}, lead = {"lead", 20, 98},
                            plain = {"soft", 18, 114}, small = {"soft small", 15, 124};

static char *text_of(const struct block *block)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < block->span_count; i++) {
        if (block->spans[i].tone == TONE_NAME)
            strbuf_add(&text, block->spans[i].text);
        else
            prose_split(&text, block->spans[i].text, strbuf_add, strbuf_add);
    }
    return text_printable(strbuf_text(&text));
}

static int put_wrapped(struct strbuf *out, const char *text, const struct setting *setting, int top)
{
    while (*text) {
        const size_t length = terminal_break(text, setting->columns, true);
        AUTO_FREE char *line = xstrndup(text, length);

        top += setting->line_height;
        svg_figure_text(out, setting->class, FIGURE_MARGIN, top - 5, "start", line);
        text += length + strspn(text + length, " ");
    }
    return top;
}

void render_picture(const struct document *document, struct strbuf *out)
{
    AUTO(strbuf) struct strbuf shapes = {0}, description = {0};
    int top = FIGURE_MARGIN - 4;

    for (const struct block *at = document->blocks; at < document->blocks + document->count; at++) {
        AUTO_FREE char *text = text_of(at);

        if (at->kind == BLOCK_CHART)
            top = svg_figure_draw(&shapes, at->chart,
                                  put_wrapped(&shapes, text, &plain, top + 4) + 8) +
                  4;
        else if (at->kind == BLOCK_TITLE)
            top = put_wrapped(&shapes, text, &title, top) + 2;
        else
            top = put_wrapped(&shapes, text, at->kind == BLOCK_VERDICT ? &lead : &small, top);
        if (at->kind == BLOCK_VERDICT || at->kind == BLOCK_CHART) {
            strbuf_separate(&description, ". ");
            strbuf_add(&description, text);
        }
    }
    svg_figure_wrap(out, strbuf_text(&shapes), top + FIGURE_MARGIN - 6, strbuf_text(&description),
                    true);
}
