/*
 * The parts of an audit that take time, and so need the live machine. Both look at the CPUs
 * that the benchmark will use; none means our own affinity.
 */
#pragma once

#include "auditor/rules/policy.h"
#include "core/model/facts.h"
#include "core/model/findings.h"

/* Takes about a second. Adds the measure.* and noise.* facts, and the findings on them. */
void preflight_measure(const struct cpuset *cpus, struct facts *facts, struct findings *findings);

/* Told once, when the machine is first found busy; `reason` is a finding's summary. */
typedef void preflight_waiting(const char *reason);

/*
 * Returns as soon as a second passes in which no noise rule warns or fails under the policy, or
 * after `timeout_ns`. Adds the finding noise.wait, which then fails, and the noise.* facts of the
 * last second. `waiting` may be NULL.
 */
void preflight_wait(const struct policy *policy, int64_t timeout_ns, preflight_waiting *waiting,
                    struct facts *facts, struct findings *findings);
