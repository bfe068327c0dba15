/* The terminal, through ncurses. From display_open on, any signal that ends or stops the process
 * first gives the terminal back as it was. */
#pragma once

#include "core/base/error.h"
#include "tui/draw/lines.h"
#include "tui/input.h"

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
