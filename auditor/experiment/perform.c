#include "auditor/experiment/perform.h"

#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "auditor/experiment/conditions/vary.h"
#include "auditor/experiment/process/interrupt.h"
#include "auditor/experiment/rounds.h"
#include "auditor/rules/audit.h"
#include "auditor/rules/run.h"
#include "auditor/tune/holder.h"
#include "core/base/text.h"
#include "db/lookup.h"
#include "probes/noise/watch.h"
#include "probes/program/git.h"
#include "probes/program/program.h"

int spec_check(const struct spec *spec, size_t *out_variants, struct error *err)
{
    SCOPED(run) run = run_new(spec->kind);
    AUTO(experiment) struct experiment experiment = {0};
    const int rc = experiment_design(spec, run, &experiment, err);

    if (out_variants)
        *out_variants = run->variant_count;
    return rc;
}

/* With revisions, the run is of the last one: the others are what that is held against. */
static void record_commit(struct run *run)
{
    const struct variant *last = run->variants[run->variant_count - 1];
    AUTO(git_state) struct git_state git = git_observe(".");

    if (!last->commit)
        git_observe_dirty(&git);
    text_set(&run->commit, last->commit ? last->commit : git.commit);
    run->dirty = last->commit ? last->dirty : git.dirty;
}

static void record_origin(const struct experiment *experiment)
{
    const struct spec *spec = experiment->spec;
    struct spec pinned = *spec;
    struct run *run = experiment->run;

    record_commit(run);
    pinned.plan.revisions = experiment->builds->pinned;
    run->directory = getcwd(NULL, 0);
    text_set(&run->host, host_name().text);
    text_set(&run->project, spec->project);
    text_set(&run->note, spec->note);
    pairs_extend(&run->tags, &spec->tags);
    strlist_extend(&run->arguments, &spec->arguments);
    spec_write(&pinned, &run->spec);
    run->started_ns = clock_wall_ns();
}

/* Before the rounds, whose looks need not wait for a loss that is accepted. */
static int read_accepted(const struct builds *builds, struct criteria *criteria, struct error *err)
{
    const struct revision *revisions = builds->revisions.items;
    int rc = 0;

    for (size_t i = 1; rc == 0 && i < builds->revisions.count; i++) {
        const char *base = revisions[0].commit, *candidate = revisions[i].commit;
        AUTO(strlist) struct strlist names = {0};

        rc = repository_trailers(&builds->repository, base, candidate, ACCEPT_TRAILER, &names, err);
        for (size_t j = 0; j < names.count; j++)
            strlist_add_owned(&criteria->accepted,
                              xasprintf(ACCEPTED_FORMAT, base, candidate, names.items[j]));
    }
    return rc;
}

static int audit(const struct experiment *experiment, struct facts *facts,
                 struct findings *findings, struct error *err)
{
    const struct machine_request request = {.cpus = experiment->policy.cpus,
                                            .aslr_off = experiment->spec->aslr == ASLR_CHOICE_OFF};

    return audit_machine(NULL, &request, facts, findings, err);
}

/* Returns whether the audit keeps it from starting. */
static bool refuse(const struct experiment *experiment)
{
    struct findings *findings = &experiment->run->findings;

    policy_apply(&experiment->policy, findings);
    for (size_t i = 0; i < findings->count; i++)
        if (policy_fails(&experiment->policy, &(struct findings){&findings->items[i], 1}))
            findings_put(&experiment->outcome->refusals, &findings->items[i]);
    if (experiment->outcome->refusals.count)
        experiment->run->status = RUN_FAILED;
    return experiment->outcome->refusals.count > 0;
}

static int measure(struct experiment *experiment, struct error *err)
{
    struct run *run = experiment->run;
    SCOPED(facts) afterwards = facts_new();
    const int rc = rounds_begin(experiment, err);

    if (rc == 0) {
        SCOPED(noise_watch) watch = noise_watch_start(&experiment->policy.cpus);

        noise_watch_finish(watch, rounds_play(experiment), run->facts);
        rules_apply(rules_noise, run->facts, NULL, &run->findings);
        if (audit(experiment, afterwards, NULL, NULL) == 0)
            run_judge_settings(run->facts, afterwards, &run->findings);
        rounds_conclude(experiment);
    }
    rounds_end(experiment);
    return rc;
}

static int tune(struct experiment *experiment, struct holder *holder, struct error *err)
{
    AUTO(strlist) struct strlist notes = {0};
    const struct tune_request request = {.cpus = experiment->policy.cpus,
                                         .shield = experiment->spec->shield,
                                         .vary = vary_topics(experiment)};
    const int rc = holder_start(&request, holder, &notes, err);

    for (size_t i = 0; i < notes.count; i++)
        experiment_notice(experiment, "%s", notes.items[i]);
    return rc;
}

