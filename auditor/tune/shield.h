/*
 * The shield: a cpuset partition, which takes its CPUs from every other task without a reboot. It
 * needs cgroup v2.
 */
#pragma once

#include <sys/types.h>

#include "auditor/tune/journal.h"
#include "auditor/tune/steps.h"

/* Whether `cpus` can be shielded while `online` are. It only reads, so it needs no root. */
int shield_check(const struct sysroot *root, const struct cpuset *cpus, const struct cpuset *online,
                 struct error *err);

/* Journals the partition, makes it, and moves the process `member` into it. Adds it to `steps`. */
int shield_raise(const struct tune_target *target, struct journal *journal,
                 const struct cpuset *cpus, pid_t member, struct tune_steps *steps,
                 struct error *err);

/* Performs those of a restoring's steps that concern the shield. */
void shield_lower(const struct tune_target *target, struct tune_steps *steps);
