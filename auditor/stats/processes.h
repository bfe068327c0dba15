/* A metric seen as its processes: iterations of one process are not independent evidence. */
#pragma once

#include "core/model/metric.h"

struct process {
    uint32_t number;
    uint32_t layout;      /* of its build; 0 is the build as it is */
    const double *values; /* its measured samples, in order */
    size_t count;         /* at least 1 */
    size_t warmups;       /* its samples that were set aside as warmup */
};

struct processes {
    struct process *items; /* those with a measured sample, in order */
    size_t count;
    double *values; /* all measured samples, in order */
    size_t value_count;
    const char *unit; /* the metric's */
};

/* It leaves each layout at 0. */
struct processes processes_of(const struct metric *metric);
void processes_clear(struct processes *processes);

/* Whether the processes have several samples each, on the whole. */
bool processes_iterate(const struct processes *processes);

/* What stands for a set of samples. */
struct statistic {
    bool mean;
    double quantile; /* unless `mean`: a fraction; 0 is the minimum */
};

#define STATISTIC_MEDIAN ((struct statistic){.quantile = 0.5})
#define STATISTIC_MIN ((struct statistic){.quantile = 0})

/* "median", "mean", "min", "p99", "p99.9". */
bool statistic_parse(const char *text, struct statistic *out);

bool statistic_is_median(struct statistic statistic);
bool statistic_is_min(struct statistic statistic);

/* NaN if there are too few values for it. */
double statistic_of(struct statistic statistic, const double *values, size_t count);

/* The same from a summary; NaN for one that summaries do not keep. */
double statistic_in(struct statistic statistic, const struct summary *summary);

/* The statistic of each process, for the caller to free; NULL if one is too short for it. */
double *processes_reduce(const struct processes *processes, struct statistic statistic);
