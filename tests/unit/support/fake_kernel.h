/*
 * A fixture tree that answers writes as a kernel does, quirks included. All of its state is in
 * files, so it outlives a process that is killed. It has two cores, with CPUs 0-1 and 2-3, and
 * one process, 77, in the cgroup /login.
 */
#pragma once

#include "auditor/tune/knobs.h"
#include "probes/machine/topics/cgroup.h"
#include "tests/unit/support/unit.h"

#define POLICY(number) SYS_CPU "/cpufreq/policy" #number

enum fake_driver {
    FAKE_INTEL_PSTATE, /* active: no_turbo, a forced EPP, a base frequency */
    FAKE_AMD_PSTATE,   /* passive: global and per-policy boost, generic governors */
    FAKE_AMD_EPP,      /* active, with a preference that reads as "dynamic(profile:X)" */
    FAKE_ACPI_CPUFREQ, /* as in Linux 6.6 to 6.9: each policy shows boost as 0 while it boosts */
};

struct fake_kernel {
    struct scratch *tree;
    struct sysroot root;
    struct tune_target target;
    const char *refused_path; /* writes to it fail with EPERM */
    int moments_left; /* SIGKILL comes at that moment: each write has one before and after */
};

struct fake_kernel *fake_kernel_new(enum fake_driver driver);
void fake_kernel_free(struct fake_kernel *kernel);
DEFINE_SCOPED(fake_kernel);

/* A write that must be accepted, as if by the machine's owner. */
void fake_kernel_set(struct fake_kernel *kernel, const char *path, const char *value);

bool fake_kernel_holds(const struct fake_kernel *kernel, const char *path, const char *value);

/* Every setting, with the requests behind the limits and any write made out of order. */
char *fake_kernel_state(const struct fake_kernel *kernel);
