#include "reports/render/flame.h"

#include <math.h>
#include <string.h>

#include "reports/render/prose.h"

enum {
    ROW = 19,
    BASELINE = 13,
    LABEL_WIDTH_MIN = 24,
};

/* Text in the page's ink can be read on all of these. */
#define OPACITY_PLAIN 0.14
#define OPACITY_LEAST 0.16
#define OPACITY_RANGE 0.4

#define LETTER_WIDTH 7.3 /* more than most have */

/* A figure that is cut off would be misread, so a word after the first is whole or left out. */
static void put_label(struct strbuf *out, const char *label, double width)
{
    AUTO_FREE char *kept = xstrdup(label);

    while ((double)strlen(kept) * LETTER_WIDTH > width && strchr(kept, ' '))
        *strrchr(kept, ' ') = '\0';
    markup_text(out, kept);
}

/* Each is a viewport of its own, which cuts off its label. */
static void draw_frame(struct strbuf *out, const struct plot_point *frame, size_t row)
{
    const double growth = frame->level.center, width = frame->level.high - frame->level.low;
    const char *color = growth > 0 ? "bad" : growth < 0 ? "accent" : "dim";

    strbuf_printf(out,
                  "<svg class=\"frame\" x=\"%.2f%%\" y=\"%zu\" width=\"%.2f%%\" height=\"%d\">",
                  100 * frame->level.low, row * ROW, 100 * width, ROW);
    markup_put(out, "<title>", frame->remark, "</title>");
    strbuf_printf(out, "<rect class=\"%s\" width=\"100%%\" height=\"%d\" fill-opacity=\"%.2f\"/>",
                  color, ROW,
                  fabs(growth) > 0 ? OPACITY_LEAST + OPACITY_RANGE * fabs(growth) : OPACITY_PLAIN);
    if (width * CANVAS_WIDTH >= LABEL_WIDTH_MIN) {
        strbuf_printf(out, "<text class=\"small %s\" x=\"4\" y=\"%d\">",
                      frame->marks & MARK_CHANGE    ? "strong"
                      : frame->marks & MARK_FOREIGN ? "slanted"
                                                    : "",
                      BASELINE);
        put_label(out, frame->label, width * CANVAS_WIDTH);
        strbuf_add(out, "</text>");
    }
    strbuf_printf(out, "<rect class=\"edge %s\" width=\"100%%\" height=\"%d\"/></svg>\n",
                  frame->marks & MARK_CHANGE ? "ink thick" : "page", ROW);
}

void flame_draw(struct canvas *canvas, const struct plot *plot)
{
    canvas->height = (int)plot->count * ROW;
    for (size_t row = 0; row < plot->count; row++)
        for (size_t i = 0; i < plot->series[row].count; i++)
            draw_frame(&canvas->texts, &plot->series[row].points[i], row);
}
