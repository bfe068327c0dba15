/*
 * What else the machine did over a span of time. The kernel's counters are read at both ends, and
 * nothing runs in between.
 */
#pragma once

#include "core/facts.h"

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

void noise_watch_free(struct noise_watch *watch);
DEFINE_SCOPED(noise_watch);
