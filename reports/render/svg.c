#include "reports/render/svg.h"

#include <math.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "reports/render/flame.h"
#include "reports/render/prose.h"
#include "reports/render/style.h"
#include "reports/render/terminal.h"

#define COLUMN_WIDTH 7.3 /* of the monospaced names */

enum {
    SAMPLES_HEIGHT = 110,
    TREND_HEIGHT = 170,
    SCALING_HEIGHT = 320,
    AXIS_HEIGHT = 20,
    INLINE_HEIGHT = 20,
    PADDING = 4, /* between the extreme values and the edges */
    FEW_POINTS = 60,
    SIZES_DOTTED_MAX = 24,
    ROW = 22,
    BAR = 15,
    KEY_ROW = 16,
    NAME_COLUMNS_MAX = 36,
    FIGURE_ROOM = 150, /* after the longest bar, for its figure */
    SCALING_LEFT = 84,
    LEADER = 26,
    SHARED_SCALE_MAX = 25, /* times the longest bar of one series may be that of another */
};

/* A stretch of points is shaded; a single one gets a stroke, at `place` within its column. */
static const struct mark_look {
    unsigned mark;
    const char *class, *words;
    bool shaded, under_axis;
    double place;
} mark_looks[] = {
    {MARK_WARMUP, "shade dim", "warmup", .shaded = true},
    {MARK_UNSETTLED, "shade warn", "not yet settled", .shaded = true},
    {MARK_DISTURBED, "curve warn", "disturbed", .under_axis = true, .place = 0.5},
    {MARK_FAILED, "curve bad", "failed", .place = 0.5},
    {MARK_CHANGE, "curve dotted bad", "change", .place = 0},
};

struct scale svg_scale(const struct plot *plot)
{
    return scale_for(fmax(fabs(plot->range.low), fabs(plot->range.high)), plot->unit);
}

static void draw_bins(struct canvas *canvas, const struct plot_series *bins, double bottom)
{
    double tallest = 1;

    for (size_t i = 0; i < bins->count; i++)
        tallest = fmax(tallest, bins->points[i].level.center);
    canvas_path(canvas, "bars c0", "%s", "");
    for (size_t i = 0; i < bins->count; i++)
        if (bins->points[i].level.center > 0)
            canvas_fill(canvas, bins, i + 0.06, i + 0.94,
                        bottom - fmax(bins->points[i].level.center / tallest * bottom, 1.5),
                        bottom);
}

static void draw_histogram(struct canvas *canvas, const struct plot *plot)
{
    canvas->x = (struct ruler){plot->range, 0, CANVAS_WIDTH};
    canvas->y.from = SAMPLES_HEIGHT;
    canvas->height = SAMPLES_HEIGHT + AXIS_HEIGHT;
    canvas_round_ticks(canvas, canvas_x_tick, &plot->range, 0, svg_scale(plot).divisor, "");
    draw_bins(canvas, plot->series, SAMPLES_HEIGHT);
    canvas_path(canvas, "stroke dim", "M0 %dH%d", SAMPLES_HEIGHT, CANVAS_WIDTH);
    if (isfinite(plot->reference))
        canvas_path(canvas, "median", "M%.1f 0V%d", ruler_at(&canvas->x, plot->reference),
                    SAMPLES_HEIGHT);
}

static void draw_marks(struct canvas *canvas, const struct plot_series *line, int bottom)
{
    for (const struct mark_look *look = mark_looks; look < mark_looks + ARRAY_LEN(mark_looks);
         look++) {
        canvas_path(canvas, look->class, "%s", "");
        for (size_t i = 0; i < line->count; i++) {
            if (line->points[i].marks & look->mark && look->shaded)
                canvas_fill(canvas, line, i, i + 1, 0, bottom);
            else if (line->points[i].marks & look->mark)
                canvas_trace(canvas, "M%.1f %dV%d", canvas_column(line, i + look->place),
                             look->under_axis ? bottom - 3 : 0, bottom + 4 * look->under_axis);
        }
    }
}

