/*
 * The parts of an audit that take time, and so need the live machine. In both, `cpus` are those
 * that the benchmark will use; NULL or empty means our own affinity.
 */
#pragma once

#include "core/facts.h"
#include "core/findings.h"

/* Takes about a second. Adds the measure.* and noise.* facts, and the findings on them. */
void preflight_measure(const struct cpuset *cpus, struct facts *facts, struct findings *findings);

/* Told once, when the machine is first found busy; `reason` is a finding's summary. */
typedef void preflight_waiting(const char *reason);

/*
 * Returns as soon as a second passes in which no noise rule is flagged, or false after
 * `timeout_ns`. Adds the finding noise.wait, which then fails. `waiting` may be NULL.
 */
bool preflight_wait(const struct cpuset *cpus, int64_t timeout_ns, preflight_waiting *waiting,
                    struct findings *findings);
