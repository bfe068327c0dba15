/* The terminal, through ncurses. From display_open on, any signal that ends or stops the process
 * first gives the terminal back as it was. */
#pragma once

#include "core/base/error.h"
#include "tui/draw/lines.h"

#define INPUT_CONTROL(letter) ((letter) - 'a' + 1)

/* What the keyboard gives: a character's code point, or one of these. */
enum input {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\n',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_NONE = 0x110000, /* time has passed, or the terminal was resized */
    INPUT_CLOSED,          /* the terminal is gone */
    INPUT_BACK_TAB,
    INPUT_HELP,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
};

/* Fails without a terminal on stdin and stdout, or with one that cannot move its cursor. */
int display_open(bool color, struct error *err);
void display_close(void);

/* Empty lines of the terminal's size. */
struct lines display_lines(bool unicode);

/* `afresh` also repaints what seems unchanged, in case another program wrote over it. */
void display_show(const struct lines *lines, bool afresh);

/* Whether display_read would not have to wait. */
bool display_has_input(void);

/* The next input (see enum input), waiting at most so long. */
int display_read(int64_t patience_ns);
