/* What the files that plan a tuning share. Planning only reads. */
#pragma once

#include "auditor/tune/request.h"
#include "auditor/tune/steps.h"
#include "core/model/facts.h"

struct planner {
    const struct sysroot *root;
    const struct facts *facts; /* the audit's, so that `check` and `tune` agree */
    const struct tune_request *request;
    struct tune_steps *steps;
    struct cpuset online;   /* now */
    struct cpuset staying;  /* once SMT is as requested */
    struct cpuset tuned;    /* the chosen CPUs with their siblings, which share the clock; or all */
    struct cpuset isolated; /* by the boot arguments */
    struct cpuset reserved; /* to be kept quiet: the chosen CPUs, else the isolated ones */
};

/* Adds a step, which journals the present value; NULL if that cannot be read. */
struct tune_step *planner_set(const struct planner *planner, enum knob knob, const char *path,
                              const char *to);

/* Has `step` journal another file too, whose value the kernel would lose through its write. */
void planner_protect(const struct planner *planner, struct tune_step *step, enum knob knob,
                     const char *path);

/* The hardware threads of every core that one of `cpus` is on. */
struct cpuset planner_cores(const struct planner *planner, const struct cpuset *cpus);

/* Turbo, the governor, the energy preference and the frequency limits. */
void plan_frequency(const struct planner *planner);

void plan_irqs(const struct planner *planner);

/* Moves the kernel's unbound workqueues, which no cpuset holds, off the shield's cores. */
void plan_around_shield(const struct planner *planner);

/* Has `step` journal the IRQs that the kernel will move when CPUs go offline. */
void plan_protect_irqs(const struct planner *planner, struct tune_step *step);

/* What needs a reboot: only advice. */
void plan_boot_arguments(const struct planner *planner);
