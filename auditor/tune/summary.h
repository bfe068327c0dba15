/* Steps as people read them: alike ones folded into a line, however many CPUs there are. */
#pragma once

#include "auditor/tune/steps.h"

struct tune_line {
    const struct tune_step *first; /* its knob, outcome and reason hold for all */
    size_t count;
    char *where; /* "CPUs 0-3", "12 IRQs", or "" for the whole machine */
    char *from;  /* "various" where IRQs differ */
    char *to;
};

/* In the order of writing. It borrows from the steps. */
struct tune_summary {
    struct tune_line *lines;
    size_t count;
};

struct tune_summary tune_summarise(const struct tune_steps *steps);
void tune_summary_clear(struct tune_summary *summary);

/* "done", "refused: the CPU is offline". */
char *tune_line_outcome(const struct tune_line *line);
