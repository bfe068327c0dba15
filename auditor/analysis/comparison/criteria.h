/* The options that give criteria, and how those apply to one benchmark. */
#pragma once

#include "auditor/rules/policy.h"
#include "core/base/options.h"
#include "core/model/criteria.h"
#include "core/model/run.h"

#define LIMIT_IGNORE "ignore"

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

/* `criteria`, except for what the options say. It borrows from both. */
struct criteria criteria_given(struct criteria criteria, const struct gate_options *given);

/* The default ones, with the threshold of the policy file if that has one. */
struct criteria criteria_of_policy(const struct policy *policy);

/* Whether the fact with that key is meant to differ. */
bool criteria_allow(const struct criteria *criteria, const char *key);

/* Applies the limit of the benchmark with that name, if any. False if it is to be ignored. */
bool criteria_narrow(struct criteria *criteria, const char *name);

/* Whether a commit between those two accepts a loss of that benchmark. `section` may be NULL. */
bool criteria_accept(const struct criteria *criteria, const char *base, const char *candidate,
                     const char *benchmark, const char *section);

/* Whether a limit's or a trailer's `name` is the run's section, or stands for a benchmark of it. */
bool name_covers_any(const char *name, const struct run *run);
