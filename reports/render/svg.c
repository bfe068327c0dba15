/*
 * Plots as SVG. Axes and text are placed in percent of the width; the data is drawn in an inner
 * image, SPAN units wide, that stretches with it.
 */
#include "reports/render/svg.h"

#include <math.h>

#include "core/base/label.h"
#include "core/base/units.h"
#include "reports/render/prose.h"

enum {
    SPAN = 1000,
    CHART_HEIGHT = 110,
    TREND_HEIGHT = 170,
    AXIS_HEIGHT = 20,
    MARGIN = 5, /* between the extreme values and the edges */
    TICKS = 4,
    INLINE_HEIGHT = 20,
    INLINE_WIDTH = 96,
    INTERVAL_WIDTH = 200,
    FEW_POINTS = 60,
    LINE_COLORS = 8,
};

struct canvas {
    struct strbuf *out;
    const struct plot *plot;
    int height;
};

/* Round values on an axis: first * step, and so on. */
struct ticks {
    double first, step;
    int count;
};

static struct ticks ticks_within(double low, double high, double smallest_step)
{
    double rough = fmax((high - low) / TICKS, smallest_step);
    double power = pow(10, floor(log10(rough))), digit = rough / power;
    double step = power * (digit < 1.4 ? 1 : digit < 3.2 ? 2 : digit < 7 ? 5 : 10);
    double first = ceil(low / step), count = floor(high / step) - first + 1;

    if (!(high > low) || !isfinite(step) || !(count >= 1 && count <= 2 * TICKS))
        return (struct ticks){.first = 1, .step = low, .count = 1};
    return (struct ticks){first, step, (int)count};
}

static double tick_value(const struct ticks *ticks, int index)
{
    return (ticks->first + index) * ticks->step + 0.0;
}

static struct scale axis_scale(const struct plot *plot)
{
    return scale_for(fmax(fabs(plot->range.low), fabs(plot->range.high)), plot->unit);
}

static struct label tick_label(const struct ticks *ticks, int index, const struct scale *scale)
{
    double value = tick_value(ticks, index) / scale->divisor;
    double decimals = ceil(-log10(ticks->step / scale->divisor) - 1e-9);

    if (ticks->count < 2 || !(decimals <= 6) || fabs(value) >= 1e9)
        return label_printf("%.5g", value);
    return label_printf("%.*f", (int)fmax(decimals, 0), value);
}

static double x_of(const struct canvas *canvas, double index)
{
    return index * SPAN / (double)canvas->plot->count;
}

static double y_of(const struct canvas *canvas, double value)
{
    const double margin = fmin(MARGIN, canvas->height / 10.0);

    return margin + (1 - plot_place(canvas->plot, value)) * (canvas->height - 2 * margin);
}

static void put_horizontal(struct strbuf *out, const char *class, double y)
{
    strbuf_printf(out, "<line class=\"%s\" x2=\"100%%\" y1=\"%.1f\" y2=\"%.1f\"/>", class, y, y);
}

static void put_vertical(struct strbuf *out, const char *class, double place, int from, int to)
{
    strbuf_printf(out, "<line class=\"%s\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>",
                  class, place * 100, place * 100, from, to);
}

static void put_axis_label(const struct canvas *canvas, double place, const char *anchor,
                           const char *text)
{
    strbuf_printf(canvas->out, "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"%s\">", place * 100,
                  canvas->height + AXIS_HEIGHT - 4, anchor);
    markup_text(canvas->out, text);
    strbuf_add(canvas->out, "</text>");
}

static void open_data(const struct canvas *canvas)
{
    strbuf_printf(canvas->out,
                  "<svg height=\"%d\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">",
                  canvas->height, SPAN, canvas->height);
}

static void draw_bars(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    double tallest = 1;

    for (size_t i = 0; i < plot->count; i++)
        tallest = fmax(tallest, plot->points[i].value);
    strbuf_add(canvas->out, "<path class=\"bars\" d=\"");
    for (size_t i = 0; i < plot->count; i++) {
        double height = fmax(plot->points[i].value / tallest * canvas->height, 1.5);

        if (plot->points[i].value > 0)
            strbuf_printf(canvas->out, "M%.1f %dv-%.1fh%.1fV%dz", x_of(canvas, i + 0.06),
                          canvas->height, height, x_of(canvas, 0.88), canvas->height);
    }
    strbuf_add(canvas->out, "\"/>");
}

