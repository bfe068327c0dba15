/* What the probes of this folder share. Others use machine.h. */
#pragma once

#include "core/model/facts.h"
#include "probes/machine/cpus.h"

/* Reasons read the same on a machine and on its snapshot, and claim no more than was seen. */
#define NOT_IN_SYS "not shown in /sys"
#define NOT_IN_PROC "not shown in /proc"
#define NOT_PERMITTED "this user may not read it"
#define NO_FREQUENCY_DRIVER "no frequency driver is visible"

struct machine {
    const struct sysroot *root;
    bool aslr_off, exhaustive, settings_only; /* as in the request */
    struct facts *facts;
    char *cpuinfo; /* its first paragraph; NULL if missing */
    char *process; /* the folder of the process that stands for the benchmark: "proc/self" */
    char *status;  /* its file of that name; NULL if missing */
    struct cpuset online;
    struct cpuset chosen; /* the benchmark's CPUs */
    struct cpufreq_policies policies;
};

/* Records why the read that has just failed did so: `absent`, unless errno says it was denied. */
void probe_mark(struct machine *machine, enum fact_id id, const char *absent);

/* Records `value`; or, if that is NULL or empty, `absent` as the reason. */
void probe_set(struct machine *machine, enum fact_id id, const char *value, const char *absent);

/* Records `value` if it is `known`; else as probe_mark. */
void probe_number(struct machine *machine, enum fact_id id, bool known, int64_t value,
                  const char *absent);

/* Each records a file as a fact, or the reason why not. A switch is "off" for 0, else "on". */
void probe_text(struct machine *machine, enum fact_id id, const char *path);
void probe_integer(struct machine *machine, enum fact_id id, const char *path);
void probe_switch(struct machine *machine, enum fact_id id, const char *path);
void probe_cpu_list(struct machine *machine, enum fact_id id, const char *path);

/* Whether to look at what matters only to a benchmark that is kept to some of the CPUs. */
bool probe_wants_neighbours(const struct machine *machine);

void probe_cpus(struct machine *machine); /* the first: it finds `online` */
void probe_activity(struct machine *machine);
void probe_cgroup(struct machine *machine);
void probe_core_types(struct machine *machine);
void probe_frequency(struct machine *machine);
void probe_identity(struct machine *machine);
void probe_interrupts(struct machine *machine);
void probe_kernel(struct machine *machine);
void probe_memory(struct machine *machine);
void probe_mitigations(struct machine *machine);
void probe_numa(struct machine *machine);
void probe_platform(struct machine *machine);
void probe_power(struct machine *machine);
void probe_tasks(struct machine *machine);
void probe_thermal(struct machine *machine);
void probe_topology(struct machine *machine);
