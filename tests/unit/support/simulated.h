/* Made-up measurements, for the tests of the statistics and for measuring their error rates. */
#pragma once

#include "auditor/stats/effect.h"
#include "core/base/random.h"

double simulated_normal(struct random *random);

/* Near 1: log-normal with a spread of 3%, and one in fifty doubled by a pause. */
double simulated_time(struct random *random);

/* The level of value `i` of `count`. */
typedef double simulated_shape(size_t i, size_t count);

simulated_shape shape_flat;
simulated_shape shape_warming;  /* starts 50% higher, and loses a tenth of that with each value */
simulated_shape shape_cold;     /* the first sixth is 20% higher */
simulated_shape shape_drifting; /* rises by 20% from start to end */
simulated_shape shape_late;     /* the last 30% are 20% higher */

/* simulated_time times the shape, for the caller to free. */
double *simulated_series(struct random *random, size_t count, simulated_shape *shape);

/* Near 1, with a spread of 3% and a correlation of 0.5 between neighbours; the caller frees it. */
double *simulated_wandering(struct random *random, size_t count);

/* The same spread: half of it is white noise, and half has a correlation of 0.9. */
double *simulated_slow_weeks(struct random *random, size_t count);

/* A time in which each `per_process` consecutive values, times `factor`, are one process. */
struct metric *simulated_metric(const double *values, size_t count, size_t per_process,
                                double factor);

/* An experiment in which the candidate truly takes `factor` times as long. */
struct experiment {
    size_t count; /* rounds; or processes a run */
    double factor;
    size_t base_runs, candidate_runs, precedents;
    double run_spread; /* of the offset that all processes of a run share */
    enum unrest unrest;
    size_t other_benchmarks; /* in the history, with three runs each, to learn the drift from */
    struct aim aim;
};

/* Interleaved rounds on a machine whose speed wanders by 2% a round. */
struct effect simulated_rounds(struct random *random, const struct experiment *experiment);

struct effect simulated_runs(struct random *random, const struct experiment *experiment);

enum {
    SUITE_BENCHMARKS = 50
};

/* How the processes of one benchmark of a suite are dealt to the evidence. */
struct suite_design {
    const char *name;
    size_t base_runs, candidate_runs, processes, precedents;
    bool interleaved;
};

/* Ends with `{0}`. None takes more than ten processes. */
extern const struct suite_design suite_designs[];

/* The verdict on one of SUITE_BENCHMARKS, whose processes have `each` of the values in turn. */
enum verdict simulated_suite_verdict(const struct suite_design *design, const double *values,
                                     size_t each, double factor);

/*
 * In how many of `suites` a benchmark is `worse` or `better`. The first benchmark of each takes
 * `factor` times as long. Noise is 1%, and each process is 30% slower with the chance `share`.
 */
size_t simulated_suites_flagged(struct random *random, const struct suite_design *design,
                                double share, double factor, size_t suites);

/* Of two metrics whose processes of equal number ran in one round. */
struct effect simulated_in_turns(const struct metric *base, const struct metric *candidate,
                                 const struct aim *aim);
