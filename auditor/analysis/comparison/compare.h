/* Comparing runs that were made at different times, or the variants within runs. */
#pragma once

#include "auditor/analysis/comparison/criteria.h"
#include "core/base/error.h"
#include "core/model/fact_diff.h"

struct history;

struct run_comparison {
    struct runs base, candidate; /* at least one each */
    bool of_variants;            /* both sides are the same runs, whose variants were compared */
    bool owns_runs;
    double threshold;
    struct comparisons comparisons; /* for each benchmark the primary one, then any others */
    struct comparisons ratios;      /* see reproduction_compare_ratios */
    struct geomean geomean;
    struct strlist only_base, only_candidate; /* the benchmarks that one side lacks */
    struct strlist missing;                   /* those of `only_base` that a gate would judge */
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

/*
 * Compares the variants within each of the runs, which it borrows, at one error rate for all. Each
 * run is judged by its own criteria, except for what `given` (which may be NULL) says.
 */
struct run_comparison *compare_variants(const struct runs *runs, const struct gate_options *given);

/* Refuses a --by or an --across that these runs cannot answer. */
int compare_variants_check(const struct runs *runs, const struct gate_options *given,
                           struct error *err);

/* What its answer rests on: the ratios where it has any, else the comparisons. */
const struct comparisons *run_comparison_judged(const struct run_comparison *comparison);

void run_comparison_free(struct run_comparison *comparison);
DEFINE_SCOPED(run_comparison);
