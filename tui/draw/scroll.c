#include "tui/draw/scroll.h"

#include <limits.h>

#include "tui/display.h"

enum {
    PAGER_MARGINS = 3 /* a space on each side, and the scroll bar */
};

static int moved(int position, int input, int page, int last)
{
    switch (input) {
    case INPUT_UP:
        return clamp(position - 1, 0, last);
    case INPUT_DOWN:
        return clamp(position + 1, 0, last);
    case INPUT_PAGE_UP:
        return clamp(position - page, 0, last);
    case INPUT_PAGE_DOWN:
        return clamp(position + page, 0, last);
    case INPUT_HOME:
        return 0;
    case INPUT_END:
        return clamp(last, 0, last);
    default:
        return position;
    }
}

void scroll_input(struct scroll *scroll, int input, int count)
{
    scroll->cursor = moved(scroll->cursor, input, scroll->rows, count - 1);
}

void scroll_fit(struct scroll *scroll, int rows, int count)
{
    scroll->rows = rows > 1 ? rows : 1;
    scroll->cursor = clamp(scroll->cursor, 0, count - 1);
    scroll->top = clamp(scroll->top, scroll->cursor - scroll->rows + 1, scroll->cursor);
    scroll->top = clamp(scroll->top, 0, count - scroll->rows);
}

bool pager_begin(struct pager *pager, const struct lines *out)
{
    const struct lines room = lines_like(out, out->width - PAGER_MARGINS, lines_left(out));

    if (pager->current && room.width == pager->content.width &&
        room.height == pager->content.height)
        return false;
    lines_clear(&pager->content);
    pager->content = room;
    pager->current = true;
    return true;
}

void pager_draw(struct pager *pager, struct lines *out)
{
    const struct lines *content = &pager->content;
    const int rows = content->height, hidden = content->count - rows;

    pager->top = clamp(pager->top, 0, hidden);

    const int thumb = hidden > 0 ? clamp(rows * rows / content->count, 1, rows) : 0;
    const int above = hidden > 0 ? (int)((double)(rows - thumb) * pager->top / hidden) : 0;
    for (int row = 0; row < rows && row < content->count; row++) {
        lines_start(out);
        lines_pad(out, 1);
        lines_add_line(out, &content->items[pager->top + row], content->width);
        if (!thumb)
            continue;
        lines_pad(out, out->width - 1);
        if (row >= above && row < above + thumb)
            lines_add(out, TONE_ACCENT, "%s", lines_glyph(out, "┃", "#"));
        else
            lines_add(out, TONE_DIM, "│");
    }
}

void pager_input(struct pager *pager, int input)
{
    const struct lines *content = &pager->content;
    /* Where content that is still due will end is not known; drawing finds out. */
    const int last = pager->current ? content->count - content->height : INT_MAX / 2;

    pager->top = moved(pager->top, input == ' ' ? INPUT_PAGE_DOWN : input,
                       clamp(content->height - 1, 1, content->height), last);
}

void pager_reset(struct pager *pager)
{
    pager->top = 0;
    pager->current = false;
}
