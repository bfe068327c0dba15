/* Untimed executions under a profiler, for the collectors of instructions and of profiles. */
#pragma once

#include "auditor/analysis/profile/attribution.h"
#include "auditor/experiment/execute.h"
#include "probes/profile/profiler.h"

/* Those of one command. `{0}` is none. */
struct profiled {
    struct recordings rounds;
    char *problem; /* why there are no more, and why those there are do not count; or NULL */
    int64_t spent_ns;
    unsigned dropped; /* rounds in which the profiler failed by chance */
};

/* Adds or drops a round, or sets the problem; after one it does nothing. Gives DONE or STOP. */
enum step profiled_execute(struct profiled *profiled, const struct profiler *profiler,
                           struct experiment *experiment, struct command *command,
                           const struct round *round);

/* How far the rounds' totals lie apart, as a fraction of the least. */
double profiled_spread(const struct profiled *profiled);

/* Whether counts of instructions need another round: to show that they are steady, or how far. */
bool profiled_wants_count(const struct profiled *profiled, double threshold);

void profiled_clear(struct profiled *profiled);

/* What collector_instructions counts of a variant, whole once it concludes; NULL if nothing. */
const struct profiled *instructions_counted(const struct experiment *experiment, size_t variant);

/* Whether the profiles so far put a change down to the allocator, or cannot tell yet. */
bool profile_suspects_allocator(const struct experiment *experiment);

/* Whether --by names the metric `instructions`, or a statistic of it. */
bool instructions_decide(const struct spec *spec);

/* Whether Valgrind is sure to count that, so that the timed rounds decide nothing. */
bool instructions_replace_time(const struct spec *spec);
