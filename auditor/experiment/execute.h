/* One variant's part in one round: the hooks, the execution, and what is recorded of it. */
#pragma once

#include "auditor/experiment/collectors/collector.h"

/*
 * STEP_FAILED if the hook failed, with `out_failure` saying how. `round` is NULL for --setup and
 * --cleanup.
 */
enum step execute_hook(struct experiment *experiment, const struct command *command, enum hook hook,
                       const struct round *round, char **out_failure);

/* Brings the machine into the conditions of that command's block; with NULL, back out of any. */
enum step execute_switch(struct experiment *experiment, const struct command *command);

/* Finds the program, unless that has been done. */
enum step execute_admit(struct experiment *experiment, struct command *command);

/*
 * Executes it between its hooks: timed, or as that collector's untimed execution. A very short one
 * may be recorded only later: call execute_settle before reading samples.
 */
enum step execute_for(struct experiment *experiment, struct command *command,
                      const struct round *round, const struct collection *collection);
enum step execute_settle(struct experiment *experiment);

/* Starts two at once, on the launchers for sharing and in that order, between the hooks of both. */
enum step execute_together(struct experiment *experiment, struct command *const commands[static 2],
                           const struct round *round);

/*
 * For a collector: executes the command behind the words of `prefix` (a tool; may be NULL),
 * with `variables` in place of the command's own. Its output is hidden. STEP_FAILED does not take
 * the variant out: `out_failure` then says how it ended, with its stderr on further lines.
 */
enum step execute_untimed(struct experiment *experiment, struct command *command,
                          const struct strlist *prefix, const struct pairs *variables,
                          char **out_failure);

/* The same, for what it prints. */
enum step execute_sampled(struct experiment *experiment, struct command *command,
                          const struct pairs *variables, struct output_sample *out);

/* Takes the variant out of the experiment, unless its execution is on trial. */
void execute_fail(struct experiment *experiment, struct command *command, const char *failure);
