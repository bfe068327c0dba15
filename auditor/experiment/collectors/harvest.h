/* Gathers what a harness reported in each of its executions into the benchmarks of one run. */
#pragma once

#include "auditor/experiment/collectors/collector.h"

/* The processes of `reported` are numbered on from those that the run already has. */
void harvest_add(struct run *run, const struct run *reported, const struct ended *ended);

/* After that: a benchmark with one of these own names that it did not report gets no verdict. */
void harvest_expect(struct run *run, const struct strlist *names, const struct ended *ended);

/* One that most rounds lacked gets none either. It was due in `rounds_max` of them at most. */
void harvest_exclude_rare(struct run *run, const struct benchmark *command, uint32_t rounds_max);

/* What a failed command reported has failed too; and a reported failure puts its figures in doubt.
 */
void harvest_share_failures(struct run *run, struct benchmark *command);

/* Puts the benchmarks of one own name together, in the order of their variants. */
void harvest_sort(struct run *run, bool commands_first);
