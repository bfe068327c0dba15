/* Matchups: two benchmarks to be compared, wherever they come from, and the judging of a list. */
#pragma once

#include "auditor/analysis/criteria.h"
#include "auditor/stats/effect.h"

/* One benchmark, as each run of a side has it. Borrows them. */
struct contender {
    const struct benchmark **items;
    size_t count; /* at least 1 */
    bool spoilt;  /* one of the runs failed a noise.* rule */
};

struct matchup {
    char *name;
    struct contender base, candidate;
};

/* `{0}` is empty. */
struct matchups {
    struct matchup *items;
    size_t count;
};

void contender_add(struct contender *contender, const struct run *run,
                   const struct benchmark *benchmark);

/* Appends one whose contenders the caller fills. Valid until the next addition. */
struct matchup *matchups_add(struct matchups *list, const char *name);

void matchups_clear(struct matchups *list);

/* The same metric on both sides of a matchup. */
struct contest {
    const struct matchup *matchup;
    struct side base, candidate;
    struct question question;
};

/* Measures the effect as the design of the experiment allows. */
typedef struct effect contest_judge(const struct contest *contest, void *context);

/*
 * Appends for each matchup its primary comparison, and unless criteria->by chose that one, those of
 * its other metrics of interest. The intervals are widened for their number. A matchup with a
 * failure, or without the metric, gets an inconclusive comparison that says so.
 */
void matchups_judge(const struct matchups *list, const struct criteria *criteria,
                    contest_judge *judge, void *context, struct comparisons *out);

/* Whether `by`, as in struct criteria, names something that the benchmark has. */
bool benchmark_offers(const struct benchmark *benchmark, const char *by);
