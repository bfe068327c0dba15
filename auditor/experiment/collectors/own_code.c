/*
 * --revisions: each checkout starts as its build left it, and each command's first execution is
 * watched, to see that it runs its own revision's code.
 */
#include <stdlib.h>
#include <string.h>

#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/revisions/git.h"
#include "auditor/revisions/provenance.h"
#include "auditor/rules/rule.h"
#include "core/base/label.h"
#include "core/base/text.h"

struct watched {
    bool done;
    char *gap; /* why not all that it used is known, to follow "as"; else NULL */
    struct provenance provenance;
};

struct own_code {
    struct watched *commands; /* one a variant; none if nothing is compared */
    size_t count;
    struct strlist tracked;
    struct command *present; /* the one that is being watched */
    int64_t began_ns;
};

static bool wanted(const struct spec *spec)
{
    return spec->plan.revisions.count > 0;
}

static int open_own_code(struct experiment *experiment, void **out_state, struct error *err)
{
    struct own_code *own = *out_state = xcalloc(1, sizeof *own);

    (void)err;
    if (experiment->builds->revisions.count > 1 || experiment->spec->baseline)
        own->count = experiment->plan.count;
    own->commands = xcalloc(own->count, sizeof *own->commands);
    return 0;
}

static void close_own_code(void *state)
{
    struct own_code *own = state;

    for (size_t i = 0; i < own->count; i++) {
        free(own->commands[i].gap);
        provenance_clear(&own->commands[i].provenance);
    }
    free(own->commands);
    strlist_clear(&own->tracked);
    free(own);
}

static int begin(void *state, struct experiment *experiment, struct error *err)
{
    struct own_code *own = state;
    int rc =
        builds_begin_use(experiment->builds, experiment->observer, &experiment->variables, err);

    if (rc == 0 && own->count)
        rc = git_list(GIT_IN(experiment->builds->repository.top),
                      GIT_WORDS("ls-files", "-z", "--recurse-submodules"), &own->tracked, err);
    /* The clock that dates files. */
    own->began_ns = clock_read_ns(CLOCK_REALTIME_COARSE);
    return rc;
}

static int enter(void *state, struct experiment *experiment, struct command *command,
                 struct error *err)
{
    struct own_code *own = state;

    (void)experiment, (void)err;
    if (!own->count || own->commands[command->variant->position].done)
        return 0;
    own->present = command;
    command->watch = file_watch_new();
    command->trial = TRIAL_OPEN;
    return 0;
}

/* It is said again at the end, for the benchmarks that a harness has reported since. */
static void withhold_verdict(struct run *run, const struct variant *variant,
                             const struct provenance *found)
{
    for (size_t i = 0; found->foreign && i < run->benchmark_count; i++) {
        if (run->benchmarks[i]->variant != variant)
            continue;
        free(run->benchmarks[i]->doubt);
        run->benchmarks[i]->doubt = xasprintf("%s; %s", found->foreign, found->remedy);
    }
}

/* A hook may have started a server from the checkout, or a container may have been given it. */
static void judge_idle_checkout(const struct command *command, const char *text,
                                struct watched *watched)
{
    if (strstr(text, "{here}"))
        return;
    if (command->hooks[HOOK_SETUP] || command->hooks[HOOK_PREPARE] || strstr(text, "{tree}")) {
        watched->gap = xstrdup("it opened no file of its checkout itself");
        return;
    }
    watched->provenance.foreign =
        xasprintf("ran %s and used no file of its checkout", command_measured(command)->path);
    watched->provenance.remedy = xstrdup("give the program's path from the checkout, such as "
                                         "build/app, and make it with --build");
}

