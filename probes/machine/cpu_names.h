/* What a CPU is called. */
#pragma once

#include "core/base/memory.h"

/* A field that is not known is NULL. `{0}` is empty. */
struct cpu_names {
    char *vendor;
    char *model;
    char *signature; /* the numbers that tell revisions apart */
};

/* From the processor that we run on. False on other architectures than x86, or without libcpuid. */
bool cpu_names_from_cpuid(struct cpu_names *out);

/* From /proc/cpuinfo of any architecture. For x86, its first paragraph is enough. */
void cpu_names_from_cpuinfo(const char *cpuinfo, struct cpu_names *out);

/* The architecture as uname calls it, or NULL, judging by the form of /proc/cpuinfo. */
const char *cpu_arch_from_cpuinfo(const char *cpuinfo);

void cpu_names_clear(struct cpu_names *names);
