/* The outcome of a suite or a gated run: as a pull request's comment, and on a terminal. */
#pragma once

#include "auditor/analysis/comparison/compare.h"
#include "reports/documents/document.h"

/* It borrows everything. Only `comparison` is needed. */
struct comment {
    const struct run_comparison *comparison;
    struct gate gate;
    struct strlist missing;   /* sections without a run */
    struct strlist troubles;  /* what kept them from running, with any output on further lines */
    struct strlist overrides; /* options that it was judged by, beyond the runs' own */
    double time_unit_ns;
    bool best_first; /* on a terminal */
};

/*
 * The gate and its reason, the rows that hold it, and the line to reproduce it: at most 25 lines of
 * Markdown. The rest is folded.
 */
void comment_view(struct document *document, const struct comment *comment);

/* Every row, and the gate last. */
void comment_view_terminal(struct document *document, const struct comment *comment);
