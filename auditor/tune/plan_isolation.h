/* Keeping the kernel's own work off the benchmark's CPUs. */
#pragma once

#include "auditor/tune/planner.h"

void plan_irqs(const struct planner *planner);

/* Moves the kernel's unbound workqueues, which no cpuset holds, off the shield's cores. */
void plan_around_shield(const struct planner *planner);

/* Has `step` journal the IRQs that the kernel will move when CPUs go offline. */
void plan_protect_irqs(const struct planner *planner, struct tune_step *step);

/* What needs a reboot: only advice. */
void plan_boot_arguments(const struct planner *planner);
