#include "reports/render/svg_figure.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/label.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "reports/render/prose.h"
#include "reports/render/terminal.h"

enum {
    ROW = 22,
    BAR = 15,
    KEY_ROW = 16,
    NAME_COLUMNS_MAX = 36,
    FIGURE_ROOM = 150, /* after the longest bar, for its figure */
    LINES_HEIGHT = 320,
    LINES_LEFT = 84,
    LEADER = 26,
    TICKS_MAX = 8,
    DOTS_MAX = 24,
    SHARED_SCALE_MAX = 25, /* times the longest bar of one section may be that of another */
};

#define COLUMN_WIDTH 7.3 /* of the monospaced names */

/* Light, then dark. */
static const char *const colors[][2] = {
    {"#1f63c6", "#6cb0ff"}, {"#d9690d", "#ffa14f"}, {"#148a64", "#4fd1a1"}, {"#a24fc7", "#d49bf0"},
    {"#c4262e", "#ff8079"}, {"#0e8ca0", "#52d0e5"}, {"#8f7d00", "#d9c53f"}, {"#d0458c", "#ff94c8"},
    {"#7a5236", "#c9a182"}, {"#5c6670", "#aab4bf"},
};
static const char *const dashes[] = {"none", "7 3", "2 3", "9 3 2 3"};

/* Without custom properties, which programs other than browsers do not know. */
static void put_theme(struct strbuf *out, bool dark)
{
    static const char *const themes[][4] = {{"#fff", "#1b2129", "#59636e", "#dce1e7"},
                                            {"#0f1318", "#e4e9ef", "#98a3af", "#2c3540"}};
    const char *const *theme = themes[dark];

    strbuf_printf(out,
                  ".fig .page{fill:%s}.fig .halo{stroke:%s}.fig text{fill:%s}.fig .mark{stroke:%s}"
                  ".fig .soft{fill:%s}.fig .mesh{stroke:%s}",
                  theme[0], theme[0], theme[1], theme[1], theme[2], theme[3]);
    for (size_t i = 0; i < ARRAY_LEN(colors); i++)
        strbuf_printf(out, ".fig .f%zu{fill:%s}.fig .s%zu{stroke:%s}", i, colors[i][dark], i,
                      colors[i][dark]);
}

void svg_figure_wrap(struct strbuf *out, const char *shapes, int height, const char *description,
                     bool standalone)
{
    strbuf_printf(out,
                  "<svg%s class=\"fig\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                  "role=\"img\" aria-label=\"",
                  standalone ? " xmlns=\"http://www.w3.org/2000/svg\"" : "", FIGURE_WIDTH, height,
                  FIGURE_WIDTH, height);
    markup_text(out, description);
    strbuf_add(out,
               "\">\n<style>.fig text{font:12px system-ui,'DejaVu Sans',sans-serif}"
               ".fig .mono{font-family:ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace}"
               ".fig .bold{font-weight:600}.fig .large{font-size:17px}"
               ".fig .lead{font-size:14px}.fig .small{font-size:11px}"
               ".fig path,.fig .mark{fill:none}.fig .halo{stroke-width:4;paint-order:stroke}\n");
    put_theme(out, false);
    strbuf_add(out, "\n@media (prefers-color-scheme:dark){");
    put_theme(out, true);
    strbuf_printf(
        out, "}</style>\n<rect class=\"page\" width=\"%d\" height=\"%d\" rx=\"8\"/>\n%s</svg>\n",
        FIGURE_WIDTH, height, shapes);
}

static void open_text(struct strbuf *out, const char *class, double x, double y, const char *anchor,
                      const char *text)
{
    strbuf_printf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", class, x, y,
                  anchor);
    markup_text(out, text);
}

static void close_text(struct strbuf *out, const char *remark)
{
    if (remark) {
        strbuf_add(out, " <tspan class=\"soft\" dx=\"4\">");
        markup_text(out, remark);
        strbuf_add(out, "</tspan>");
    }
    strbuf_add(out, "</text>\n");
}

void svg_figure_text(struct strbuf *out, const char *class, double x, double y, const char *anchor,
                     const char *text)
{
    open_text(out, class, x, y, anchor, text);
    close_text(out, NULL);
}

