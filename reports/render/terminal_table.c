/* Tables on a terminal: this file decides what fits, and libsmartcols lays it out. */
#include "reports/render/terminal.h"

#include <libsmartcols.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATOR "  "

enum {
    GAP = sizeof SEPARATOR - 1,
    PLOT_WIDTH = 24,
    INTERVAL_WIDTH = 11,
    COMFORTABLE_WIDTH = 22, /* optional columns go before a column gets narrower than this */
    NARROWEST_WIDTH = 12,
};

struct layout {
    const struct table *table;
    const struct text_style *style;
    size_t *widths;
    bool *shown;
};

static char *cell_text(const struct cell *cell, const struct text_style *style)
{
    if (!cell->plot)
        return terminal_text(cell->text, style->unicode);
    return plot_text(cell->plot, cell->plot->kind == PLOT_INTERVAL ? INTERVAL_WIDTH : PLOT_WIDTH,
                     style->unicode);
}

static size_t natural_width(const struct layout *layout, size_t column)
{
    AUTO_FREE char *title =
        terminal_text(layout->table->columns[column].title, layout->style->unicode);
    size_t widest = terminal_width(title);

    for (size_t row = 0; row < table_row_count(layout->table); row++) {
        AUTO_FREE char *text = cell_text(table_at(layout->table, row, column), layout->style);
        size_t width = terminal_width(text);

        widest = width > widest ? width : widest;
    }
    return widest;
}

static size_t capped_width(const struct layout *layout, size_t column, size_t cap)
{
    bool yields = layout->table->columns[column].flags & (COLUMN_SHORTEN | COLUMN_WRAP);

    return yields && layout->widths[column] > cap ? cap : layout->widths[column];
}

/* Whether the table fits once the columns that can yield are at most `cap` wide. */
static bool fits(const struct layout *layout, size_t cap, size_t room)
{
    size_t total = 0;

    for (size_t i = 0; i < layout->table->column_count; i++)
        total += layout->shown[i] ? capped_width(layout, i, cap) + GAP : 0;
    return total <= room + GAP;
}

static void fit(struct layout *layout, size_t room)
{
    const struct table *table = layout->table;
    size_t cap = room;

    for (size_t i = table->column_count; i-- && !fits(layout, COMFORTABLE_WIDTH, room);)
        if (table->columns[i].flags & COLUMN_OPTIONAL)
            layout->shown[i] = false;
    while (cap > NARROWEST_WIDTH && !fits(layout, cap, room))
        cap--;
    for (size_t i = 0; i < table->column_count; i++)
        layout->widths[i] = capped_width(layout, i, cap > NARROWEST_WIDTH ? cap : NARROWEST_WIDTH);
}

/* libsmartcols fails only without memory, which ends the program everywhere else too. */
static void *made(void *object)
{
    if (!object)
        abort();
    return object;
}

static void set_cell(struct libscols_cell *cell, char *text, const char *color)
{
    if (color && *text)
        scols_cell_set_color(cell, color);
    scols_cell_refer_data(cell, text);
}

/* Takes the next line's worth off `*rest`. */
static char *next_piece(const struct layout *layout, size_t column, const char **rest)
{
    const char *text = *rest;
    size_t width = layout->widths[column];

    if (!(layout->table->columns[column].flags & COLUMN_WRAP)) {
        *rest = "";
        return terminal_shorten(text, width, layout->style->unicode);
    }

    size_t length = terminal_break(text, width, true);
    *rest = text + length + strspn(text + length, " ");
    return xstrndup(text, length);
}

static void add_row(struct libscols_table *out, const struct layout *layout,
                    const struct cell *cells)
{
    size_t count = layout->table->column_count;
    AUTO(strlist) struct strlist texts = {0};
    AUTO_FREE const char **rests = xcalloc(count, sizeof *rests);

    for (size_t i = 0; i < count; i++) {
        strlist_add_owned(&texts, cell_text(&cells[i], layout->style));
        rests[i] = texts.items[i];
    }
    for (bool more = true; more;) {
        struct libscols_line *line = made(scols_table_new_line(out, NULL));

        more = false;
        for (size_t i = 0, place = 0; i < count; i++) {
            if (!layout->shown[i])
                continue;
            set_cell(scols_line_get_cell(line, place++), next_piece(layout, i, &rests[i]),
                     terminal_color(cells[i].tone, layout->style));
            more |= *rests[i] != '\0';
        }
    }
}

static char *lay_out(const struct layout *layout)
{
    const struct table *table = layout->table;
    struct libscols_table *out = made(scols_new_table());
    AUTO_FREE struct cell *cells = xcalloc(table->column_count, sizeof *cells);
    char *text = NULL;

    scols_table_set_termforce(out, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(out, SEPARATOR);
    scols_table_enable_noencoding(out, true);
    scols_table_enable_noheadings(out, true); /* the header is a row, so that it yields like one */
    scols_table_enable_colors(out, layout->style->color);
    for (size_t i = 0; i < table->column_count; i++) {
        int flags = table->columns[i].flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0;

        if (layout->shown[i])
            made(scols_table_new_column(out, "", 0, flags));
        cells[i] = (struct cell){.tone = TONE_DIM, .text = table->columns[i].title};
    }
    if (table_has_header(table))
        add_row(out, layout, cells);
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t i = 0; i < table->column_count; i++)
            cells[i] = *table_at(table, row, i);
        add_row(out, layout, cells);
    }
    scols_print_table_to_string(out, &text);
    scols_unref_table(out);
    return text;
}

void terminal_table(const struct table *table, const struct text_style *style, size_t indent,
                    struct strbuf *out)
{
    AUTO_FREE size_t *widths = xcalloc(table->column_count, sizeof *widths);
    AUTO_FREE bool *shown = xcalloc(table->column_count, sizeof *shown);
    struct layout layout = {table, style, widths, shown};

    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = natural_width(&layout, i);
        shown[i] = table_shows_column(table, i);
    }
    if (style->width)
        fit(&layout, style->width > indent ? style->width - indent : 1);

    AUTO_FREE char *text = lay_out(&layout);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        size_t length = strlen(line);

        while (length && line[length - 1] == ' ')
            length--;
        strbuf_repeat(out, " ", length ? indent : 0);
        strbuf_add_bytes(out, line, length);
        strbuf_add_char(out, '\n');
    }
}
