/* The CPUs of a live reading. */
#pragma once

#include "auditor/rules/cpu_table.h"
#include "probes/noise/live.h"
#include "tui/draw/lines.h"

/* A row a CPU, in as many columns as are needed to fit the height of `out`, or as there is room
 * for.
 */
void cpus_list(struct lines *out, const struct live_reading *reading,
               const struct cpu_table *table);

/* A cell a CPU, under a line for each group of CPUs that are set up alike. */
void cpus_fold(struct lines *out, const struct live_reading *reading,
               const struct cpu_table *table);
