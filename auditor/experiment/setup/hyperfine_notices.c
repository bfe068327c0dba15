#include "auditor/experiment/setup/hyperfine_notices.h"

#include "core/base/text.h"
#include "probes/program/program.h"

static bool are_all_programs(const struct strlist *words)
{
    for (size_t i = 0; i < words->count; i++) {
        AUTO_FREE char *path = NULL;

        if (program_find(words->items[i], NULL, &path, NULL) < 0)
            return false;
    }
    return words->count > 1;
}

/* Variants on an axis that hyperfine lacks are not what it would count as several commands. */
static bool has_several_commands(const struct spec *spec, const struct run *run)
{
    for (size_t i = 1; i < run->variant_count; i++)
        if (!text_equal(run->variants[i]->command_name, run->variants[0]->command_name))
            return true;
    return spec->plan.scans.count || spec->plan.lists.count;
}

void hyperfine_notices_give(const struct experiment *experiment)
{
    const struct spec *spec = experiment->spec;
    const struct strlist *program = &spec->commands.program;
    const struct plan *plan = &experiment->plan;

    if (spec->kind != KIND_RUN)
        return;
    if (are_all_programs(program))
        experiment_notice(experiment,
                          "the words after -- are one command, `%s` with arguments, although each "
                          "is a program; to time each, as hyperfine would, leave out the --",
                          program->items[0]);
    if (plan->count > 1 && plan->commands[0].hooks[HOOK_SETUP] && plan_shares_setup(plan) &&
        spec->sampling.order != ORDER_CHOICE_SEQUENTIAL &&
        has_several_commands(spec, experiment->run))
        experiment_notice(
            experiment,
            "one --setup serves all %zu commands, which take turns; if each needs a "
            "fresh one, as hyperfine gives it, add --order sequential or use --prepare",
            plan->count);
}
