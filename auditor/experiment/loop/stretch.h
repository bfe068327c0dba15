/* The rounds between one --setup and its --cleanup, and the decision whether they are enough. */
#pragma once

#include "auditor/experiment/loop/schedule.h"

enum {
    BURST_TURNS_MAX = 16
};

/* The measured values of one variant, a value a round. */
struct lane {
    double *values;
    size_t count; /* fewer than the rounds if the variant failed */
};

struct stretch {
    struct limits limits;
    struct lane *lanes;
    size_t lane_count;
    int64_t *round_ends_ns; /* from the start of the first round */
    size_t rounds;
    size_t discarded; /* the leading rounds that automatic warmup took; it never gives one back */
    size_t next_review;
    double precision;
};

struct stretch stretch_make(const struct limits *limits, size_t lane_count);
void stretch_clear(struct stretch *stretch);

/* Ends a round, whose values are in the lanes. */
void stretch_end_round(struct stretch *stretch, int64_t elapsed_ns);

/* Whether to stop after that round. It may raise `discarded`. */
bool stretch_is_enough(struct stretch *stretch);

/* How many rounds to play before asking again: 1, or several very short ones. */
size_t stretch_burst(const struct stretch *stretch);

/* How many rounds there will be in all, at the pace of `round_ns`. */
double stretch_expected_rounds(const struct stretch *stretch, double round_ns);
