/* The judges of rules_run: how the commands of an experiment behaved. Each may add a finding. */
#pragma once

#include "auditor/rules/rule.h"
#include "core/model/benchmark.h"

void run_judge_settings(const struct facts *before, const struct facts *after,
                        struct findings *out);

/* `command` has shell syntax, and the user chose no shell. */
void run_judge_shell_syntax(const char *command, bool through_shell, size_t variants,
                            struct findings *out);

/* `leaky` of its `executions` left a process running. `benchmark` may be NULL. */
void run_judge_strays(const char *benchmark, uint64_t leaky, uint64_t executions,
                      const char *stray_name, bool kept, struct findings *out);

/* The job was stopped and continued during `suspended` of them. */
void run_judge_suspension(const char *benchmark, uint64_t suspended, uint64_t executions,
                          struct findings *out);

/* Exit codes that --ignore-failure let pass. */
void run_judge_exits(const struct benchmark *benchmark, struct findings *out);

void run_judge_disturbance(const struct benchmark *benchmark, struct findings *out);
