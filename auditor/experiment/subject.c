#include "auditor/experiment/subject.h"

#include <stdlib.h>

#include "auditor/experiment/allocators.h"
#include "auditor/experiment/record/usage.h"
#include "core/base/text.h"
#include "probes/program/program.h"

#define PADDING_VARIABLE "BENCHVET_PADDING"

struct subject subject_make(const struct experiment *experiment, const struct variant *variant,
                            struct run *run)
{
    struct subject subject = {.variant = variant,
                              .benchmark = run_add_benchmark(run, variant->label)};
    struct benchmark *benchmark = subject.benchmark;
    const struct strlist *shell = &experiment->plan.shell;

    pairs_extend(&subject.variables, &experiment->variables);
    plan_invocation(&experiment->plan, variant, &subject.arguments, &subject.variables);
    pairs_extend(&benchmark->parameters, &variant->parameters);
    patterns_declare(&experiment->patterns, benchmark);
    usage_declare(benchmark);
    counters_describe(experiment->counters, benchmark->workload);
    facts_set_text(benchmark->workload, FACT_PROGRAM_COMMAND, variant->command);

    AUTO_FREE char *shell_name =
        strlist_join(&(struct strlist){shell->items, shell->count - 1}, " ");
    facts_set_text(benchmark->workload, FACT_PROGRAM_SHELL,
                   experiment->plan.through_shell ? shell_name : "none");
    return subject;
}

/* The two are dropped if inherited, from a benchvet that runs this one, and then put last. */
static void make_environment(struct subject *subject)
{
    AUTO(strlist) struct strlist inherited = {0};

    process_environment(&subject->variables, &inherited);
    for (size_t i = 0; i < inherited.count; i++)
        if (!text_starts(inherited.items[i], ITERATION_VARIABLE "=") &&
            !text_starts(inherited.items[i], PADDING_VARIABLE "="))
            strlist_add(&subject->environment, inherited.items[i]);
    strlist_add(&subject->environment, ITERATION_VARIABLE "=");
    strlist_add(&subject->environment, PADDING_VARIABLE "=");
}

int subject_admit(struct subject *subject, struct missing_program *out_missing, struct error *err)
{
    const char *allocator = subject->variant->allocator;
    int rc = program_find(subject->arguments.items[0], &subject->variables, &subject->path,
                          &out_missing->reason);

    out_missing->code = -rc;
    if (rc < 0)
        return 0;
    rc = allocator ? allocators_select(allocator, &subject->arguments, &subject->variables, err)
                   : allocators_check_preload(&subject->arguments, &subject->variables, err);
    if (rc < 0)
        return rc;
    make_environment(subject);
    return 0;
}

void subject_inspect(struct subject *subject, struct pairs *hashes)
{
    if (subject->path && !subject->inspected)
        program_observe(&subject->arguments, &subject->variables, hashes,
                        subject->benchmark->workload);
    subject->inspected = subject->path != NULL;
}

char *turn_iteration(const struct turn *turn)
{
    return xasprintf("%s%u", turn->purpose == PURPOSE_WARMUP ? "warmup-" : "", turn->iteration);
}

void subject_vary_environment(struct subject *subject, const struct turn *turn,
                              size_t padding_bytes)
{
    char **last_two = subject->environment.items + subject->environment.count - 2;
    AUTO_FREE char *iteration = turn_iteration(turn);

    free(last_two[0]);
    free(last_two[1]);
    last_two[0] = xasprintf(ITERATION_VARIABLE "=%s", iteration);
    last_two[1] = xasprintf(PADDING_VARIABLE "=%.*d", (int)padding_bytes, 0);
}

void subject_clear(struct subject *subject)
{
    strlist_clear(&subject->arguments);
    pairs_clear(&subject->variables);
    strlist_clear(&subject->environment);
    free(subject->path);
}
