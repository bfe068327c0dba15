/*
 * Measures the live machine by running on it. Jitter and clock speed come from timing one small
 * piece of arithmetic again and again.
 */
#pragma once

#include "core/model/facts.h"

/*
 * Sets the measure.* facts, in about a second. It visits `cpus` (NULL or empty: our own affinity)
 * one by one, or eight spread over them, and then returns to its own.
 */
void measure_machine(const struct cpuset *cpus, struct facts *out);

/* What the timings of one CPU show. Fractions are NaN where there were too few timings. */
struct spin_result {
    int64_t total_ns;
    int64_t lost_ns;        /* to interrupts, other tasks and the hypervisor */
    int64_t longest_gap_ns; /* the longest of those interruptions */
    double speed_spread;    /* of the uninterrupted speed from moment to moment, as a fraction */
    double pair_squares;    /* the sum of squared log ratios of neighbouring 5 ms pieces of work */
    size_t pairs;
};

/* Keeps the calling thread busy for `duration_ns`, wherever it runs. */
struct spin_result spin_measure(int64_t duration_ns);

/* `times_ns` are those of equal pieces of work that were done back to back. */
struct spin_result spin_analyse(const int64_t *times_ns, size_t count);

/* Takes another CPU's result into `total`. Speeds are not compared across CPUs, as cores differ. */
void spin_result_add(struct spin_result *total, const struct spin_result *more);

/* The share of the time that was lost. */
double spin_jitter(const struct spin_result *result);

enum {
    SPIN_RESOLUTION_ROUNDS = 100
};

/* The difference that so many interleaved rounds would find four times in five, as a fraction. */
double spin_resolution(const struct spin_result *result);
