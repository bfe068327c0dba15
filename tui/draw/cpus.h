/* The CPUs of a live reading. */
#pragma once

#include "auditor/rules/cpu_table.h"
#include "probes/noise/live.h"
#include "tui/draw/lines.h"

struct cpu_scene {
    const struct live_reading *reading;
    struct cpu_table table;
    bool isolation_known;
    bool still; /* a capture, which has no load: its cells show the clock instead */
};

/* A row a CPU, in as many columns as the height of `out` needs and its width allows. */
void cpus_list(struct lines *out, const struct cpu_scene *scene);

/* A cell a CPU, under a line for each group of CPUs that are set up alike. */
void cpus_fold(struct lines *out, const struct cpu_scene *scene);
