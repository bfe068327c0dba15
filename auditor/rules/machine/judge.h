/* What the judges of machine rules share. */
#pragma once

#include "auditor/rules/rule.h"
#include "core/base/units.h"
#include "probes/machine/cpu_map.h"

#define FIX_TUNE "`sudo benchvet tune`"
#define FIX_TUNE_WITH "`sudo benchvet tune --with " /* then a topic and a backtick */
#define FIX_IRQBALANCE "`sudo systemctl stop irqbalance`"

/* One of `cpus` to pin to: a low one, which stays online when SMT is turned off, but not CPU 0. */
int cpu_to_advise(const struct cpuset *cpus);

/* Advises pinning the benchmark to `cpus`. */
void judge_fix_pin(struct ruling *out, const struct cpuset *cpus);

bool fact_is(const struct facts *facts, enum fact_id id, const char *value);

/* NaN, and empty, if unknown. */
double fact_real(const struct facts *facts, enum fact_id id);
struct cpuset fact_cpus(const struct facts *facts, enum fact_id id);

/* The values of a per-CPU fact on the benchmark's CPUs; false if none of them has one. */
bool chosen_values(const struct facts *facts, enum fact_id common, enum fact_id by_cpu,
                   struct cpu_map *out);

/* The status for values that are all good: a pass, or unknown if a chosen CPU has none. */
enum finding_status judge_pass_if_complete(struct ruling *out, const struct facts *facts,
                                           const struct cpu_map *values);

/* CPUs that the scheduler keeps other work off, by boot argument or by partition. */
struct cpuset isolated_cpus(const struct facts *facts);

/* Those and the shield's, among which the scheduler still balances. */
struct cpuset reserved_cpus(const struct facts *facts);

/* Whether the kernel was built without nohz_full, and so ignores that argument. */
bool lacks_nohz_full(const struct facts *facts);

/* CPUs that get no timer ticks while they run one task. */
struct cpuset tickless_cpus(const struct facts *facts);

/* Those of `cpus` that irqbalance may move interrupts to: none, unless it is known to run. */
struct cpuset irqbalance_reach(const struct facts *facts, const struct cpuset *cpus);

/* Whether intel_pstate's own limit, which scaling_max_freq need not show, holds the clock down. */
bool perf_is_capped(const struct facts *facts);

enum finding_status judge_mitigations(const struct facts *facts, struct ruling *out);

/* The same in brief: "on, 2 open", "none"; "" if it is unknown. */
struct label mitigation_words(const struct facts *facts);

/* "CPU 3", "CPUs 0-7", or for a list too long for a sentence "40 CPUs (0,2,4,…)". */
struct label format_cpus(const struct cpuset *cpus);

/* "a on CPUs 0-3, b on CPU 4". */
char *format_cpu_map(const struct cpu_map *map);
