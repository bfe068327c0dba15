#include "reports/render/canvas.h"

#include <float.h>
#include <math.h>

#include "core/base/text.h"
#include "reports/render/prose.h"
#include "reports/render/style.h"

#define PATH_END "\"/>"

enum {
    ROUND_TICKS = 4, /* about so many, and at most twice that */
    ROUND_TICKS_LOGARITHMIC = 6,
    POWERS_MAX = 10,
};

void canvas_clear(struct canvas *canvas)
{
    strbuf_clear(&canvas->shapes);
    strbuf_clear(&canvas->texts);
}

double ruler_at(const struct ruler *ruler, double value)
{
    return ruler->from + plot_place(&ruler->range, value) * (ruler->to - ruler->from);
}

void canvas_path(struct canvas *canvas, const char *class, const char *format, ...)
{
    strbuf_printf(&canvas->shapes, "<path class=\"%s\" d=\"", class);
    STRBUF_ADD_ARGUMENTS(&canvas->shapes, format);
    strbuf_add(&canvas->shapes, PATH_END);
}

void canvas_trace(struct canvas *canvas, const char *format, ...)
{
    strbuf_truncate(&canvas->shapes, canvas->shapes.length - (sizeof PATH_END - 1));
    STRBUF_ADD_ARGUMENTS(&canvas->shapes, format);
    strbuf_add(&canvas->shapes, PATH_END);
}

double canvas_column(const struct plot_series *series, double index)
{
    return index * CANVAS_WIDTH / (double)series->count;
}

void canvas_fill(struct canvas *canvas, const struct plot_series *series, double from, double to,
                 double top, double bottom)
{
    canvas_trace(canvas, "M%.1f %.3gH%.1fV%.3gH%.1fz", canvas_column(series, from), bottom,
                 canvas_column(series, to), top, canvas_column(series, from));
}

void canvas_begin_series(struct canvas *canvas, size_t index)
{
    static const char *const dashes[] = {"none", "7 3", "2 3", "9 3 2 3"};

    strbuf_printf(&canvas->shapes, "<g class=\"c%zu\" stroke-dasharray=\"%s\">",
                  index % STYLE_COLORS, dashes[index / STYLE_COLORS % ARRAY_LEN(dashes)]);
}

void canvas_end_series(struct canvas *canvas)
{
    strbuf_add(&canvas->shapes, "</g>\n");
}

void canvas_values(struct canvas *canvas, const struct plot_series *series, const char *class,
                   bool joined)
{
    const struct plot_point *points = series->points;

    canvas_path(canvas, class, "%s", "");
    for (size_t i = 0, drawn = 0; i < series->count; i++) {
        if (isnan(points[i].level.center))
            continue;

        const bool follows = drawn++ && (series->name || !isnan(points[i - 1].level.center));
        canvas_trace(canvas, "%c%.1f %.1f%s", joined && follows ? 'L' : 'M',
                     points[i].size > 0 ? ruler_at(&canvas->x, points[i].size)
                                        : canvas_column(series, i + 0.5),
                     ruler_at(&canvas->y, points[i].level.center), joined ? "" : "h.01");
    }
}

void canvas_text(struct canvas *canvas, const char *class, double x, double y, const char *text,
                 const char *remark)
{
    strbuf_printf(&canvas->texts, "<text class=\"%s\" x=\"%.2f%%\" y=\"%.1f\">", class,
                  x * 100 / CANVAS_WIDTH, y);
    markup_text(&canvas->texts, text);
    if (remark)
        markup_put(&canvas->texts, " <tspan class=\"dim\" dx=\"4\">", remark, "</tspan>");
    strbuf_add(&canvas->texts, "</text>\n");
}

void canvas_x_tick(struct canvas *canvas, double value, const char *label)
{
    const double x = ruler_at(&canvas->x, value);

    canvas_path(canvas, "stroke grid", "M%.1f %.1fV%.1f", x, canvas->y.from + 4, canvas->y.to);
    canvas_text(canvas, "dim middle", x, canvas->y.from + 18, label, NULL);
}

