/* Observes a machine: every fact of core/model/catalogue/machine.def. */
#pragma once

#include "core/model/facts.h"
#include "probes/machine/sysroot.h"

struct machine_request {
    struct cpuset cpus; /* the benchmark's; empty: wherever this process may run */
    int pid;            /* whose affinity, ASLR and opt-ins to read; 0: our own */
    bool aslr_off;      /* the benchmark will be started without address randomisation */
    bool exhaustive;    /* also read what only another choice of CPUs would need */
    bool settings_only; /* leave out heat, load, other tasks and interrupts, which cost the most */
};

/* Never sleeps. Fails only if a requested CPU is not online. */
int machine_observe(const struct sysroot *root, const struct machine_request *request,
                    struct facts *out, struct error *err);
