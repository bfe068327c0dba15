/* A comparison of runs, as `compare`, `verify` and `wrap` print it. */
#pragma once

#include "auditor/analysis/comparison/reproduction.h"
#include "reports/documents/document.h"

struct comparison_view_options {
    const struct gate *gate;                 /* may be NULL */
    const struct reproduction *reproduction; /* may be NULL */
    bool brief;                              /* it follows the view of the candidate */
    bool markdown;                           /* the verdict first, and what it was measured on */
    bool full;                               /* with the secondary metrics that did not change */
    double time_unit_ns;
};

void comparison_view(struct document *document, const struct run_comparison *comparison,
                     const struct comparison_view_options *options);

/* Its parts, for a page: the verdicts; the sides and the numbers; the facts that differ. */
void comparison_view_verdict(struct document *document, const struct run_comparison *comparison,
                             const struct comparison_view_options *options);
void comparison_view_numbers(struct document *document, const struct run_comparison *comparison,
                             const struct comparison_view_options *options);
void comparison_view_differences(struct document *document, const struct run_comparison *comparison,
                                 const struct comparison_view_options *options);

/* A field for each fact that differs. */
void fact_diff_view(struct document *document, const struct fact_diff *diff);