void canvas_y_tick(struct canvas *canvas, double value, const char *label)
{
    const double y = ruler_at(&canvas->y, value);

    canvas_path(canvas, "stroke grid", "M%.1f %.1fH%.1f", canvas->x.from, y, canvas->x.to);
    canvas_text(canvas, "dim end", canvas->x.from - 10, y + 4, label, NULL);
}

void canvas_round_ticks(struct canvas *canvas, canvas_tick *tick, const struct plot_range *range,
                        double step_min, double divisor, const char *suffix)
{
    const double low = range->low / divisor, high = range->high / divisor;
    const int wanted = range->logarithmic ? ROUND_TICKS_LOGARITHMIC : ROUND_TICKS;
    const double rough = fmax((high - low) / wanted, step_min / divisor);
    const double power = pow(10, floor(log10(rough))), digit = rough / power;
    const double step = power * (digit < 1.4 ? 1 : digit < 3.2 ? 2 : digit < 7 ? 5 : 10);
    const double first = ceil(low / step), count = floor(high / step) - first + 1;
    const double decimals = fmax(ceil(-log10(step) - 1e-9), 0);

    if (!(high > low) || !isfinite(step) || !(count >= 1 && count <= 2 * wanted)) {
        tick(canvas, range->low, label_printf("%.5g%s", low, suffix).text);
        return;
    }
    for (int i = 0; i < (int)count; i++) {
        const double value = (first + i) * step + 0.0;

        tick(canvas, value * divisor,
             decimals > 6 || fabs(value) >= 1e9
                 ? label_printf("%.5g%s", value, suffix).text
                 : label_printf("%.*f%s", (int)decimals, value, suffix).text);
    }
}

static void put_level(struct canvas *canvas, double value, const char *unit)
{
    const struct scale scale = scale_for(value, unit);

    if (value >= canvas->y.range.low && value <= canvas->y.range.high)
        canvas_y_tick(canvas, value,
                      label_printf("%.4g %s", value / scale.divisor, scale.suffix.text).text);
}

/* Powers of ten, or of two for bytes; in a narrow range, round steps. */
void canvas_log_ticks(struct canvas *canvas, const char *unit)
{
    const struct plot_range *range = &canvas->y.range;
    const struct scale scale = scale_for(range->high, unit);
    const bool bytes = unit_quantity(unit) == QUANTITY_SIZE;
    const double base = bytes ? 2 : 10, decades = log10(range->high) - log10(range->low);
    const int first = (int)floor(log(range->low) / log(base));
    const int last = (int)fmin(ceil(log(range->high) / log(base)), DBL_MAX_EXP);

    if (decades < 0.8) {
        canvas_round_ticks(canvas, canvas_y_tick, range, 0, scale.divisor,
                           label_printf(" %s", scale.suffix.text).text);
        return;
    }
    for (int power = first; power <= last; power += (last - first) / POWERS_MAX + 1) {
        put_level(canvas, pow(base, power), unit);
        if (!bytes && decades < 3) {
            put_level(canvas, 2 * pow(base, power), unit);
            put_level(canvas, 5 * pow(base, power), unit);
        }
    }
}

void canvas_put(const struct canvas *canvas, const char *width, const char *description,
                struct strbuf *out)
{
    strbuf_printf(out, "<svg width=\"%s\" height=\"%d\" %s", width, canvas->height,
                  description ? "role=\"img\" aria-label=\"" : "aria-hidden=\"");
    markup_text(out, description ? description : "true");
    strbuf_printf(out,
                  "\"><svg height=\"%d\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">%s"
                  "</svg>%s</svg>",
                  canvas->height, CANVAS_WIDTH, canvas->height, strbuf_text(&canvas->shapes),
                  strbuf_text(&canvas->texts));
}
