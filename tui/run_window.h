/* A list of runs of any length, of which only the rows around the cursor are loaded. */
#pragma once

#include "tui/board.h"
#include "tui/draw/scroll.h"

/* `{0}` is empty. Rows count from the newest run. */
struct run_window {
    struct scroll scroll;
    struct run_list list;
    int offset;     /* the row of its first entry */
    bool searching; /* the list is empty because the search was put off */
    bool failed;
    struct error error;
    /* What it was loaded for: */
    unsigned revision;
    bool all_projects;
    char *search;
};

/*
 * Takes up the board's search, and makes it unless a key is pressed meanwhile. A slow one is first
 * put off once, so that the screen can say so. False while it is put off: call again soon.
 */
bool run_window_search(struct run_window *window, const struct board *board, bool all_projects);

/* Loads what is needed to show `rows` rows that match the board's search, however long it takes. */
void run_window_load(struct run_window *window, const struct board *board, bool all_projects,
                     int rows);

/* Moves the cursor; load again before using it. */
void run_window_input(struct run_window *window, const struct board *board, int input);

/* The rows that are known to exist; there are more if `list.more`. */
int run_window_count(const struct run_window *window);

/* NULL if the list is empty. */
const struct run_entry *run_window_selected(const struct run_window *window);

void run_window_clear(struct run_window *window);