static void draw_tooltip(struct canvas *canvas, const struct plot_series *line, size_t index,
                         const char *unit, int bottom)
{
    const struct plot_point *point = &line->points[index];
    AUTO_FREE char *words = xasprintf(
        "%s%s%s: %s%s", point->label, line->name ? ", " : "", line->name ? line->name : "",
        format_value(point->level.center, unit).text, point->remark ? point->remark : "");

    strbuf_printf(&canvas->shapes,
                  "<rect class=\"target\" x=\"%.1f\" width=\"%.1f\" height=\"%d\">",
                  canvas_column(line, index), canvas_column(line, 1), bottom);
    markup_put(&canvas->shapes, "<title>", words, "</title></rect>");
}

/* A band opens from the point before its first. */
static void draw_intervals(struct canvas *canvas, const struct plot_series *line, bool merged)
{
    const struct ruler *y = &canvas->y;

    canvas_path(canvas, "shade", "%s", "");
    for (size_t i = 0, last = 0; i < line->count; i++) {
        const struct plot_point *at = &line->points[i], *before = &line->points[last];
        const struct interval from = before->marks & MARK_BAND ? before->band : before->level;

        if (at->marks & MARK_BAND && before->merged)
            canvas_trace(canvas, "M%.1f %.1fV%.1fL%.1f %.1fV%.1fz", canvas_column(line, last + 0.5),
                         ruler_at(y, from.low), ruler_at(y, from.high),
                         canvas_column(line, i + 0.5), ruler_at(y, at->band.high),
                         ruler_at(y, at->band.low));
        last = at->merged ? i : last;
    }
    canvas_path(canvas, "stroke", "%s", "");
    for (size_t i = 0; !merged && i < line->count; i++)
        if (line->points[i].marks & MARK_WHISKER)
            canvas_trace(canvas, "M%.1f %.1fV%.1f", canvas_column(line, i + 0.5),
                         ruler_at(y, line->points[i].whisker.low),
                         ruler_at(y, line->points[i].whisker.high));
}

static void draw_line(struct canvas *canvas, const struct plot *plot, size_t index, int bottom)
{
    const struct plot_series *line = &plot->series[index];
    const bool merged = plot->total > line->count;

    draw_marks(canvas, line, bottom);
    canvas_begin_series(canvas, index);
    canvas_path(canvas, "shade", "%s", "");
    for (size_t i = 0; merged && i < line->count; i++)
        if (line->points[i].merged)
            canvas_fill(canvas, line, i, i + 1,
                        round(ruler_at(&canvas->y, line->points[i].level.high)),
                        round(ruler_at(&canvas->y, line->points[i].level.low)));
    if (plot->kind == PLOT_TREND)
        draw_intervals(canvas, line, merged);
    if (merged || plot->kind == PLOT_TREND)
        canvas_values(canvas, line, "curve", true);
    if (!merged)
        canvas_values(canvas, line, line->count <= FEW_POINTS ? "dots few" : "dots", false);
    canvas_end_series(canvas);
    for (size_t i = 0; i < line->count; i++)
        if (line->points[i].label)
            draw_tooltip(canvas, line, i, plot->unit, bottom);
}

static double text_width(const char *text)
{
    return (double)terminal_width(text) * COLUMN_WIDTH;
}

/* As many as fit between `from` and `to`, also on a page of half the width. */
static void draw_tags(struct canvas *canvas, const struct plot *plot, double from, double to)
{
    for (size_t i = 0; i < plot->series->count; i++) {
        for (const struct plot_series *line = plot->series; line < plot->series + plot->count;
             line++) {
            const char *label = line->points[i].marks & MARK_TAGGED ? line->points[i].label : NULL;
            const double x = canvas_column(line, i + 0.5), half = label ? text_width(label) : 0;

            if (label && x - half >= from && x + half <= to) {
                canvas_x_tick(canvas, (i + 0.5) * plot->total / line->count + 0.5, label);
                from = x + half;
            }
        }
    }
}

