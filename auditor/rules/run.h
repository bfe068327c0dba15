/* The judges of rules_run: how the commands of an experiment behaved. Each may add a finding. */
#pragma once

#include "auditor/rules/rule.h"
#include "core/model/benchmark.h"

void run_judge_settings(const struct facts *before, const struct facts *after,
                        struct findings *out);

/* Exit codes that --ignore-failure let pass. */
void run_judge_exits(const struct benchmark *benchmark, struct findings *out);

void run_judge_disturbance(const struct benchmark *benchmark, struct findings *out);
