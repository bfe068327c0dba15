/* Lines of toned text: what screens draw on, and what the display shows. Sizes are in cells. */
#pragma once

#include "reports/documents/document.h"

/* One printable character: ASCII, unless the lines are `unicode`. */
struct glyph {
    wchar_t code;
    uint8_t width; /* 0 for a mark that combines */
    uint8_t tone;
    bool inverse;
};

struct line {
    struct glyph *glyphs;
    size_t count;
    int width;
};

struct lines {
    struct line *items;
    int count;
    int width, height; /* the room to aim for; what exceeds it is cut when it is copied */
    bool unicode;
};

static inline int clamp(int value, int low, int high)
{
    return value > high && high > low ? high : value > low && high > low ? value : low;
}

/* Empty, with the character set of `model`, and at least one cell of room. */
struct lines lines_like(const struct lines *model, int width, int height);
void lines_clear(struct lines *lines);

/* The rows that are still free; never negative. */
int lines_left(const struct lines *lines);

/* For a symbol that terminal_text does not spell as it is meant here. */
const char *lines_glyph(const struct lines *lines, const char *unicode, const char *ascii);

/* The cells that `text` would take. */
int lines_width(const struct lines *lines, const char *text);

/* Begins a line. */
void lines_start(struct lines *lines);

/* These continue the last line. The text may be any bytes. */
PRINTF_LIKE(3, 4) void lines_add(struct lines *lines, enum tone tone, const char *format, ...);
void lines_repeat(struct lines *lines, enum tone tone, const char *text, int times);
void lines_pad(struct lines *lines, int column);
void lines_add_button(struct lines *lines, const char *text);

/* Continues the last line with at most `width` cells of `line`; an ellipsis shows a cut. */
void lines_add_line(struct lines *lines, const struct line *line, int width);

/* The width of the last line. */
int lines_column(const struct lines *lines);

/* A new line across the width, with a title in it. The title may be empty. */
void lines_rule(struct lines *lines, const char *title);

/* A new line for a row of a list. A selected one is a bar across the width, with a pointer. */
void lines_row(struct lines *lines, const struct line *row, bool selected);

/* Adds empty lines until there are `count`. */
void lines_fill(struct lines *lines, int count);

/* Adds up to `limit` lines of `more`, after `indent` spaces. */
void lines_extend(struct lines *lines, const struct lines *more, int indent, int limit);

/* Adds the lines of both, those of `right` starting `gap` cells after the width of `left`. */
void lines_beside(struct lines *lines, const struct lines *left, int gap,
                  const struct lines *right);

/* Adds `line`, continued on further lines if it is wider than the room. */
void lines_fold(struct lines *lines, const struct line *line);