/* Samples or trends: under them stand the labels of their ends, or else their numbers. */
static void draw_in_order(struct canvas *canvas, const struct plot *plot)
{
    const int bottom = plot->kind == PLOT_TREND ? TREND_HEIGHT : SAMPLES_HEIGHT;
    const struct plot_range numbers = {.low = 0.5, .high = (double)plot->total + 0.5};
    const struct scale counts = scale_for((double)plot->total, UNIT_COUNT);
    const char *first = NULL, *last = NULL;

    canvas->x = (struct ruler){numbers, 0, CANVAS_WIDTH};
    canvas->y = (struct ruler){plot->range, bottom - PADDING, PADDING};
    plot_range_include(&canvas->y.range, plot->room.low);
    plot_range_include(&canvas->y.range, plot->room.high);
    canvas->height = bottom + AXIS_HEIGHT;
    canvas_round_ticks(canvas, canvas_y_tick, &canvas->y.range, 0, svg_scale(plot).divisor, "");
    for (const struct plot_series *line = plot->series; line < plot->series + plot->count; line++) {
        first = first ? first : line->points->label;
        last = last ? last : line->points[line->count - 1].label;
    }
    if (first && last) {
        canvas_text(canvas, "dim", 0, canvas->height - 4, first, NULL);
        canvas_text(canvas, "dim end", CANVAS_WIDTH, canvas->height - 4,
                    plot->total > 1 ? last : "", NULL);
        draw_tags(canvas, plot, 2 * text_width(first), CANVAS_WIDTH - 2 * text_width(last));
    } else {
        canvas_round_ticks(canvas, canvas_x_tick, &numbers, 1, counts.divisor, counts.suffix.text);
    }
    canvas_path(canvas, "stroke dim", "M0 %dH%d", bottom, CANVAS_WIDTH);
    for (size_t i = 0; i < plot->count; i++)
        draw_line(canvas, plot, i, bottom);
    if (isfinite(plot->reference))
        canvas_path(canvas, "median", "M0 %.1fH%d", ruler_at(&canvas->y, plot->reference),
                    CANVAS_WIDTH);
}

static void draw_interval(struct canvas *canvas, const struct plot *plot)
{
    const struct interval *ratio = &plot->series->points->level;
    const struct ruler x = {plot->range, 0, CANVAS_WIDTH};
    const int middle = INLINE_HEIGHT / 2;

    canvas->height = INLINE_HEIGHT;
    canvas_path(canvas, "shade dim", "M%.1f 0v%dH%.1fV0z", ruler_at(&x, 1 - plot->reference),
                INLINE_HEIGHT, ruler_at(&x, 1 + plot->reference));
    canvas_path(canvas, "stroke grid", "M0 %dH%d", middle, CANVAS_WIDTH);
    canvas_path(canvas, "stroke dim", "M%d 0v%d", CANVAS_WIDTH / 2, INLINE_HEIGHT);
    if (!isnan(ratio->low) && !isnan(ratio->high))
        canvas_path(canvas, "whisker", "M%.1f %dH%.1f", ruler_at(&x, ratio->low), middle,
                    ruler_at(&x, ratio->high));
    canvas_path(canvas, "estimate", "M%.1f %dh.1", ruler_at(&x, ratio->center), middle);
}

/* Adds the names of the series, or of all their points, cut to `columns`. Gives their width. */
static double short_names(const struct plot *plot, bool of_points, size_t columns,
                          struct strlist *out)
{
    double widest = 0;

    for (const struct plot_series *one = plot->series; one < plot->series + plot->count; one++)
        for (size_t i = 0; i < (of_points ? one->count : 1); i++)
            strlist_add_owned(out, text_printable(of_points ? one->points[i].label : one->name));
    terminal_shorten(out, columns, true);
    for (size_t i = 0; i < out->count; i++)
        widest = fmax(widest, text_width(out->items[i]));
    return widest;
}

