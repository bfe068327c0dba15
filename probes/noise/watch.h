/*
 * What else the machine did over a span of time. The kernel's counters are read at both ends, and
 * nothing runs in between.
 */
#pragma once

#include "core/base/clock.h"
#include "core/model/facts.h"
#include "probes/machine/sysroot.h"

/* The kernel counts CPU time in ticks of 10 ms, so over less than this, CPU times are unknown. */
#define NOISE_SPAN_MIN_NS (100 * NS_PER_MS)
/* For the same reason, less CPU time than this may be no more than rounding. */
#define NOISE_ROUNDING_NS (40 * NS_PER_MS)

struct noise_watch;

/* `cpus` are those that the benchmark may use; NULL or empty means our own affinity. */
struct noise_watch *noise_watch_start(const struct cpuset *cpus);

/*
 * Sets every noise.* fact for the span since the start, for rules_noise to judge.
 *
 * `own_cpu_ns` is the user and system time of our descendants that ended within the span: samples,
 * warmup runs and hooks. That of this process and of its living descendants is found here.
 */
void noise_watch_finish(const struct noise_watch *watch, int64_t own_cpu_ns, struct facts *out);

/* The two halves of those, for any tree and clock. Both readings must be of the same `cpus`. */
struct noise_watch *noise_watch_read(const struct sysroot *root, const struct cpuset *cpus,
                                     int64_t time_ns);
void noise_watch_compare(const struct noise_watch *before, const struct noise_watch *after,
                         int64_t own_cpu_ns, struct facts *out);

void noise_watch_free(struct noise_watch *watch);
DEFINE_SCOPED(noise_watch);