static void draw_histogram(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    const struct scale scale = axis_scale(plot);
    const struct ticks ticks = ticks_within(plot->range.low, plot->range.high, 0);

    for (int i = 0; i < ticks.count; i++) {
        double place = plot_place(plot, tick_value(&ticks, i));

        put_vertical(canvas->out, "grid", place, 0, canvas->height + 3);
        put_axis_label(canvas, place, "middle", tick_label(&ticks, i, &scale).text);
    }
    open_data(canvas);
    draw_bars(canvas);
    strbuf_add(canvas->out, "</svg>");
    put_horizontal(canvas->out, "axis", canvas->height);
    if (isfinite(plot->reference))
        put_vertical(canvas->out, "median", plot_place(plot, plot->reference), 0, canvas->height);
}

/* Shades each stretch of points that carry the mark. */
static void draw_shade(const struct canvas *canvas, unsigned mark, const char *class)
{
    const struct plot *plot = canvas->plot;

    for (size_t first = 0, end; first < plot->count; first = end + 1) {
        for (end = first; end < plot->count && plot->points[end].marks & mark;)
            end++;
        if (end > first)
            strbuf_printf(canvas->out,
                          "<rect class=\"%s\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"/>", class,
                          x_of(canvas, first), x_of(canvas, end - first), canvas->height);
    }
}

/* A vertical stroke, between two heights, at each point that carries the mark. */
static void draw_strokes(const struct canvas *canvas, unsigned mark, const char *class,
                         double offset, int from, int to)
{
    for (size_t i = 0; i < canvas->plot->count; i++)
        if (canvas->plot->points[i].marks & mark)
            strbuf_printf(canvas->out, "<path class=\"%s\" d=\"M%.1f %dV%d\"/>", class,
                          x_of(canvas, i + offset), from, to);
}

static void draw_band(const struct canvas *canvas)
{
    strbuf_add(canvas->out, "<path class=\"band\" d=\"");
    for (size_t i = 0; i < canvas->plot->count; i++) {
        const struct plot_point *point = &canvas->plot->points[i];

        if (!isnan(point->value))
            strbuf_printf(canvas->out, "M%.1f %.0fH%.1fV%.0fH%.1fz", x_of(canvas, i),
                          y_of(canvas, point->low), x_of(canvas, i + 1), y_of(canvas, point->high),
                          x_of(canvas, i));
    }
    strbuf_add(canvas->out, "\"/>");
}

/* As a line, which a gap breaks; or as dots, which are strokes without length. */
static void draw_values(const struct canvas *canvas, const char *class, bool joined)
{
    const struct plot_point *points = canvas->plot->points;

    strbuf_printf(canvas->out, "<path class=\"%s\" d=\"", class);
    for (size_t i = 0, drawn = 0; i < canvas->plot->count; i++) {
        if (isnan(points[i].value))
            continue;

        bool follows = drawn++ && (canvas->plot->name || !isnan(points[i - 1].value));
        strbuf_printf(canvas->out, "%c%.1f %.1f%s", joined && follows ? 'L' : 'M',
                      x_of(canvas, i + 0.5), y_of(canvas, points[i].value), joined ? "" : "h.01");
    }
    strbuf_add(canvas->out, "\"/>");
}

static void draw_tooltips(const struct canvas *canvas)
{
    for (size_t i = 0; i < canvas->plot->count; i++) {
        const struct plot_point *point = &canvas->plot->points[i];

        if (!point->label)
            continue;
        strbuf_printf(canvas->out,
                      "<rect class=\"target\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"><title>",
                      x_of(canvas, i), x_of(canvas, 1), canvas->height);
        markup_text(canvas->out, point->label);
        if (canvas->plot->name) {
            strbuf_add(canvas->out, ", ");
            markup_text(canvas->out, canvas->plot->name);
        }
        strbuf_add(canvas->out, ": ");
        markup_text(canvas->out, format_value(point->value, canvas->plot->unit).text);
        strbuf_add(canvas->out, "</title></rect>");
    }
}

