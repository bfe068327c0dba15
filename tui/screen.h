/* A screen: one row of the table in tui.c, defined in its own file under screens/. */
#pragma once

#include "tui/board.h"
#include "tui/display.h"
#include "tui/draw/layout.h"

enum {
    SCREEN_KEYS_MAX = 16
};

struct key_hint {
    const char *key;
    const char *label; /* for the key bar; NULL leaves it to the help */
    const char *help;
};

/*
 * Each function gets the screen's own state, which starts as zeros. A screen has either `draw` or
 * `page`; the others may be NULL. The keys scroll a page, which is written again once its pager is
 * no longer current. Without an `open`, it always opens afresh at its top.
 */
struct screen {
    const char *title;
    struct key_hint keys[SCREEN_KEYS_MAX]; /* the most useful first; the last stays empty */
    const char *legend;                    /* for the help; may be NULL */
    bool follows_history; /* its page is written again whenever that may have changed */
    size_t state_size;

    void (*open)(void *state, struct board *board); /* when it comes into view */
    void (*tick)(void *state, struct board *board); /* only while it is in view */
    void (*input)(void *state, struct board *board, int input);
    void (*draw)(void *state, struct board *board, struct lines *out);
    void (*page)(void *state, struct board *board, struct strbuf *heading, struct document *out);
    void (*clear)(void *state);
};

extern const struct screen screen_audit, screen_live, screen_history, screen_compare, screen_events,
    screen_run, screen_causes, screen_repeat, screen_trend, screen_help;
extern const struct screen *const screens[SCREEN_COUNT];
