/* ncursesw, loaded on first use: linked, it would add to the start-up of every other verb. */
#pragma once

#define NCURSES_WIDECHAR 1
#define NCURSES_NOMACROS
#include <curses.h>

#include "core/error.h"

/* clang-format off */
#define NCURSES_FUNCTIONS(F) \
    F(cbreak) F(clearok) F(curs_set) F(curses_version) F(delscreen) F(endwin) F(getmaxx) \
    F(getmaxy) F(has_colors) F(init_pair) F(keypad) F(newterm) F(newwin) F(nodelay) F(noecho) \
    F(set_escdelay) F(start_color) F(tigetstr) F(use_default_colors) F(waddstr) F(wattr_set) \
    F(werase) F(wget_wch) F(wmove) F(wrefresh)
/* clang-format on */

struct ncurses {
#define NCURSES_POINTER(name) __typeof__(name) *name;
    NCURSES_FUNCTIONS(NCURSES_POINTER)
#undef NCURSES_POINTER
};

/* Usable once ncurses_load has succeeded. */
extern struct ncurses ncurses;

int ncurses_load(struct error *err);