static char *short_name(const char *name, size_t columns)
{
    AUTO_FREE char *printable = text_printable(name);

    return terminal_shorten(printable, columns, true);
}

static double name_width(const char *name)
{
    AUTO_FREE char *shortened = short_name(name, NAME_COLUMNS_MAX);

    return (double)terminal_width(shortened) * COLUMN_WIDTH;
}

/* An interval may run off the scale, so that it does not flatten the bars. */
static double reach_of(const struct chart_series *series)
{
    double reach = 0;

    for (const struct chart_point *at = series->points; at < series->points + series->count; at++)
        reach = fmax(reach, fmax(at->level.center, fmin(at->level.high, at->level.center * 1.5)));
    return reach;
}

static double bar_length(double value, double reach, double room)
{
    return reach > 0 ? fmin(fmax(value / reach, 0), 1) * room : 0;
}

static void draw_bar(struct strbuf *out, const struct chart_point *bar, const char *unit,
                     double reach, double left, int top)
{
    const double room = FIGURE_WIDTH - FIGURE_MARGIN - FIGURE_ROOM - left, middle = top + ROW / 2.0;
    const double length = bar_length(bar->level.center, reach, room);
    const double low = left + bar_length(bar->level.low, reach, room);
    const double high = left + bar_length(bar->level.high, reach, room);
    AUTO_FREE char *name = short_name(bar->label, NAME_COLUMNS_MAX);
    const bool known = !isnan(bar->level.center);

    svg_figure_text(out, "mono", left - 8, middle + 4, "end", name);
    if (known)
        strbuf_printf(out,
                      "<rect class=\"f%zu\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%d\" "
                      "fill-opacity=\".8\"/>",
                      bar->color % ARRAY_LEN(colors), left, middle - BAR / 2.0, fmax(length, 1),
                      BAR);
    if (isfinite(bar->level.low))
        strbuf_printf(out, "<path class=\"mark\" d=\"M%.1f %.1fv8m0-4H%.1fm0-4v8\"/>", low,
                      middle - 4, high);
    open_text(out, "", fmax(left + length, high) + 8, middle + 4, "start",
              known ? format_value(bar->level.center, unit).text : "");
    close_text(out, bar->remark);
}

static int draw_bars(struct strbuf *out, const struct chart *chart, int top)
{
    double names = 0, longest = 0, shortest = INFINITY;

    for (const struct chart_series *one = chart->series; one < chart->series + chart->count;
         one++) {
        longest = fmax(longest, reach_of(one));
        shortest = fmin(shortest, reach_of(one));
        for (size_t i = 0; i < one->count; i++)
            names = fmax(names, name_width(one->points[i].label));
    }

    const bool shared = longest <= shortest * SHARED_SCALE_MAX;
    for (const struct chart_series *one = chart->series; one < chart->series + chart->count;
         one++) {
        AUTO_FREE char *name = short_name(one->name, 2 * (size_t)NAME_COLUMNS_MAX);

        if (*name) {
            open_text(out, "mono bold", FIGURE_MARGIN, top + 15, "start", name);
            close_text(out, shared ? NULL : "(on its own scale)");
            top += ROW;
        }
        for (size_t i = 0; i < one->count; i++, top += ROW)
            draw_bar(out, &one->points[i], chart->unit, shared ? longest : reach_of(one),
                     FIGURE_MARGIN + names + 20, top);
        top += 6;
    }
    return top;
}

/* A logarithmic axis: values from `low` to `high` lie at `from` to `to`. */
struct ruler {
    double low, high, from, to;
};

static double ruler_place(const struct ruler *ruler, double value)
{
    const double part = (log(value) - log(ruler->low)) / (log(ruler->high) - log(ruler->low));

    return ruler->from + fmin(fmax(part, 0), 1) * (ruler->to - ruler->from);
}

static void ruler_include(struct ruler *ruler, double value)
{
    ruler->low = value > 0 ? fmin(ruler->low, value) : ruler->low;
    ruler->high = fmax(ruler->high, value);
}

static void draw_level(struct strbuf *out, const struct ruler *x, const struct ruler *y,
                       double value, const char *unit)
{
    const struct scale scale = scale_for(value, unit);

    if (!(value >= y->low && value <= y->high))
        return;
    strbuf_printf(out, "<path class=\"mesh\" d=\"M%.1f %.1fH%.1f\"/>", x->from,
                  ruler_place(y, value), x->to);
    svg_figure_text(out, "soft", x->from - 8, ruler_place(y, value) + 4, "end",
                    label_printf("%.4g %s", value / scale.divisor, scale.suffix.text).text);
}

