/* Plots as one line of characters. */
#include "reports/documents/plot.h"

#include <math.h>

#include "core/base/strbuf.h"
#include "core/base/units.h"

enum {
    LEVELS = 8,
    OUTLIERS_WIDTH = 2, /* a break, and one bar for all that lies beyond it */
};

const char *plot_block(int eighths)
{
    static const char *const blocks[LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

    return blocks[eighths];
}

static const char *level(double height)
{
    return plot_block(1 + (int)fmin(height * LEVELS, LEVELS - 1));
}

struct plot_slice plot_slice(const struct plot *plot, size_t column, size_t columns)
{
    const struct plot_series *series = plot->series;
    struct plot_slice slice = {0};
    double known = 0;

    for (size_t i = column * series->count / columns; i < (column + 1) * series->count / columns;
         i++) {
        slice.marks |= series->points[i].marks;
        if (!isnan(series->points[i].level.center)) {
            slice.sum += series->points[i].level.center;
            known++;
        }
    }
    slice.mean = known > 0 ? slice.sum / known : NAN;
    return slice;
}

static size_t columns_within(const struct plot *plot, size_t width, size_t reserved)
{
    size_t room = width > reserved ? width - reserved : 1;

    return plot->series->count < room ? plot->series->count : room;
}

static void draw_histogram(struct strbuf *out, const struct plot *plot, size_t width)
{
    size_t columns = columns_within(plot, width, OUTLIERS_WIDTH * (!!plot->below + !!plot->above));
    double tallest = 1;

    for (size_t i = 0; i < columns; i++)
        tallest = fmax(tallest, plot_slice(plot, i, columns).sum);
    if (plot->below)
        strbuf_printf(out, "%s⋯", level(plot->below / tallest));
    for (size_t i = 0; i < columns; i++) {
        double count = plot_slice(plot, i, columns).sum;

        strbuf_add(out, count > 0 ? level(count / tallest) : " ");
    }
    if (plot->above)
        strbuf_printf(out, "⋯%s", level(plot->above / tallest));
}

static void draw_series(struct strbuf *out, const struct plot *plot, size_t width)
{
    size_t changes = 0;

    for (size_t i = 0; i < plot->series->count; i++)
        changes += (plot->series->points[i].marks & MARK_CHANGE) != 0;

    bool divided = changes <= width / 4;
    size_t columns = columns_within(plot, width, divided ? changes : 0);
    for (size_t i = 0; i < columns; i++) {
        struct plot_slice slice = plot_slice(plot, i, columns);

        if (divided && slice.marks & MARK_CHANGE)
            strbuf_add(out, "│");
        strbuf_add(out, isnan(slice.mean) ? " " : level(plot_place(&plot->range, slice.mean)));
    }
}

static void draw_interval(struct strbuf *out, const struct plot *plot, size_t width)
{
    const struct interval *ratio = &plot->series->points->level;
    long last = ((long)width - 1) / 2 * 2, zero = last / 2;
    long estimate = lround(plot_place(&plot->range, ratio->center) * last);
    long from = isnan(ratio->low) ? estimate : lround(plot_place(&plot->range, ratio->low) * last);
    long to = isnan(ratio->high) ? estimate : lround(plot_place(&plot->range, ratio->high) * last);
    bool crosses = ratio->low <= 1 && ratio->high >= 1;

    for (long i = 0; i <= last; i++) {
        if (i == estimate)
            strbuf_add(out, "●");
        else if (i == zero)
            strbuf_add(out, crosses ? "┼" : "│");
        else
            strbuf_add(out, i >= from && i <= to ? "─" : " ");
    }
}

char *plot_text(const struct plot *plot, size_t width)
{
    struct strbuf out = {0};

    if (plot->kind == PLOT_HISTOGRAM)
        draw_histogram(&out, plot, width);
    else if (plot->kind == PLOT_INTERVAL)
        draw_interval(&out, plot, width);
    else
        draw_series(&out, plot, width);
    return strbuf_take(&out);
}

char *plot_caption(const struct plot *plot, const char *caption)
{
    return xasprintf("%s%s%s to %s", caption, *caption ? ", " : "",
                     format_value(plot->range.low, plot->unit).text,
                     format_value(plot->range.high, plot->unit).text);
}
