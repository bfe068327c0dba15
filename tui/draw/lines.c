#include "tui/draw/lines.h"

#include <stdlib.h>
#include <wchar.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/unicode.h"
#include "reports/render/terminal.h"

enum {
    FOLD_INDENT = 4
};

struct lines lines_like(const struct lines *model, int width, int height)
{
    return (struct lines){.width = width > 1 ? width : 1,
                          .height = height > 1 ? height : 1,
                          .unicode = model->unicode};
}

void lines_clear(struct lines *lines)
{
    for (int row = 0; row < lines->count; row++)
        free(lines->items[row].glyphs);
    free(lines->items);
    lines->items = NULL;
    lines->count = 0;
}

int lines_left(const struct lines *lines)
{
    return clamp(lines->height - lines->count, 0, lines->height);
}

const char *lines_glyph(const struct lines *lines, const char *unicode, const char *ascii)
{
    return lines->unicode ? unicode : ascii;
}

int lines_width(const struct lines *lines, const char *text)
{
    AUTO_FREE char *shown = terminal_text(text, lines->unicode);

    return (int)terminal_width(shown);
}

void lines_start(struct lines *lines)
{
    (void)ARRAY_PUSH(lines->items, lines->count);
}

static struct line *last_line(const struct lines *lines)
{
    return &lines->items[lines->count - 1];
}

int lines_column(const struct lines *lines)
{
    return last_line(lines)->width;
}

static void add_glyph(struct lines *lines, struct glyph glyph)
{
    struct line *line = last_line(lines);

    *ARRAY_PUSH(line->glyphs, line->count) = glyph;
    line->width += glyph.width;
}

static void add_text(struct lines *lines, enum tone tone, bool inverse, const char *text)
{
    AUTO_FREE char *shown = terminal_text(text, lines->unicode);
    uint32_t code;

    for (const char *at = shown; *at;) {
        at += text_character(at, &code);

        const int width = wcwidth((wchar_t)code);
        add_glyph(lines, (struct glyph){(wchar_t)code, width < 0 ? 1 : width, tone, inverse});
    }
}

void lines_add(struct lines *lines, enum tone tone, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    add_text(lines, tone, false, strbuf_text(&text));
}

void lines_repeat(struct lines *lines, enum tone tone, const char *text, int times)
{
    AUTO(strbuf) struct strbuf all = {0};

    strbuf_repeat(&all, text, times > 0 ? (size_t)times : 0);
    add_text(lines, tone, false, strbuf_text(&all));
}

void lines_pad(struct lines *lines, int column)
{
    lines_repeat(lines, TONE_PLAIN, " ", column - lines_column(lines));
}

void lines_add_button(struct lines *lines, const char *text)
{
    add_text(lines, TONE_ACCENT, true, text);
}

/* Copies the characters of `line` that lie within the cells from `from` up to `to`. */
static void add_cells(struct lines *lines, const struct line *line, int from, int to)
{
    int column = 0;

    for (size_t i = 0; i < line->count && column <= to; i++) {
        column += line->glyphs[i].width;
        if (column > from && column <= to)
            add_glyph(lines, line->glyphs[i]);
    }
}

void lines_add_line(struct lines *lines, const struct line *line, int width)
{
    if (line->width <= width) {
        add_cells(lines, line, 0, width);
    } else if (width > 0) {
        add_cells(lines, line, 0, width - 1);
        lines_add(lines, TONE_DIM, "%s", lines_glyph(lines, "…", "~"));
    }
}

void lines_rule(struct lines *lines, const char *title)
{
    lines_start(lines);
    lines_add(lines, TONE_DIM, "─");
    if (*title)
        lines_add(lines, TONE_STRONG, " %s ", title);
    lines_repeat(lines, TONE_DIM, "─", lines->width - lines_column(lines));
}

void lines_row(struct lines *lines, const struct line *row, bool selected)
{
    lines_start(lines);
    lines_add(lines, TONE_PLAIN, "%s", selected ? lines_glyph(lines, "▸", ">") : " ");
    lines_add_line(lines, row, lines->width - 1);
    if (!selected)
        return;
    lines_pad(lines, lines->width);

    struct line *line = last_line(lines);
    for (size_t i = 0; i < line->count; i++) {
        line->glyphs[i].tone = TONE_ACCENT;
        line->glyphs[i].inverse = true;
    }
}

void lines_fill(struct lines *lines, int count)
{
    while (lines->count < count)
        lines_start(lines);
}

void lines_extend(struct lines *lines, const struct lines *more, int indent, int limit)
{
    for (int i = 0; i < more->count && i < limit; i++) {
        lines_start(lines);
        lines_pad(lines, indent);
        lines_add_line(lines, &more->items[i], lines->width - indent);
    }
}

void lines_beside(struct lines *lines, const struct lines *left, int gap, const struct lines *right)
{
    for (int i = 0; i < left->count || i < right->count; i++) {
        lines_start(lines);
        if (i < left->count)
            lines_add_line(lines, &left->items[i], left->width);
        if (i < right->count) {
            lines_pad(lines, left->width + gap);
            lines_add_line(lines, &right->items[i], right->width);
        }
    }
}

void lines_fold(struct lines *lines, const struct line *line)
{
    /* One cell is kept free for a wide character that straddles the fold. */
    const int step = clamp(lines->width - FOLD_INDENT - 1, 1, lines->width);

    lines_start(lines);
    add_cells(lines, line, 0, lines->width);
    for (int from = lines->width; from < line->width; from += step) {
        lines_start(lines);
        lines_pad(lines, FOLD_INDENT);
        add_cells(lines, line, from, from + step);
    }
}
