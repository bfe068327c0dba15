/* A metric: one measured quantity of one benchmark, with its raw samples in order. */
#pragma once

#include "core/base/memory.h"
#include "core/model/catalogue/metrics.h"

/* Stored in histories: never renumber. */
enum sample_flag {
    SAMPLE_WARMUP = 1 << 0,      /* kept, but in no estimate */
    SAMPLE_FAILED = 1 << 1,      /* likewise: its execution crashed, timed out or failed */
    SAMPLE_DISTURBED = 1 << 2,   /* waited for a CPU; still counts */
    SAMPLE_SCALED = 1 << 3,      /* a multiplexed counter, extrapolated to the whole execution */
    SAMPLE_UPPER_BOUND = 1 << 4, /* the least that can be read: the truth may be lower */
};

#define TICKS_COARSE 50 /* a median of no more ticks of its clock moves in steps of 2% or more */

struct sample {
    double value; /* finite */
    /*
     * The process that it came from, counted from 0 within the benchmark, warmups included. The
     * samples of a process are adjacent. benchmark_round gives its round.
     */
    uint32_t process;
    uint32_t flags;
};

/* Of the measured samples. What there are too few samples for is NaN. */
struct summary {
    size_t n;
    double median, median_low, median_high; /* with its 95% interval */
    double mean, stddev, mad;
    double min, max, p95, p99;
};

struct metric {
    char *name;
    char *unit; /* UNIT_NS, UNIT_BYTE, UNIT_COUNT, or as the source gave it: "req/s" */
    bool higher_is_better;
    bool summary_only; /* each value is a harness's own summary of a process, not an iteration */
    char *note;        /* why it has no samples, or how they are limited; may be NULL */
    /* The step of the last digit that its values were printed with, at its coarsest; 0: exact. */
    double resolution;
    struct sample *samples;
    size_t count;
    struct summary summary; /* filled in by the analysis */
};

/* n is 0 and the rest NaN. */
struct summary summary_empty(void);

struct metric *metric_new(const char *name, const char *unit, bool higher_is_better);
void metric_free(struct metric *metric);
DEFINE_SCOPED(metric);

/* Ignores a value that is not finite: that is no measurement. */
void metric_add(struct metric *metric, double value, uint32_t process, uint32_t flags);

/* Whether it counts: neither warmup nor failed. */
bool sample_is_measured(const struct sample *sample);

/* Its samples, by what became of them. */
struct sample_counts {
    size_t measured, warmup, failed;
    size_t scaled, bounded, processes; /* among the measured ones */
};

struct sample_counts sample_counts_of(const struct metric *metric);

/* The values of the measured samples, in order, in an array for the caller to free. */
double *metric_measured(const struct metric *metric, size_t *out_count);
