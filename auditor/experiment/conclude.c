#include "auditor/experiment/conclude.h"

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/conditions/vary.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/rules/run.h"

static void judge_shell(const struct plan *plan, struct findings *findings)
{
    for (size_t i = 0; i < plan->count && !plan->shell_chosen; i++) {
        const struct command *command = &plan->commands[i];

        if (!command_words_need_shell(&command->words))
            continue;
        run_judge_shell_syntax(command->variant->command, plan->through_shell, plan->count,
                               findings);
        return;
    }
}

static void judge_command(const struct experiment *experiment, const struct command *command)
{
    const struct benchmark *benchmark = command->benchmark;
    struct findings *findings = &experiment->run->findings;
    /* A harness's benchmarks take the place of this one. */
    const char *name = command->harvested && experiment->plan.count == 1 ? NULL : benchmark->name;

    if (command->inspected)
        rules_apply(rules_program, benchmark->workload, name, findings);
    if (command->leaky_executions)
        run_judge_strays(name, command->leaky_executions, benchmark->execution_count,
                         command->stray_name, command->keep_strays, findings);
    run_judge_suspension(name, command->suspended_executions, benchmark->execution_count, findings);
    run_judge_exits(benchmark, findings);
    if (!command->harvested)
        run_judge_disturbance(benchmark, findings);
}

void experiment_conclude(struct experiment *experiment)
{
    struct run *run = experiment->run;

    judge_shell(&experiment->plan, &run->findings);
    if (run->order == ORDER_BLOCKS && vary_topics(experiment))
        rule_report(rules_run, "run.blocks", FINDING_INFO, NULL, &run->findings,
                    "the machine was switched before each of up to %d shuffled blocks a variant",
                    BLOCKS_MAX);
    else if (run->order == ORDER_BLOCKS)
        rule_report(rules_run, "run.blocks", FINDING_INFO, NULL, &run->findings,
                    "the variants differ in --setup or --cleanup, or in where those run, so those "
                    "were repeated around "
                    "each of up to %d shuffled blocks a variant",
                    BLOCKS_MAX);
    for (size_t i = 0; i < experiment->plan.count; i++) {
        judge_command(experiment, &experiment->plan.commands[i]);
        if (experiment->plan.commands[i].benchmark->failed || experiment->outcome->trouble)
            run->status = RUN_FAILED;
    }
    if (interrupt_signal())
        run->status = RUN_INTERRUPTED;
    collectors_conclude(experiment);
    run_fingerprint(run);
}