/* An interval may run off the scale, so that it does not flatten the bars. */
static double reach_of(const struct plot_series *series)
{
    double reach = 0;

    for (const struct plot_point *at = series->points; at < series->points + series->count; at++)
        reach = fmax(reach, fmax(at->level.center, fmin(at->level.high, at->level.center * 1.5)));
    return reach;
}

static void draw_bar(struct canvas *canvas, const struct plot_point *bar, const char *name,
                     const char *unit)
{
    const struct ruler *x = &canvas->x;
    const double middle = canvas->height + ROW / 2.0;
    const bool known = !isnan(bar->level.center);
    double end = known ? fmax(ruler_at(x, bar->level.center), x->from + 1) : x->from;

    canvas_text(canvas, "mono end", x->from - 8, middle + 4, name, NULL);
    if (known)
        canvas_path(canvas, label_printf("bar c%zu", bar->color % STYLE_COLORS).text,
                    "M%.1f %.1fv%dH%.1fv-%dz", x->from, middle - BAR / 2.0, BAR, end, BAR);
    if (isfinite(bar->level.low)) {
        canvas_path(canvas, "stroke", "M%.1f %.1fv8m0-4H%.1fm0-4v8", ruler_at(x, bar->level.low),
                    middle - 4, ruler_at(x, bar->level.high));
        end = fmax(end, ruler_at(x, bar->level.high));
    }
    canvas_text(canvas, "", end + 8, middle + 4,
                known ? format_value(bar->level.center, unit).text : "", bar->remark);
    canvas->height += ROW;
}

static void draw_bars(struct canvas *canvas, const struct plot *plot)
{
    AUTO(strlist) struct strlist names = {0}, titles = {0};
    double longest = 0, shortest = INFINITY;

    canvas->x.from = 2 * CANVAS_MARGIN + short_names(plot, true, NAME_COLUMNS_MAX, &names);
    canvas->x.to = CANVAS_WIDTH - CANVAS_MARGIN - FIGURE_ROOM;
    short_names(plot, false, 2 * (size_t)NAME_COLUMNS_MAX, &titles);
    for (size_t i = 0; i < plot->count; i++) {
        longest = fmax(longest, reach_of(&plot->series[i]));
        shortest = fmin(shortest, reach_of(&plot->series[i]));
    }

    const bool shared = longest <= shortest * SHARED_SCALE_MAX;
    for (size_t i = 0, drawn = 0; i < plot->count; i++) {
        const struct plot_series *series = &plot->series[i];
        const double reach = shared ? longest : reach_of(series);

        if (*titles.items[i]) {
            canvas_text(canvas, "mono strong", CANVAS_MARGIN, canvas->height + 15, titles.items[i],
                        shared ? NULL : "(on its own scale)");
            canvas->height += ROW;
        }
        canvas->x.range.high = reach > 0 ? reach : 1;
        for (size_t j = 0; j < series->count; j++)
            draw_bar(canvas, &series->points[j], names.items[drawn++], plot->unit);
        canvas->height += 6;
    }
}

/* A label that needs room along an axis: a size, or a line's name beside its end. */
struct key {
    double place;
    size_t index;
    const struct plot_point *point;
};

