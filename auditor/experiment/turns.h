/* A runner's work in one turn: the hooks, the execution, and what is recorded of it. */
#pragma once

#include "auditor/experiment/runner.h"

/*
 * STEP_FAILED if the hook failed, with `out_failure` saying how. `turn` is NULL for
 * --setup and --cleanup.
 */
enum step turns_hook(struct runner *runner, const struct subject *subject, enum hook hook,
                     const struct turn *turn, char **out_failure);

/* Finds the program, unless that has been done. */
enum step turns_admit(struct runner *runner, struct subject *subject);

/* Executes as many of them as need nothing done in between; turns_take then records those. */
void turns_run_ahead(struct runner *runner, const struct turn *turns, size_t count);

enum step turns_take(struct runner *runner, const struct turn *turn, double *out_value);

/* Takes the subject out of the experiment. */
void turns_fail(struct runner *runner, struct subject *subject, const char *failure);