/* Powers of ten, or of two for bytes; in a narrow range, round steps. */
static void draw_levels(struct strbuf *out, const struct ruler *x, const struct ruler *y,
                        const char *unit)
{
    const bool bytes = text_equal(unit, UNIT_BYTE);
    const double base = bytes ? 2 : 10, decades = log10(y->high) - log10(y->low);
    const int first = (int)floor(log(y->low) / log(base));
    const int last = (int)fmin(ceil(log(y->high) / log(base)), DBL_MAX_EXP);

    if (decades < 0.8) {
        const double divisor = scale_for(y->high, unit).divisor;
        const double rough = (y->high - y->low) / divisor / 5, power = pow(10, floor(log10(rough)));
        const double step = divisor * power *
                            (rough < 1.5 * power   ? 1
                             : rough < 3.5 * power ? 2
                                                   : 5);

        for (int i = 0; i < 2 * TICKS_MAX; i++)
            draw_level(out, x, y, (ceil(y->low / step) + i) * step, unit);
        return;
    }
    for (int power = first; power <= last; power += (last - first) / (TICKS_MAX + 2) + 1) {
        draw_level(out, x, y, pow(base, power), unit);
        if (!bytes && decades < 3) {
            draw_level(out, x, y, 2 * pow(base, power), unit);
            draw_level(out, x, y, 5 * pow(base, power), unit);
        }
    }
}

static int by_x(const void *a, const void *b)
{
    const struct chart_point *first = *(const struct chart_point *const *)a;
    const struct chart_point *second = *(const struct chart_point *const *)b;

    return (first->x > second->x) - (first->x < second->x);
}

/* The sizes that were measured, as many as fit. */
static void draw_sizes(struct strbuf *out, const struct chart *chart, const struct ruler *x,
                       const struct ruler *y)
{
    AUTO_FREE const struct chart_point **points = NULL;
    size_t count = 0;
    double taken = 0;

    for (size_t i = 0; i < chart->count; i++)
        for (size_t j = 0; j < chart->series[i].count; j++)
            *ARRAY_PUSH(points, count) = &chart->series[i].points[j];
    if (points)
        qsort(points, count, sizeof *points, by_x);
    for (size_t i = 0; i < count; i++) {
        const double place = ruler_place(x, points[i]->x), half = name_width(points[i]->label) / 2;

        if (i && place - half < taken)
            continue;
        taken = place + half + 12;
        strbuf_printf(out, "<path class=\"mesh\" d=\"M%.1f %.1fV%.1f\"/>", place, y->from + 4,
                      y->to);
        svg_figure_text(out, "soft", place, y->from + 18, "middle", points[i]->label);
    }
    svg_figure_text(out, "mono", (x->from + x->to) / 2, y->from + 36, "middle", chart->x_title);
}

static void draw_line(struct strbuf *out, const struct chart_series *line, size_t index,
                      const struct ruler *x, const struct ruler *y)
{
    const size_t color = index % ARRAY_LEN(colors);
    const struct chart_point *end = line->points + line->count;

    strbuf_printf(out, "<path class=\"s%zu\" stroke-width=\"1.8\" stroke-dasharray=\"%s\" d=\"",
                  color, dashes[index / ARRAY_LEN(colors) % ARRAY_LEN(dashes)]);
    for (const struct chart_point *at = line->points; at < end; at++)
        strbuf_printf(out, "%c%.1f %.1f", at == line->points ? 'M' : 'L', ruler_place(x, at->x),
                      ruler_place(y, at->level.center));
    strbuf_printf(out, "\"/><path class=\"s%zu\" d=\"", color);
    for (const struct chart_point *at = line->points; at < end; at++)
        if (isfinite(at->level.low))
            strbuf_printf(out, "M%.1f %.1fh8m-4 0V%.1fm-4 0h8", ruler_place(x, at->x) - 4,
                          ruler_place(y, at->level.low), ruler_place(y, at->level.high));
    strbuf_add(out, "\"/>");
    for (const struct chart_point *at = line->points; at < end && line->count <= DOTS_MAX; at++)
        strbuf_printf(out, "<circle class=\"f%zu\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\"/>", color,
                      ruler_place(x, at->x), ruler_place(y, at->level.center));
    strbuf_add_char(out, '\n');
}

