/* What the user asks of a comparison, and the options that say so. */
#pragma once

#include "core/base/options.h"
#include "core/model/run.h"

#define LIMIT_IGNORE "ignore"

/* It borrows its text and lists. */
struct criteria {
    double threshold; /* the fraction below which a change does not matter */
    double tolerance; /* the loss, as a fraction, that a gate must be able to rule out */
    /* The part of the error rate that other looks at the same samples have left; 0 is all of it. */
    double error_share;
    size_t sections; /* of the suite that shares the rate of false changes equally; 0 if none */
    /*
     * NULL for the primary metric; else a metric ("max_rss"), a statistic of the primary one
     * ("p99", "mean", "min"), or both ("user:p95").
     */
    const char *by;
    const char *across;    /* the axis to compare variants along; NULL: each with the base */
    struct strlist limits; /* PATTERN=PERCENT or PATTERN=ignore; the last that matches applies */
    struct strlist allow;  /* keys, or families of keys, of the facts that are meant to differ */
};

#define CRITERIA_DEFAULT                                               \
    {                                                                  \
        .threshold = THRESHOLD_DEFAULT, .tolerance = TOLERANCE_DEFAULT \
    }

/* All zero is that nothing was given. */
struct gate_options {
    bool gate;
    struct optional_fraction threshold, tolerance;
    const char *by, *across;
    struct strlist limits, allow;
};

/* Each table fills a `struct gate_options`, so a verb gives the same offset for those it takes. */
extern const struct option_row criteria_option_rows[]; /* --threshold, --by */
extern const struct option_row gate_option_rows[];     /* --gate, --tolerance, --limit, --across */
extern const struct option_row allow_option_rows[];    /* --allow: only between runs */

/* Refuses an --allow that names no fact, and a malformed --limit. */
int gate_options_check(const struct gate_options *options, struct error *err);

/* `threshold` applies unless --threshold was given. */
struct criteria gate_options_criteria(const struct gate_options *options, double threshold);

/* What a run was judged by, with what `given` (which may be NULL) says instead. */
struct criteria criteria_of_run(const struct run *run, const struct gate_options *given);

/* Copies them into the run. */
void criteria_store(const struct criteria *criteria, struct run *run);

/* Applies the limit of the benchmark with that name, if any. False if it is to be ignored. */
bool criteria_narrow(struct criteria *criteria, const char *name);

/* Leaves it the part of its error rate that one of so many comparisons has. */
void criteria_share(struct criteria *criteria, size_t comparisons);
