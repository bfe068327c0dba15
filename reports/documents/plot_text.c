/* Plots as one line of characters. */
#include "reports/documents/plot.h"

#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/units.h"

enum {
    LEVELS = 8,
    OUTLIERS_WIDTH = 2, /* a break, and one bar for all that lies beyond it */
};

struct glyphs {
    const char *levels[LEVELS];
    const char *gap, *change, *estimate, *whisker, *zero, *crossing;
};

static const struct glyphs unicode_glyphs = {
    {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, "⋯", "│", "●", "─", "│", "┼"};
static const struct glyphs ascii_glyphs = {
    {"_", ".", ",", ":", "=", "o", "O", "#"}, "~", "|", "o", "-", "|", "+"};

static const char *level(const struct glyphs *glyphs, double height)
{
    return glyphs->levels[(size_t)fmin(height * LEVELS, LEVELS - 1)];
}

/* What `column` of `columns` shows: the sum of its points, how many they are, and their marks. */
struct slice {
    double sum;
    size_t count;
    unsigned marks;
};

static struct slice slice_at(const struct plot *plot, size_t column, size_t columns)
{
    struct slice slice = {0};

    for (size_t i = column * plot->count / columns; i < (column + 1) * plot->count / columns; i++) {
        slice.marks |= plot->points[i].marks;
        if (!isnan(plot->points[i].value)) {
            slice.sum += plot->points[i].value;
            slice.count++;
        }
    }
    return slice;
}

static size_t columns_within(const struct plot *plot, size_t width, size_t reserved)
{
    size_t room = width > reserved ? width - reserved : 1;

    return plot->count < room ? plot->count : room;
}

static void draw_histogram(struct strbuf *out, const struct plot *plot, size_t width,
                           const struct glyphs *glyphs)
{
    size_t columns = columns_within(plot, width, OUTLIERS_WIDTH * (!!plot->below + !!plot->above));
    double tallest = 1;

    for (size_t i = 0; i < columns; i++)
        tallest = fmax(tallest, slice_at(plot, i, columns).sum);
    if (plot->below)
        strbuf_printf(out, "%s%s", level(glyphs, plot->below / tallest), glyphs->gap);
    for (size_t i = 0; i < columns; i++) {
        double count = slice_at(plot, i, columns).sum;

        strbuf_add(out, count > 0 ? level(glyphs, count / tallest) : " ");
    }
    if (plot->above)
        strbuf_printf(out, "%s%s", glyphs->gap, level(glyphs, plot->above / tallest));
}

static void draw_series(struct strbuf *out, const struct plot *plot, size_t width,
                        const struct glyphs *glyphs)
{
    size_t changes = 0;

    for (size_t i = 0; i < plot->count; i++)
        changes += (plot->points[i].marks & MARK_CHANGE) != 0;

    bool divided = changes <= width / 4;
    size_t columns = columns_within(plot, width, divided ? changes : 0);
    for (size_t i = 0; i < columns; i++) {
        struct slice slice = slice_at(plot, i, columns);

        if (divided && slice.marks & MARK_CHANGE)
            strbuf_add(out, glyphs->change);
        strbuf_add(out,
                   slice.count ? level(glyphs, plot_place(plot, slice.sum / slice.count)) : " ");
    }
}

static void draw_interval(struct strbuf *out, const struct plot *plot, size_t width,
                          const struct glyphs *glyphs)
{
    const struct plot_point *point = &plot->points[0];
    long last = ((long)width - 1) / 2 * 2, zero = last / 2;
    long estimate = lround(plot_place(plot, point->value) * last);
    long from = isnan(point->low) ? estimate : lround(plot_place(plot, point->low) * last);
    long to = isnan(point->high) ? estimate : lround(plot_place(plot, point->high) * last);
    bool crosses = point->low <= 1 && point->high >= 1;

    for (long i = 0; i <= last; i++) {
        if (i == estimate)
            strbuf_add(out, glyphs->estimate);
        else if (i == zero)
            strbuf_add(out, crosses ? glyphs->crossing : glyphs->zero);
        else
            strbuf_add(out, i >= from && i <= to ? glyphs->whisker : " ");
    }
}

char *plot_text(const struct plot *plot, size_t width, bool unicode)
{
    const struct glyphs *glyphs = unicode ? &unicode_glyphs : &ascii_glyphs;
    struct strbuf out = {0};

    if (plot->kind == PLOT_HISTOGRAM)
        draw_histogram(&out, plot, width, glyphs);
    else if (plot->kind == PLOT_INTERVAL)
        draw_interval(&out, plot, width, glyphs);
    else
        draw_series(&out, plot, width, glyphs);
    return strbuf_take(&out);
}

char *plot_caption(const struct plot *plot, const char *caption)
{
    return xasprintf("%s%s%s to %s", caption, *caption ? ", " : "",
                     format_value(plot->range.low, plot->unit).text,
                     format_value(plot->range.high, plot->unit).text);
}
