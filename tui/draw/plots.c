#include "tui/draw/plots.h"

#include <math.h>

#include "core/base/text.h"
#include "reports/documents/wording.h"
#include "reports/render/terminal.h"

enum {
    EIGHTHS = 8,
    BAR_WIDTH_MAX = 6,
    INTERVAL_WIDTH_MAX = 81,
    VERDICT_WIDTH = sizeof "  inconclusive" - 1,
};

/* Where a column has several marks, the first of these is shown. */
static const struct mark_look {
    unsigned mark;
    enum tone tone;
    const char *glyph, *meaning;
} mark_looks[] = {
    {MARK_CHANGE, TONE_WARN, "▲", "change"},       {MARK_FAILED, TONE_BAD, "x", "failed"},
    {MARK_WARMUP, TONE_DIM, "w", "warmup"},        {MARK_DISTURBED, TONE_WARN, "!", "disturbed"},
    {MARK_UNSETTLED, TONE_WARN, "u", "unsettled"},
};

const char *plots_bar(double fraction, int row, int rows)
{
    if (isnan(fraction))
        return " ";

    const int eighths = 1 + (int)lround(fmin(fmax(fraction, 0), 1) * (rows * EIGHTHS - 1));
    return plot_block(clamp(eighths - (rows - 1 - row) * EIGHTHS, 0, EIGHTHS));
}

static const struct mark_look *look_of(unsigned marks)
{
    for (size_t i = 0; i < ARRAY_LEN(mark_looks); i++)
        if (marks & mark_looks[i].mark)
            return &mark_looks[i];
    return NULL;
}

/* From column `start` on: an axis with a pointer, over texts at its ends and its middle. */
static void add_axis(struct lines *out, int start, int width, int pointer, enum tone tone,
                     const char *low, const char *middle, const char *high)
{
    const int end = start + width - lines_width(out, high);
    const int centre = start + (width - lines_width(out, middle)) / 2;

    lines_start(out);
    lines_pad(out, start);
    lines_repeat(out, TONE_DIM, "─", pointer);
    lines_add(out, tone, "┴");
    lines_repeat(out, TONE_DIM, "─", width - pointer - 1);
    lines_start(out);
    lines_pad(out, start);
    lines_add(out, TONE_DIM, "%s ", low);
    if (centre >= lines_column(out) && centre + lines_width(out, middle) < end) {
        lines_pad(out, centre);
        lines_add(out, TONE_DIM, "%s", middle);
    }
    lines_pad(out, end);
    lines_add(out, TONE_DIM, "%s", high);
}

/* The height of a column of a histogram: a bin that is wider than a cell is repeated. */
static double bin_at(const struct plot *plot, int column, int width)
{
    const int bins = clamp((int)plot->series->count, 1, width);

    return plot_slice(plot, column * bins / width, bins).mean;
}

void plots_histogram(struct lines *out, const struct plot *plot, int rows)
{
    const int width = out->width;
    const int median =
        clamp((int)(plot_place(&plot->range, plot->reference) * width), 0, width - 1);
    const size_t beyond = plot->below + plot->above;
    double tallest = 0;

    for (int column = 0; column < width; column++)
        tallest = fmax(tallest, bin_at(plot, column, width));
    for (int row = 0; row < rows; row++) {
        lines_start(out);
        for (int column = 0; column < width; column++) {
            const double count = bin_at(plot, column, width);

            lines_add(out, TONE_ACCENT, "%s",
                      plots_bar(count > 0 ? count / tallest : NAN, row, rows));
        }
    }
    add_axis(out, 0, width, median, TONE_STRONG, format_value(plot->range.low, plot->unit).text,
             beyond ? label_printf("%zu beyond", beyond).text : "┴ median",
             format_value(plot->range.high, plot->unit).text);
}

struct series {
    const struct plot *plot;
    int cursor; /* the bar that is pointed at, or -1 */
    int margin; /* for the figures of the value axis */
    int bars, width;
};

/* The column after a bar. */
static int bar_end(const struct series *series, int index)
{
    return series->margin + 1 + (index + 1) * series->width / series->bars;
}

static void add_series_row(struct lines *out, const struct series *series, int row, int rows,
                           const char *figure)
{
    lines_start(out);
    lines_pad(out, series->margin - lines_width(out, figure));
    lines_add(out, TONE_DIM, "%s%s", figure, *figure ? "┤" : "│");
    for (int i = 0; i < series->bars; i++) {
        const struct plot_slice bar = plot_slice(series->plot, i, series->bars);
        const struct mark_look *look = look_of(bar.marks);
        const double height = isnan(bar.mean) ? NAN : plot_place(&series->plot->range, bar.mean);
        const enum tone tone = look ? look->tone : TONE_ACCENT;

        lines_repeat(out, i == series->cursor ? TONE_STRONG : tone, plots_bar(height, row, rows),
                     bar_end(series, i) - lines_column(out));
    }
}