static void draw_series_axes(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    const struct scale scale = axis_scale(plot);
    const struct ticks values = ticks_within(plot->range.low, plot->range.high, 0);
    const struct ticks numbers = ticks_within(1, (double)plot->total, 1);
    const struct scale counts = scale_for((double)plot->total, UNIT_COUNT);
    const char *first = NULL, *last = NULL;

    for (const struct plot *line = plot; line; line = line->next) {
        first = first ? first : line->points[0].label;
        last = last ? last : line->points[line->count - 1].label;
    }
    for (int i = 0; i < values.count; i++) {
        double y = y_of(canvas, tick_value(&values, i));

        put_horizontal(canvas->out, "grid", y);
        strbuf_printf(canvas->out, "<text x=\"-7\" y=\"%.1f\" text-anchor=\"end\">%s</text>", y + 4,
                      tick_label(&values, i, &scale).text);
    }
    put_horizontal(canvas->out, "axis", canvas->height);
    if (first && last) {
        put_axis_label(canvas, 0, "start", first);
        put_axis_label(canvas, 1, "end", plot->count > 1 ? last : "");
        return;
    }
    for (int i = 0; i < numbers.count; i++)
        put_axis_label(
            canvas, (tick_value(&numbers, i) - 0.5) / (double)plot->total, "middle",
            label_printf("%g%s", tick_value(&numbers, i) / counts.divisor, counts.suffix.text)
                .text);
}

static void draw_line(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    bool merged = plot->total > plot->count;

    draw_shade(canvas, MARK_WARMUP, "warmup");
    draw_shade(canvas, MARK_UNSETTLED, "unsettled");
    if (merged)
        draw_band(canvas);
    if (merged || plot->kind == PLOT_TREND)
        draw_values(canvas, "curve", true);
    if (!merged)
        draw_values(canvas, plot->count <= FEW_POINTS ? "dots large" : "dots", false);
    draw_strokes(canvas, MARK_DISTURBED, "disturbed", 0.5, canvas->height - 3, canvas->height + 4);
    draw_strokes(canvas, MARK_FAILED, "failed", 0.5, 0, canvas->height);
    draw_strokes(canvas, MARK_CHANGE, "change", 0, 0, canvas->height);
    draw_tooltips(canvas);
}

static void draw_series(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    size_t index = 0;

    draw_series_axes(canvas);
    open_data(canvas);
    for (const struct plot *line = plot; line; line = line->next) {
        strbuf_printf(canvas->out, "<g class=\"line%zu\">", index++ % LINE_COLORS);
        draw_line(&(struct canvas){canvas->out, line, canvas->height});
        strbuf_add(canvas->out, "</g>");
    }
    strbuf_add(canvas->out, "</svg>");
    if (isfinite(plot->reference))
        put_horizontal(canvas->out, "median", y_of(canvas, plot->reference));
}

static void put_key(struct strbuf *out, const char *class, const char *shape, const char *words)
{
    strbuf_printf(out,
                  "<span><svg width=\"12\" height=\"10\" aria-hidden=\"true\">"
                  "<path class=\"%s\" d=\"%s\"/></svg>",
                  class, shape);
    markup_text(out, words);
    strbuf_add(out, "</span>");
}

static void put_legend(struct strbuf *out, const struct plot *plot)
{
    static const char box[] = "M0 0h12v10H0z", stroke[] = "M8 0v10";
    static const struct {
        unsigned mark;
        const char *class, *shape, *words;
    } keys[] = {
        {MARK_WARMUP, "warmup", box, "warmup"},
        {MARK_UNSETTLED, "unsettled", box, "not yet settled"},
        {MARK_DISTURBED, "disturbed", "M8 2v7", "disturbed"},
        {MARK_FAILED, "failed", stroke, "failed"},
        {MARK_CHANGE, "change", stroke, "change"},
    };
    unsigned marks = 0;
    size_t index = 0;

    for (const struct plot *line = plot; line; line = line->next, index++) {
        for (size_t i = 0; i < line->count; i++)
            marks |= line->points[i].marks;
        if (line->name)
            put_key(out, label_printf("bars line%zu", index % LINE_COLORS).text, "M0 3h12v4H0z",
                    line->name);
    }
    if (plot->kind == PLOT_HISTOGRAM && isfinite(plot->reference))
        put_key(out, "median", stroke,
                label_printf("median %s", format_value(plot->reference, plot->unit).text).text);
    if (plot->kind != PLOT_HISTOGRAM && plot->total > plot->count)
        put_key(out, "band", box, "min to max");
    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        if (marks & keys[i].mark)
            put_key(out, keys[i].class, keys[i].shape, keys[i].words);
    if (plot->below + plot->above)
        strbuf_printf(out, "<span>%zu off the scale</span>", plot->below + plot->above);
}