static void leave(void *state, struct experiment *experiment)
{
    struct own_code *own = state;
    struct command *command = TAKE(own->present);

    if (!command)
        return;

    struct watched *watched = &own->commands[command->variant->position];
    struct provenance *found = &watched->provenance;
    SCOPED(file_watch) watch = TAKE(command->watch);
    AUTO_FREE char *text =
        xasprintf("%s\n%s", command->variant->command, command->server ? command->server_text : "");

    file_watch_read(watch);
    provenance_find(&(struct side){builds_of(experiment->builds, command->variant), watch, text,
                                   &own->tracked, own->began_ns},
                    found);
    watched->done = true;
    watched->gap = xstrdup(watch->gap                       ? watch->gap
                           : command->trial == TRIAL_FAILED ? "it failed while it was watched"
                                                            : NULL);
    if (!watched->gap && !found->foreign && !found->own.list.count && !found->uses_product &&
        !command->benchmark->failed && !interrupt_signal())
        judge_idle_checkout(command, text, watched);
    withhold_verdict(experiment->run, command->variant, found);
}

/* What differs may be in a server that --setup started, which is not watched. */
static bool is_identical(const struct own_code *own, const struct experiment *experiment,
                         const struct command *base, const struct command *candidate)
{
    const struct watched *sides[] = {&own->commands[base->variant->position],
                                     &own->commands[candidate->variant->position]};
    const struct strlist *files = &sides[0]->provenance.own.list;
    bool same = files->count && files->count == sides[1]->provenance.own.list.count &&
                !base->hooks[HOOK_SETUP];

    for (size_t i = 0; i < ARRAY_LEN(sides); i++)
        same &= !sides[i]->gap && !sides[i]->provenance.foreign;
    for (size_t i = 0; same && i < files->count; i++)
        same =
            strset_find(&sides[1]->provenance.own, files->items[i], NULL) &&
            builds_have_alike(builds_of(experiment->builds, base->variant),
                              builds_of(experiment->builds, candidate->variant), files->items[i]);
    return same;
}

static void report_identity(const struct own_code *own, const struct experiment *experiment,
                            const struct command *candidate)
{
    const struct command *base = plan_base_revision(&experiment->plan, candidate);
    const struct strlist *files = &own->commands[base->variant->position].provenance.own.list;
    const char *first = variant_value(base->variant, AXIS_REVISION);
    const char *second = variant_value(candidate->variant, AXIS_REVISION);
    struct findings *findings = &experiment->run->findings;

    if (base == candidate)
        return;
    if (text_equal(base->places.tree, candidate->places.tree))
        rule_report(rules_run, "run.same_program", FINDING_INFO, NULL, findings,
                    "`%s` and `%s` are the same commit, so their programs are identical", first,
                    second);
    else if (is_identical(own, experiment, base, candidate))
        rule_report(rules_run, "run.same_program", FINDING_INFO, NULL, findings,
                    "the code is identical in `%s` and `%s`, shared libraries included: `%s`%s",
                    first, second, files->items[0],
                    files->count > 1 ? label_printf(" and %zu more file%s", files->count - 1,
                                                    text_plural(files->count - 1))
                                           .text
                                     : "");
}

static void conclude(void *state, struct experiment *experiment)
{
    const struct own_code *own = state;
    struct run *run = experiment->run;

    for (size_t i = 0; i < own->count; i++) {
        const struct command *command = &experiment->plan.commands[i];
        const struct watched *watched = &own->commands[i];
        const struct provenance *found = &watched->provenance;
        const char *name = command->variant->name;

        withhold_verdict(run, command->variant, found);
        if (found->foreign)
            text_set(&rule_report(rules_run, "run.foreign_code", FINDING_FAIL, name, &run->findings,
                                  "it %s", found->foreign)
                          ->fix,
                     found->remedy);
        else if (watched->gap && !command->benchmark->failed && !interrupt_signal())
            rule_report(rules_run, "run.foreign_code", FINDING_WARN, name, &run->findings,
                        "whether it ran its own revision's code is not known, as %s", watched->gap);
        report_identity(own, experiment, command);
    }
    builds_end_use(experiment->builds);
}

const struct collector collector_own_code = {.wanted = wanted,
                                             .open = open_own_code,
                                             .close = close_own_code,
                                             .begin = begin,
                                             .enter = enter,
                                             .leave = leave,
                                             .conclude = conclude};