/* The axis with its marks, and what those mean. */
static void add_series_frame(struct lines *out, const struct series *series)
{
    unsigned shown = 0;

    lines_start(out);
    lines_pad(out, series->margin);
    lines_add(out, TONE_DIM, "└");
    for (int i = 0; i < series->bars; i++) {
        const struct plot_slice bar = plot_slice(series->plot, i, series->bars);
        const struct mark_look *look = look_of(bar.marks);

        /* A change is a moment; the other marks hold for the whole bar. */
        if (look)
            lines_repeat(out, look->tone, look->glyph,
                         look->mark == MARK_CHANGE ? 1 : bar_end(series, i) - lines_column(out));
        if (i == series->cursor && lines_column(out) < bar_end(series, i))
            lines_add(out, TONE_STRONG, "●");
        lines_repeat(out, TONE_DIM, "─", bar_end(series, i) - lines_column(out));
        shown |= look ? look->mark : 0;
    }
    lines_start(out);
    lines_pad(out, series->margin + 1);
    for (size_t i = 0; i < ARRAY_LEN(mark_looks); i++) {
        const struct mark_look *look = &mark_looks[i];

        if (shown & look->mark) {
            lines_add(out, look->tone, "%s", look->glyph);
            lines_add(out, TONE_DIM, " %s  ", look->meaning);
        }
    }
    if (series->cursor >= 0) {
        lines_add(out, TONE_STRONG, "●");
        lines_add(out, TONE_DIM, " this run");
    }
}

void plots_series(struct lines *out, const struct plot *plot, int rows, size_t cursor)
{
    const struct label high = format_value(plot->range.high, plot->unit);
    const struct label low = format_value(plot->range.low, plot->unit);
    const size_t points = plot->series->count;
    struct series series = {.plot = plot, .cursor = -1};

    series.margin = (int)fmax(lines_width(out, high.text), lines_width(out, low.text));

    const int room = clamp(out->width - series.margin - 1, 1, out->width);
    series.bars = clamp((int)points, 1, room);
    series.width = clamp(series.bars * BAR_WIDTH_MAX, 1, room);
    if (cursor < plot->total) /* the bar whose slice holds that value's point */
        series.cursor = (int)(((cursor * points / plot->total + 1) * series.bars - 1) / points);
    for (int row = 0; row < rows; row++)
        add_series_row(out, &series, row, rows,
                       row == 0          ? high.text
                       : row == rows - 1 ? low.text
                                         : "");
    add_series_frame(out, &series);
}

/* A row's first cell, and the names that follow it. */
static char *row_name(const struct table *table, size_t row, bool unicode)
{
    AUTO(strbuf) struct strbuf name = {0};

    for (size_t i = 0; i < table->column_count; i++) {
        const struct cell *cell = table_at(table, row, i);

        if (i && (cell->tone != TONE_NAME || !cell->text))
            break;
        strbuf_separate(&name, " ");
        strbuf_add(&name, cell->text);
    }
    return terminal_text(strbuf_text(&name), unicode);
}

void plots_intervals(struct lines *out, const struct table *table, size_t column)
{
    const struct plot_range range = table_interval(table, column)->range;
    AUTO(strlist) struct strlist labels = {0};
    int names = 0;

    for (size_t row = 0; row < table_row_count(table); row++) {
        strlist_add_owned(&labels, table_at(table, row, column)->plot
                                       ? row_name(table, row, out->unicode)
                                       : xstrdup(""));
        names = (int)fmax(names, (double)terminal_width(labels.items[row]));
    }
    names = clamp(names, 1, out->width / 3);
    terminal_shorten(&labels, (size_t)names, out->unicode);

    /* Odd, so that "no change" has a cell of its own. */
    const int width = clamp(out->width - names - VERDICT_WIDTH - 3, 3, INTERVAL_WIDTH_MAX) | 1;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct cell *cell = table_at(table, row, column);

        if (!cell->plot)
            continue;

        AUTO_FREE char *drawn = plot_text(cell->plot, (size_t)width);
        lines_start(out);
        lines_add(out, TONE_NAME, "%s", labels.items[row]);
        lines_pad(out, names + 2);
        lines_add(out, cell->tone, "%s  %s", drawn,
                  table_at(table, row, table->column_count - 1)->text);
    }
    add_axis(out, names + 2, width, width / 2, TONE_DIM, wording_change(range.low).text,
             "no change", wording_change(range.high).text);
}