void svg_chart(struct strbuf *out, const struct plot *plot, const char *caption)
{
    const struct canvas canvas = {out, plot,
                                  plot->kind == PLOT_TREND ? TREND_HEIGHT : CHART_HEIGHT};
    const struct scale scale = axis_scale(plot);
    AUTO_FREE char *description = plot_caption(plot, caption);

    strbuf_add(out, "\n<figure><figcaption><b>");
    markup_text(out, caption);
    markup_text(out, *scale.suffix.text ? label_printf(" (%s)", scale.suffix.text).text : "");
    strbuf_add(out, "</b>");
    put_legend(out, plot);
    strbuf_printf(out,
                  "</figcaption><div class=\"chart%s\">"
                  "<svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"",
                  plot->kind == PLOT_HISTOGRAM ? "" : " scaled", canvas.height + AXIS_HEIGHT);
    markup_text(out, description);
    strbuf_add(out, "\">");
    if (plot->kind == PLOT_HISTOGRAM)
        draw_histogram(&canvas);
    else
        draw_series(&canvas);
    strbuf_add(out, "</svg></div></figure>");
}

static void draw_interval(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    const struct plot_point *point = &plot->points[0];
    const int middle = canvas->height / 2;
    double left = plot_place(plot, 1 - plot->reference) * 100;

    strbuf_printf(canvas->out,
                  "<rect class=\"threshold\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"%d\"/>", left,
                  plot_place(plot, 1 + plot->reference) * 100 - left, canvas->height);
    put_horizontal(canvas->out, "grid", middle);
    put_vertical(canvas->out, "axis", 0.5, 0, canvas->height);
    if (!isnan(point->low) && !isnan(point->high))
        strbuf_printf(canvas->out,
                      "<line class=\"whisker\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/>",
                      plot_place(plot, point->low) * 100, plot_place(plot, point->high) * 100,
                      middle, middle);
    strbuf_printf(canvas->out, "<circle class=\"estimate\" cx=\"%.2f%%\" cy=\"%d\" r=\"4\"/>",
                  plot_place(plot, point->value) * 100, middle);
}

void svg_interval_axis(struct strbuf *out, const struct plot *plot)
{
    const struct canvas canvas = {out, plot, 0};

    strbuf_printf(out, "<svg width=\"%d\" height=\"%d\" aria-hidden=\"true\">", INTERVAL_WIDTH,
                  AXIS_HEIGHT + 3);
    put_axis_label(&canvas, 0, "start", format_change(plot->range.low).text);
    put_axis_label(&canvas, 0.5, "middle", "no change");
    put_axis_label(&canvas, 1, "end", format_change(plot->range.high).text);
    strbuf_add(out, "</svg>");
}

void svg_inline(struct strbuf *out, const struct plot *plot)
{
    const struct canvas canvas = {out, plot, INLINE_HEIGHT};
    bool interval = plot->kind == PLOT_INTERVAL;

    strbuf_printf(out, "<svg width=\"%d\" height=\"%d\" aria-hidden=\"true\">",
                  interval ? INTERVAL_WIDTH : INLINE_WIDTH, INLINE_HEIGHT);
    if (interval) {
        draw_interval(&canvas);
    } else {
        open_data(&canvas);
        if (plot->kind == PLOT_HISTOGRAM)
            draw_bars(&canvas);
        else
            draw_values(&canvas, "curve", true);
        strbuf_add(out, "</svg>");
    }
    strbuf_add(out, "</svg>");
}
