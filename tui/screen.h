/* A screen: one row of the table in screen.c, defined in its own file under screens/. */
#pragma once

#include "tui/board.h"
#include "tui/draw/scroll.h"
#include "tui/input.h"

enum {
    SCREEN_KEYS_MAX = 10
};

struct key_hint {
    const char *key;
    const char *label; /* for the key bar; NULL leaves it to the help */
    const char *help;
};

/*
 * Each function gets the screen's own state, which starts as zeros. A page has only `draw`: its
 * state is a pager, which the keys scroll, and which is back at its top whenever it opens.
 */
struct screen {
    const char *title;
    struct key_hint keys[SCREEN_KEYS_MAX]; /* the most useful first; the last stays empty */
    const char *legend;                    /* for the help; may be NULL */
    size_t state_size;

    void (*open)(void *state, struct board *board); /* when it comes into view; may be NULL */
    void (*tick)(void *state, struct board *board); /* only while it is in view; may be NULL */
    void (*input)(void *state, struct board *board, int input);
    void (*draw)(void *state, struct board *board, struct lines *out);
    void (*clear)(void *state);
};

extern const struct screen screen_audit, screen_live, screen_history, screen_compare, screen_events,
    screen_run, screen_trend, screen_help;
extern const struct screen *const screens[SCREEN_COUNT];

/* The keys that act on the chosen run, wherever one is shown. */
void screen_input_on_run(struct board *board, int input);

/* A wrapped paragraph: why there is nothing to show. */
PRINTF_LIKE(3, 4) void screen_say(struct lines *out, enum tone tone, const char *format, ...);
