/* The keys that act on the chosen run, wherever one is shown. */
#pragma once

#include "tui/board.h"

/* Their rows in a screen's keys. */
/* clang-format off */
#define ACTION_KEYS \
    {"w", "why", "show its causes: the functions that account for the change"}, \
    {"n", "note", "write or change its note"}, \
    {"o", "report", "write its report to a file: .html, .md, .svg, .csv or .json"}, \
    {"a", "again", "show the line that repeats it"}, \
    {"t", "trend", "open the benchmark's trend, with the cause of each change"}, \
    {"b", "baseline", "name it as a baseline"}, \
    {"m", "mark", "mark it for Compare: the base, then the candidate; in the list also Space"}, \
    {"c", NULL, "mark only the chosen benchmark: two of one run can be compared"}
/* clang-format on */

void actions_input(struct board *board, int input);
