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

/* A column that is shown. */
struct lane {
    size_t column;
    unsigned flags;
    struct strlist texts; /* its title, then its cells */
    size_t width;
    const char *rest; /* of the cell that is being laid out */
};

struct lanes {
    struct lane *items;
    size_t count;
};

static void lanes_clear(struct lanes *lanes)
{
    for (size_t i = 0; i < lanes->count; i++)
        strlist_clear(&lanes->items[i].texts);
    free(lanes->items);
}

static void add_text(struct lane *lane, const char *text, bool unicode)
{
    char *shown = terminal_text(text, unicode);

    strlist_add_owned(&lane->texts, shown);
    lane->width = terminal_width(shown) > lane->width ? terminal_width(shown) : lane->width;
}

static struct lane lane_of(const struct table *table, size_t column, bool unicode)
{
    struct lane lane = {.column = column, .flags = table->columns[column].flags};

    add_text(&lane, table->columns[column].title, unicode);
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct cell *cell = table_at(table, row, column);
        const size_t width =
            cell->plot && cell->plot->kind == PLOT_INTERVAL ? INTERVAL_WIDTH : PLOT_WIDTH;
        AUTO_FREE char *drawn = cell->plot ? plot_text(cell->plot, width) : NULL;

        add_text(&lane, drawn ? drawn : cell->text, unicode);
    }
    return lane;
}

/* Whether the table fits once the columns that can yield are at most `cap` wide. */
static bool fits(const struct lanes *lanes, size_t cap, size_t room)
{
    size_t total = 0;

    for (const struct lane *at = lanes->items; at < lanes->items + lanes->count; at++)
        total +=
            GAP + (at->flags & (COLUMN_SHORTEN | COLUMN_WRAP) && at->width > cap ? cap : at->width);
    return total <= room + GAP;
}

/* Gives the width at which cells wrap. */
static size_t fit(struct lanes *lanes, size_t room, bool unicode)
{
    size_t cap = room > NARROWEST_WIDTH ? room : NARROWEST_WIDTH;

    for (size_t i = lanes->count; i-- && !fits(lanes, COMFORTABLE_WIDTH, room);) {
        struct lane *lane = &lanes->items[i];

        if (lane->flags & COLUMN_OPTIONAL) {
            strlist_clear(&lane->texts);
            memmove(lane, lane + 1, (--lanes->count - i) * sizeof *lane);
        }
    }
    while (cap > NARROWEST_WIDTH && !fits(lanes, cap, room))
        cap--;
    for (struct lane *at = lanes->items; at < lanes->items + lanes->count; at++)
        if (at->flags & COLUMN_SHORTEN && at->width > cap)
            terminal_shorten(&at->texts, cap, unicode);
    return cap;
}

/* libsmartcols fails only without memory, which ends the program everywhere else too. */
static void *made(void *object)
{
    if (!object)
        abort();
    return object;
}

/* Row 0 is the header: as a row, it yields like one. */
static void add_row(struct libscols_table *out, const struct table *table, struct lanes *lanes,
                    size_t row, size_t cap, const struct text_style *style)
{
    for (bool first = true, more = true; more; first = false) {
        struct libscols_line *line = made(scols_table_new_line(out, NULL));

        more = false;
        for (size_t i = 0; i < lanes->count; i++) {
            struct lane *lane = &lanes->items[i];
            const char *text = first ? lane->texts.items[row] : lane->rest;
            const size_t length = terminal_break(text, lane->flags & COLUMN_WRAP ? cap : 0, true);
            const enum tone tone = row ? table_at(table, row - 1, lane->column)->tone : TONE_DIM;
            struct libscols_cell *cell = scols_line_get_cell(line, i);

            if (length && terminal_color(tone, style))
                scols_cell_set_color(cell, terminal_color(tone, style));
            scols_cell_refer_data(cell, xstrndup(text, length));
            lane->rest = text + length + strspn(text + length, " ");
            more |= *lane->rest != '\0';
        }
    }
}

static char *lay_out(const struct table *table, const struct text_style *style, size_t indent)
{
    struct libscols_table *out = made(scols_new_table());
    AUTO(lanes) struct lanes lanes = {0};
    size_t cap = 0;
    char *text = NULL;

    for (size_t i = 0; i < table->column_count; i++)
        if (table_shows_column(table, i))
            *ARRAY_PUSH(lanes.items, lanes.count) = lane_of(table, i, style->unicode);
    if (style->width)
        cap = fit(&lanes, style->width > indent ? style->width - indent : 1, style->unicode);
    scols_table_set_termforce(out, SCOLS_TERMFORCE_NEVER);
    scols_table_set_column_separator(out, SEPARATOR);
    scols_table_enable_noencoding(out, true);
    scols_table_enable_noheadings(out, true);
    scols_table_enable_colors(out, style->color);
    for (size_t i = 0; i < lanes.count; i++)
        made(scols_table_new_column(out, "", 0,
                                    lanes.items[i].flags & COLUMN_RIGHT ? SCOLS_FL_RIGHT : 0));
    for (size_t row = !table_has_header(table); row <= table_row_count(table); row++)
        add_row(out, table, &lanes, row, cap, style);
    scols_print_table_to_string(out, &text);
    scols_unref_table(out);
    return text;
}

void terminal_table(const struct table *table, const struct text_style *style, size_t indent,
                    struct strbuf *out)
{
    AUTO_FREE char *text = lay_out(table, style, indent);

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
