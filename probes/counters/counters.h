/* Performance counters for one sample at a time. */
#pragma once

#include "core/model/benchmark.h"
#include "probes/counters/counter.h"

/* `{0}` counts nothing. */
struct counters {
    struct counter *items;
    size_t count;
    char *notice; /* one line to show once: what cannot be counted, why, and the remedy; or NULL */
};

/*
 * Resolves the words of --counters: events, "default" or "none". A name that means nothing is an
 * error; an event that cannot be counted here is not. Clear the counters in either case.
 */
int counters_init(struct counters *counters, const struct strlist *names,
                  const struct perf_kernel *kernel, struct error *err);
void counters_clear(struct counters *counters);

/* Records among a benchmark's workload facts whether time in the kernel is counted. */
void counters_describe(const struct counters *counters, struct facts *workload);

/* Adds the metrics that counters_read may fill, still empty. */
void counters_declare(const struct counters *counters, struct benchmark *benchmark);

/*
 * Opens fresh counters on `parent`, which must be waiting to start the command and start nothing
 * else. They count its children from their exec on, with all their threads and descendants.
 */
void counters_open(struct counters *counters, pid_t parent);

/*
 * After the command has ended: adds a sample to the metric of each event and ratio, and closes the
 * counters. An event without samples has the reason as its note. Add the sample's rusage metrics
 * first: they stand in for faults, switches and CPU time where the kernel refuses to count those.
 */
void counters_read(struct counters *counters, struct benchmark *benchmark, uint32_t process,
                   uint32_t flags);