/* Everything that needs the machine to itself. */
static int occupy_machine(struct experiment *experiment, struct error *err)
{
    const struct observer *observer = experiment->observer;
    struct run *run = experiment->run;
    SCOPED(lock) lock = NULL;
    AUTO(holder) struct holder holder = {0};
    struct error unrestored;
    int rc =
        lock_take(&experiment->spec->lock, false, observer->notice, observer->context, &lock, err);

    if (rc < 0)
        return rc;
    lock_announce_cpus(lock, &experiment->policy.cpus);
    lock_environment(lock, &experiment->variables);
    interrupt_catch();
    rc = experiment->spec->tune ? tune(experiment, &holder, err) : 0;
    if (rc == 0)
        rc = audit(experiment, run->facts, &run->findings, err);
    if (rc < 0)
        return rc;
    record_origin(experiment);
    run_fingerprint(run);
    experiment->holder = experiment->spec->tune ? &holder : NULL;
    if (!refuse(experiment))
        rc = measure(experiment, err);
    experiment->holder = NULL;
    if (holder_stop(&holder, &unrestored) < 0)
        experiment_notice(experiment, "%s", unrestored.message);
    return rc;
}

static bool has_no_rival(const struct run *run)
{
    return run->variant_count == 1 && !run->criteria.across;
}

/* Several variants are compared with each other, which is better evidence than any earlier run. */
static int compare_with_earlier(const struct spec *spec, struct history *history,
                                struct outcome *out)
{
    AUTO_FREE char *id = NULL;
    struct run *previous = NULL;
    int rc = 0;

    if (spec->kind == KIND_WRAP && history && has_no_rival(out->run) && !spec->baseline)
        rc = history_previous(history, out->run, &id, &out->error);
    if (id && (rc = select_id(history, id, &previous, &out->error)) == 0)
        runs_add(&out->earlier, previous);
    if (rc < 0 || !out->earlier.count)
        return rc;
    return run_judge_against(history, out->run, &out->earlier, &out->error);
}

/* A baseline holds the runs of all sections, and this one is compared with its own. */
static void join_suite(const struct spec *spec, struct outcome *out)
{
    struct membership *suite = &out->run->suite;
    size_t kept = 0;

    membership_copy(spec->suite, suite);
    if (suite->base == SECTION_BASE_VARIANT && (spec->baseline || has_no_rival(out->run)))
        suite->base = SECTION_BASE_EARLIER;
    for (size_t i = 0; i < out->earlier.count; i++) {
        if (text_equal(out->earlier.items[i]->suite.section, suite->section))
            out->earlier.items[kept++] = out->earlier.items[i];
        else
            run_free(out->earlier.items[i]);
    }
    out->earlier.count = kept;
}

static void store(const struct experiment *experiment, struct outcome *out)
{
    struct error problem;
    const int rc = history_store(experiment->history, out->run, &problem);

    out->stored = rc == 0;
    if (rc < 0 && out->error_rc)
        experiment_notice(experiment, "%s", problem.message);
    else if (rc < 0)
        out->error_rc =
            error_set(&out->error, -rc, "the result is not stored: %s", problem.message);
}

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

/* Command lines that hyperfine takes too, but to mean something else. */
static void tell_of_hyperfine_differences(const struct experiment *experiment)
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

int experiment_perform(const struct spec *spec, const struct observer *observer,
                       struct history *history, struct outcome *out, struct error *err)
{
    AUTO(experiment) struct experiment experiment = {0};
    struct run *run = out->run = run_new(spec->kind);
    int rc = experiment_design(spec, run, &experiment, err);

    /* Before measuring, so that a mistyped baseline costs no time. */
    if (rc == 0 && spec->baseline)
        rc = select_runs(history, spec->project, spec->baseline, &out->earlier, err);
    if (rc == 0)
        rc = read_accepted(experiment.builds, &run->criteria, err);
    if (rc == 0)
        rc = builds_make(experiment.builds, spec, &experiment.plan, observer, &out->broken_revision,
                         err);
    if (rc != 0)
        return rc;
    if (spec->suite)
        join_suite(spec, out);
    experiment.observer = observer;
    experiment.history = spec->no_store ? NULL : history;
    experiment.outcome = out;
    tell_of_hyperfine_differences(&experiment);
    for (size_t i = 0; i < experiment.plan.count; i++)
        strlist_add(&out->given_names, experiment.plan.commands[i].given_name);
    if ((rc = occupy_machine(&experiment, err)) < 0)
        return rc;
    if (out->error_rc && !experiment.measured)
        return error_set(err, -out->error_rc, "%s", out->error.message);

    run_analyse(run);
    policy_apply(&experiment.policy, &run->findings);
    if (!out->error_rc && run->status == RUN_COMPLETE)
        out->error_rc = compare_with_earlier(spec, history, out);
    if (experiment.history && !out->refusals.count)
        store(&experiment, out);
    return 0;
}
