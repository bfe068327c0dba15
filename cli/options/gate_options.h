/* The options that say how to judge a comparison, shared by the verbs that make one. */
#pragma once

#include "auditor/analysis/gate.h"
#include "cli/verb.h"

/* All zero is the default. */
struct gate_options {
    bool gate;
    struct optional_fraction {
        bool given;
        double value;
    } threshold, tolerance;
    const char *by;
    struct strlist allow;
};

/* Each table fills a `struct gate_options`, so a verb gives the same offset for those it takes. */
extern const struct option_row criteria_option_rows[]; /* --threshold, --by */
extern const struct option_row gate_option_rows[];     /* --gate, --tolerance */
extern const struct option_row allow_option_rows[];    /* --allow: only between runs */

/* Refuses an --allow that names no fact. */
int gate_options_check(const struct gate_options *options, struct error *err);

/* `threshold` applies unless --threshold was given. The result borrows from `options`. */
struct criteria gate_options_criteria(const struct gate_options *options, double threshold);

enum exit_status gate_status(const struct gate *gate);

/* Tells the outcome on stderr, and gives its exit status. */
enum exit_status gate_announce(const struct gate *gate);