static int by_place(const void *a, const void *b)
{
    const struct key *first = a, *second = b;

    if (first->place != second->place)
        return first->place < second->place ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* The sizes that were measured, as many as fit. */
static void draw_sizes(struct canvas *canvas, const struct plot *plot)
{
    AUTO_FREE struct key *keys = NULL;
    size_t count = 0;
    double taken = 0;

    for (size_t i = 0; i < plot->count; i++)
        for (const struct plot_point *at = plot->series[i].points;
             at < plot->series[i].points + plot->series[i].count; at++)
            *ARRAY_PUSH(keys, count) = (struct key){ruler_at(&canvas->x, at->size), i, at};
    if (keys)
        qsort(keys, count, sizeof *keys, by_place);
    for (size_t i = 0; i < count; i++) {
        const double half = text_width(keys[i].point->label) / 2;

        if (i && keys[i].place - half < taken)
            continue;
        taken = keys[i].place + half + 12;
        canvas_x_tick(canvas, keys[i].point->size, keys[i].point->label);
    }
    canvas_text(canvas, "mono middle", (canvas->x.from + canvas->x.to) / 2, canvas->y.from + 36,
                plot->parameter, NULL);
}

/* Each line's name, at the right edge and as near to the line's end as the others allow. */
static void draw_keys(struct canvas *canvas, const struct plot *plot, const struct strlist *names)
{
    AUTO_FREE struct key *keys = xcalloc(plot->count, sizeof *keys);

    for (size_t i = 0; i < plot->count; i++) {
        const struct plot_point *last = &plot->series[i].points[plot->series[i].count - 1];

        keys[i] = (struct key){ruler_at(&canvas->y, last->level.center), i, last};
    }
    qsort(keys, plot->count, sizeof *keys, by_place);
    for (size_t i = 1; i < plot->count; i++)
        keys[i].place = fmax(keys[i].place, keys[i - 1].place + KEY_ROW);
    for (size_t i = plot->count; i-- > 0;) {
        struct key *key = &keys[i];
        const size_t color = key->index % STYLE_COLORS;

        key->place =
            fmin(key->place, i + 1 < plot->count ? key[1].place - KEY_ROW : canvas->y.from);
        canvas_path(canvas, label_printf("leader c%zu", color).text, "M%.1f %.1fH%.1fL%.1f %.1f",
                    ruler_at(&canvas->x, key->point->size) + 5,
                    ruler_at(&canvas->y, key->point->level.center), canvas->x.to + 5,
                    canvas->x.to + LEADER - 4, key->place);
        canvas_text(canvas, label_printf("mono c%zu", color).text, canvas->x.to + LEADER,
                    key->place + 4, names->items[key->index], plot->series[key->index].remark);
    }
}

static void draw_growth(struct canvas *canvas, const struct plot_series *line, size_t index)
{
    canvas_begin_series(canvas, index);
    canvas_values(canvas, line, "curve", true);
    if (line->count <= SIZES_DOTTED_MAX)
        canvas_values(canvas, line, "dots", false);
    for (const struct plot_point *at = line->points; at < line->points + line->count; at++)
        if (isfinite(at->level.low))
            canvas_path(canvas, "stroke", "M%.1f %.1fh8m-4 0V%.1fm-4 0h8",
                        ruler_at(&canvas->x, at->size) - 4, ruler_at(&canvas->y, at->level.low),
                        ruler_at(&canvas->y, at->level.high));
    canvas_end_series(canvas);
}

static void draw_scaling(struct canvas *canvas, const struct plot *plot)
{
    const int bottom = 8 + (int)fmax(SCALING_HEIGHT, (double)plot->count * KEY_ROW);
    AUTO(strlist) struct strlist names = {0};
    const double named = short_names(plot, false, NAME_COLUMNS_MAX, &names) + COLUMN_WIDTH;
    double keys = 0;

    canvas->x = (struct ruler){{NAN, NAN, .logarithmic = true}, SCALING_LEFT, 0};
    canvas->y = (struct ruler){canvas->x.range, bottom, 8};
    canvas->height = bottom + 44;
    for (const struct plot_series *one = plot->series; one < plot->series + plot->count; one++) {
        keys = fmax(keys, named + text_width(one->remark));
        for (const struct plot_point *at = one->points; at < one->points + one->count; at++) {
            plot_range_include(&canvas->x.range, at->size);
            plot_range_include(&canvas->y.range,
                               (at->level.low > 0 ? at->level.low : at->level.center) / 1.1);
            plot_range_include(&canvas->y.range, fmax(at->level.center, at->level.high) * 1.1);
        }
    }
    canvas->x.to = CANVAS_WIDTH - CANVAS_MARGIN - LEADER - fmin(keys, CANVAS_WIDTH / 2.0);
    canvas_log_ticks(canvas, plot->unit);
    draw_sizes(canvas, plot);
    for (size_t i = 0; i < plot->count; i++)
        draw_growth(canvas, &plot->series[i], i);
    draw_keys(canvas, plot, &names);
    for (size_t i = 0; i < plot->crossings.count; i++) {
        const struct plot_point *at = &plot->crossings.points[i];
        const double x = ruler_at(&canvas->x, at->size), y = ruler_at(&canvas->y, at->level.center);

        strbuf_printf(&canvas->shapes, "<circle class=\"stroke\" cx=\"%.1f\" cy=\"%.1f\" r=\"6\"/>",
                      x, y);
        canvas_text(canvas, "halo end", x - 6, y - 10, label_printf("≈ %s", at->label).text, NULL);
    }
}

void svg_draw(struct canvas *canvas, const struct plot *plot)
{
    static void (*const drawers[])(struct canvas *, const struct plot *) = {
        [PLOT_HISTOGRAM] = draw_histogram, [PLOT_SAMPLES] = draw_in_order,
        [PLOT_TREND] = draw_in_order,      [PLOT_INTERVAL] = draw_interval,
        [PLOT_BARS] = draw_bars,           [PLOT_SCALING] = draw_scaling,
        [PLOT_FLAME] = flame_draw,
    };

    drawers[plot->kind](canvas, plot);
}

bool svg_stretches(const struct plot *plot)
{
    return plot->kind != PLOT_BARS && plot->kind != PLOT_SCALING && plot->kind != PLOT_FLAME;
}

static void put_key(struct strbuf *out, const char *class, const char *shape, const char *words)
{
    strbuf_printf(out,
                  "<span><svg width=\"12\" height=\"10\" aria-hidden=\"true\">"
                  "<path class=\"%s\" d=\"%s\"/></svg>",
                  class, shape);
    markup_put(out, "", words, "</span>");
}

void svg_legend(struct strbuf *out, const struct plot *plot)
{
    static const char box[] = "M0 0h12v10H0z", stroke[] = "M8 0v10";
    unsigned marks = 0;

    for (size_t i = 0; i < plot->count; i++) {
        for (size_t j = 0; j < plot->series[i].count; j++)
            marks |= plot->series[i].points[j].marks;
        if (plot->series[i].name)
            put_key(out, label_printf("bars c%zu", i % STYLE_COLORS).text, "M0 3h12v4H0z",
                    plot->series[i].name);
    }
    if (plot->kind == PLOT_HISTOGRAM && isfinite(plot->reference))
        put_key(out, "median", stroke,
                label_printf("median %s", format_value(plot->reference, plot->unit).text).text);
    if (plot->kind != PLOT_HISTOGRAM && plot->total > plot->series->count)
        put_key(out, "shade c0", box, "min to max");
    else if (marks & MARK_WHISKER)
        put_key(out, "stroke c0", stroke, "95% interval");
    if (marks & MARK_BAND)
        put_key(out, "shade c0", box, "95% band, from the first race on");
    for (size_t i = 0; i < ARRAY_LEN(mark_looks); i++)
        if (marks & mark_looks[i].mark)
            put_key(out, mark_looks[i].class, mark_looks[i].shaded ? box : stroke,
                    mark_looks[i].words);
    if (plot->below + plot->above)
        strbuf_printf(out, "<span>%zu off the scale</span>", plot->below + plot->above);
}

void svg_draw_inline(struct canvas *canvas, const struct plot *plot)
{
    canvas->y = (struct ruler){plot->range, INLINE_HEIGHT - 2, 2};
    canvas->height = INLINE_HEIGHT;
    if (plot->kind == PLOT_INTERVAL)
        draw_interval(canvas, plot);
    else if (plot->kind == PLOT_HISTOGRAM)
        draw_bins(canvas, plot->series, INLINE_HEIGHT);
    else
        canvas_values(canvas, plot->series, "curve c0", true);
}