/* A line's name, at the right edge and as near to the line's end as the others allow. */
struct key {
    size_t index;
    double end_x, end_y, y;
};

static int from_the_top(const void *a, const void *b)
{
    const struct key *first = a, *second = b;

    if (first->end_y != second->end_y)
        return first->end_y < second->end_y ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

static void draw_keys(struct strbuf *out, const struct chart *chart, const struct ruler *x,
                      const struct ruler *y)
{
    AUTO_FREE struct key *keys = xcalloc(chart->count, sizeof *keys);

    for (size_t i = 0; i < chart->count; i++) {
        const struct chart_point *last = &chart->series[i].points[chart->series[i].count - 1];

        keys[i] = (struct key){i, ruler_place(x, last->x), ruler_place(y, last->level.center), 0};
    }
    qsort(keys, chart->count, sizeof *keys, from_the_top);
    for (size_t i = 0; i < chart->count; i++)
        keys[i].y = fmax(keys[i].end_y, i ? keys[i - 1].y + KEY_ROW : 0);
    for (size_t i = chart->count; i-- > 0;)
        keys[i].y = fmin(keys[i].y, i + 1 < chart->count ? keys[i + 1].y - KEY_ROW : y->from);
    for (const struct key *key = keys; key < keys + chart->count; key++) {
        const size_t color = key->index % ARRAY_LEN(colors);
        AUTO_FREE char *name = short_name(chart->series[key->index].name, NAME_COLUMNS_MAX);

        strbuf_printf(out,
                      "<path class=\"s%zu\" opacity=\".45\" stroke-dasharray=\"1 2\" d=\"M%.1f "
                      "%.1fH%.1fL%.1f %.1f\"/>",
                      color, key->end_x + 5, key->end_y, x->to + 5, x->to + LEADER - 4, key->y);
        open_text(out, label_printf("mono f%zu", color).text, x->to + LEADER, key->y + 4, "start",
                  name);
        close_text(out, chart->series[key->index].remark);
    }
}

static int draw_lines(struct strbuf *out, const struct chart *chart, int top)
{
    const int bottom = top + 8 + (int)fmax(LINES_HEIGHT, (double)chart->count * KEY_ROW);
    struct ruler x = {NAN, NAN, LINES_LEFT, 0}, y = {NAN, NAN, bottom, top + 8};
    double keys = 0;

    for (const struct chart_series *one = chart->series; one < chart->series + chart->count;
         one++) {
        keys = fmax(keys, name_width(one->name) + COLUMN_WIDTH + name_width(one->remark));
        for (const struct chart_point *at = one->points; at < one->points + one->count; at++) {
            ruler_include(&x, at->x);
            ruler_include(&y, fmin(at->level.center, at->level.low) / 1.1);
            ruler_include(&y, fmax(at->level.center, at->level.high) * 1.1);
        }
    }
    x.to = FIGURE_WIDTH - FIGURE_MARGIN - LEADER - fmin(keys, FIGURE_WIDTH / 2.0);
    draw_levels(out, &x, &y, chart->unit);
    draw_sizes(out, chart, &x, &y);
    for (size_t i = 0; i < chart->count; i++)
        draw_line(out, &chart->series[i], i, &x, &y);
    draw_keys(out, chart, &x, &y);
    for (size_t i = 0; i < chart->crossings.count; i++) {
        const struct chart_point *at = &chart->crossings.points[i];
        const double across = ruler_place(&x, at->x), down = ruler_place(&y, at->level.center);

        strbuf_printf(out, "<circle class=\"mark\" cx=\"%.1f\" cy=\"%.1f\" r=\"6\"/>", across,
                      down);
        svg_figure_text(out, "halo", across - 6, down - 10, "end",
                        label_printf("≈ %s", at->label).text);
    }
    return bottom + 44;
}

int svg_figure_draw(struct strbuf *out, const struct chart *chart, int top)
{
    return chart->kind == CHART_BARS ? draw_bars(out, chart, top) : draw_lines(out, chart, top);
}
