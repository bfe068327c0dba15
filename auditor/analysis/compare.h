/* Comparing runs that were made at different times. */
#pragma once

#include "auditor/analysis/criteria.h"
#include "core/base/error.h"
#include "core/model/fact_diff.h"

struct history;

/* The change of a whole suite: the geometric mean of its primary ratios. */
struct geomean {
    size_t count; /* the benchmarks in it; below 2 there is no mean, and the rest is NaN */
    /*
     * Candidate / base. If `higher_is_better` is false, the ratios of the metrics where higher is
     * better went in inverted, so that above 1 is worse for all.
     */
    double ratio;
    double ci_low, ci_high; /* NaN if a benchmark has no interval */
    bool higher_is_better;
    enum verdict verdict;
};

struct run_comparison {
    struct runs base, candidate; /* at least one each */
    bool owns_runs;
    double threshold;
    struct comparisons comparisons; /* for each benchmark the primary one, then any others */
    struct geomean geomean;
    struct strlist only_base, only_candidate; /* the benchmarks that one side lacks */
    /* Do hardware and settings agree? Unknown if the sides know no fact in common. */
    enum tristate comparable;
    struct fact_diff environment; /* the machine: the most likely cause first */
    struct fact_diff workload;    /* commands, binaries, allocators, variables */
    struct strlist cautions;      /* sentences to show beside the numbers: too little warmup, say */
};

/*
 * Compares analysed runs, which it borrows: they must outlive the result. `history` may be NULL;
 * it adds the spread between earlier runs as evidence, and the times at which facts changed.
 * Fails if no benchmark has the metric that criteria->by names.
 */
int compare_runs(struct history *history, const struct runs *base, const struct runs *candidate,
                 const struct criteria *criteria, struct run_comparison **out, struct error *err);

/* The same for two selectors, such as "main" and "last:parse". The result owns the runs. */
int compare_selected(struct history *history, const char *project, const char *base,
                     const char *candidate, const struct criteria *criteria,
                     struct run_comparison **out, struct error *err);

void run_comparison_free(struct run_comparison *comparison);
DEFINE_SCOPED(run_comparison);
