#include "tui/draw/layout.h"

#include <string.h>

#include "core/base/text.h"
#include "reports/render/render.h"
#include "tui/draw/plots.h"

enum {
    PLOT_ROWS_MIN = 3,
    PLOT_ROWS_MAX = 14,
    PLOT_GAP = 3,
    CODE_MARGINS = 8,      /* its indent, and what joins its lines */
    PAIRED_WIDTH_MIN = 70, /* for a histogram and a series side by side */
    FOLDED_WIDTH_MIN = 60, /* below this nearly every row of a table would be folded */
};

/* The renderer spells out the escapes in users' text, so any that is left is one of its tones. */
static void add_rendered(struct lines *out, const char *text, const struct text_style *style)
{
    enum tone tone = TONE_PLAIN;

    lines_start(out);
    while (*text) {
        size_t length = strcspn(text, "\033");

        if (length) {
            lines_add(out, tone, "%.*s", (int)length, text);
            text += length;
            continue;
        }
        tone = TONE_COUNT - 1;
        while (tone != TONE_PLAIN && !text_starts(text, terminal_color(tone, style)))
            tone--;
        text += strcspn(text, "m");
        text += *text != '\0';
    }
}

void layout_text(struct lines *out, const struct document *document)
{
    const struct text_style style = {(size_t)out->width, out->unicode, .color = true};
    AUTO(strbuf) struct strbuf text = {0};

    render_text(document, &style, &text);
    for (char *rest = text.data; rest && *rest;)
        add_rendered(out, strsep(&rest, "\n"), &style);
}

static void add_gap(struct lines *out)
{
    if (out->count && lines_column(out))
        lines_start(out);
}

static void add_text(struct lines *out, const struct document *document, size_t first, size_t end)
{
    AUTO(lines) struct lines text = lines_like(out, out->width, out->height);

    if (first == end)
        return;
    layout_text(&text, &(struct document){document->blocks + first, end - first});
    add_gap(out);
    for (int i = 0; i < text.count; i++) {
        if (out->width >= FOLDED_WIDTH_MIN) {
            lines_fold(out, &text.items[i]);
        } else {
            lines_start(out);
            lines_add_line(out, &text.items[i], out->width);
        }
    }
}

static void add_plot(struct lines *out, const struct block *block)
{
    const int rows = clamp(out->height / 3, PLOT_ROWS_MIN, PLOT_ROWS_MAX);

    lines_start(out);
    lines_add(out, TONE_DIM, "%s", block->spans->text);
    if (block->plot->kind == PLOT_HISTOGRAM)
        plots_histogram(out, block->plot, rows);
    else
        plots_series(out, block->plot, rows, PLOT_NO_CURSOR);
}

/* Gives the number of blocks that it drew. */
static size_t add_plots(struct lines *out, const struct block *blocks, size_t count)
{
    AUTO(lines) struct lines left = lines_like(out, out->width * 2 / 5, out->height);
    AUTO(lines)
    struct lines right = lines_like(out, out->width - left.width - PLOT_GAP, out->height);

    add_gap(out);
    if (count < 2 || blocks[1].kind != BLOCK_PLOT || out->width < PAIRED_WIDTH_MIN) {
        add_plot(out, blocks);
        return 1;
    }
    add_plot(&left, &blocks[0]);
    add_plot(&right, &blocks[1]);
    lines_beside(out, &left, PLOT_GAP, &right);
    return 2;
}

static bool find_intervals(const struct block *block, size_t *out_column)
{
    for (size_t i = 0; block->table && i < block->table->column_count; i++) {
        if (table_interval(block->table, i)) {
            *out_column = i;
            return true;
        }
    }
    return false;
}

static void move_intervals(struct lines *out, struct table *table, size_t column)
{
    add_gap(out);
    plots_intervals(out, table, column);
    for (size_t i = column; i < table->cell_count; i += table->column_count) {
        plot_free(TAKE(table->cells[i].plot));
        text_set(&table->cells[i].text, "");
    }
}

/*
 * Continues a command over several lines as a shell would read it, so that it can be copied. Within
 * a word, a backslash would take in the next line's indent; an empty `$( )` swallows it.
 */
static void continue_command(struct cell *code, size_t width)
{
    AUTO(strbuf) struct strbuf text = {0};
    const char *line = code->text, *gap = line, *joint = line, *splice = "";
    bool quoted = false;

    for (const char *at = line; *at; at++) {
        quoted ^= *at == '\'' && (quoted || at == code->text || at[-1] != '\\');
        gap = *at == ' ' && !quoted ? at : gap;
        if (*at == '\n' || (gap > line && (size_t)(at - line) >= width)) {
            const char *end = *at == '\n' ? at : gap;

            strbuf_printf(&text, "%.*s%s\n", (int)(end - line), line, *at == '\n' ? "" : " \\");
            line = end + 1;
        } else if (joint > line && (size_t)(at - line) >= width) {
            strbuf_printf(&text, "%.*s%s", (int)(joint - line), line, splice);
            line = joint;
        }
        if (strchr(" ,/", *at)) {
            joint = at + 1;
            splice = quoted ? "'$(\n)'" : "$(\n)";
        }
    }
    strbuf_add(&text, line);
    text_set(&code->text, text.data);
}

void layout_document(struct lines *out, struct document *document)
{
    const size_t end = document->count;
    size_t first = 0, column;

    for (size_t i = 0; i < end; i++) {
        const struct block *block = &document->blocks[i];

        if (block->kind == BLOCK_CODE &&
            TEXT_ANY(text_starts, block->spans->text, "benchvet ", "git checkout ")) {
            continue_command(block->spans, (size_t)clamp(out->width - CODE_MARGINS, 1, out->width));
        } else if (block->kind == BLOCK_PLOT) {
            add_text(out, document, first, i);
            first = i + add_plots(out, block, end - i);
            i = first - 1;
        } else if (find_intervals(block, &column)) {
            add_text(out, document, first, i);
            move_intervals(out, block->table, column);
            first = i;
        }
    }
    add_text(out, document, first, end);
}

void layout_say(struct lines *out, enum tone tone, const char *format, ...)
{
    SCOPED(document) document = document_new();
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    document_paragraph(document, tone, "%s", strbuf_text(&text));
    layout_document(out, document);
}
