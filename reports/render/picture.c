/* A document as one SVG picture: its plot, and the text around it. */
#include "reports/render/render.h"

#include <string.h>

#include "core/base/text.h"
#include "reports/render/prose.h"
#include "reports/render/style.h"
#include "reports/render/svg.h"

enum {
    LABELS_WIDTH = 60 /* beside a plot that stretches */
};

/* SVG does not wrap text. `columns` of the widest usual font fit the picture. */
struct setting {
    const char *class;
    int line_height;
    size_t columns;
};

static const struct setting title = {"large strong", 26, 68}, lead = {"lead", 20, 98},
                            plain = {"dim", 18, 114}, small = {"dim small", 15, 124};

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

static void put_wrapped(struct canvas *page, const char *text, const struct setting *setting)
{
    while (*text) {
        const size_t length = terminal_break(text, setting->columns, true);
        AUTO_FREE char *line = xstrndup(text, length);

        page->height += setting->line_height;
        canvas_text(page, setting->class, CANVAS_MARGIN, page->height - 5, line, NULL);
        text += length + strspn(text + length, " ");
    }
}

static void put_plot(struct canvas *page, const struct plot *plot, const char *caption)
{
    const int inset = svg_stretches(plot)        ? LABELS_WIDTH
                      : plot->kind == PLOT_FLAME ? CANVAS_MARGIN
                                                 : 0;
    AUTO(canvas) struct canvas canvas = {0};

    page->height += 4;
    put_wrapped(page, caption, &plain);
    svg_draw(&canvas, plot);
    strbuf_printf(&page->texts, "<svg x=\"%d\" y=\"%d\" width=\"%d\">", inset, page->height + 8,
                  CANVAS_WIDTH - 2 * inset);
    canvas_put(&canvas, "100%", caption, &page->texts);
    strbuf_add(&page->texts, "</svg>\n");
    page->height += canvas.height + 12;
}

void render_picture(const struct document *document, struct strbuf *out)
{
    AUTO(canvas) struct canvas page = {.height = CANVAS_MARGIN - 4};
    AUTO(strbuf) struct strbuf description = {0};

    for (const struct block *at = document->blocks; at < document->blocks + document->count; at++) {
        AUTO_FREE char *text = text_of(at);

        if (at->plot)
            put_plot(&page, at->plot, text);
        else
            put_wrapped(&page, text,
                        at->kind == BLOCK_TITLE     ? &title
                        : at->kind == BLOCK_VERDICT ? &lead
                                                    : &small);
        if (at->kind == BLOCK_VERDICT || at->plot) {
            strbuf_separate(&description, ". ");
            markup_text(&description, text);
        }
    }
    page.height += CANVAS_MARGIN - 6;
    strbuf_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"ink\" width=\"%d\" height=\"%d\" "
        "viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n<style>",
        CANVAS_WIDTH, page.height, CANVAS_WIDTH, page.height, strbuf_text(&description));
    style_drawing(out);
    strbuf_printf(
        out,
        "</style>\n<rect class=\"page\" width=\"100%%\" height=\"100%%\" rx=\"8\"/>\n%s</svg>\n",
        strbuf_text(&page.texts));
}
