/* From matchups to comparisons. */
#pragma once

#include "auditor/analysis/comparison/match.h"
#include "auditor/stats/effect.h"

/* The same metric on both sides of a matchup. */
struct contest {
    const struct matchup *matchup;
    struct side base, candidate;
    struct question question;
};

/* Measures the effect between sides that share no rounds. */
typedef struct effect contest_judge(const struct contest *contest, void *context);

/*
 * Appends for each matchup its primary comparison, and unless --by chose that one, those of its
 * other metrics of interest. The intervals are widened for their number. A matchup with a failure,
 * or without the metric, gets an inconclusive comparison that says so. Without `judge`, separate
 * runs have only themselves as evidence.
 */
void matchups_judge(const struct matchups *list, contest_judge *judge, void *context,
                    struct comparisons *out);

/* Appends the primary comparison of two benchmarks of a run, given by their positions. */
void judge_pair(const struct grid *grid, size_t base, size_t candidate,
                const struct criteria *criteria, struct comparisons *out);

/* Whether the sides' executions ended with different exit statuses, and so did different work. */
bool matchup_ends_differently(const struct matchup *matchup);
