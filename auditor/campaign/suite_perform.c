/* From the specs of a suite to its runs and its gate. */
#include "auditor/campaign/suite.h"

#include <string.h>

#include "auditor/analysis/comparison/join.h"
#include "auditor/analysis/run/analysis.h"
#include "auditor/campaign/suite_changes.h"
#include "auditor/experiment/process/interrupt.h"
#include "core/base/text.h"
#include "probes/harness/request.h"

struct performance {
    const struct suite *suite;
    const struct observer *observer;
    struct history *history;
    struct suite_outcome *out;
    const char *built;     /* the build that ran last in the checkout itself */
    size_t idle;           /* sections that were found, and have nothing to measure */
    struct strlist broken; /* see suite_build_key */
    bool over;
};

PRINTF_LIKE(2, 3) static void tell(const struct performance *performance, const char *format, ...)
{
    AUTO(strbuf) struct strbuf text = {0};

    STRBUF_ADD_ARGUMENTS(&text, format);
    performance->observer->notice(performance->observer->context, strbuf_text(&text));
}

static void note_error(const struct performance *performance, const char *section,
                       const char *cause)
{
    tell(performance, "%s: %s", section, cause);
    strlist_add_owned(&performance->out->errors, xasprintf("%s: %s", section, cause));
}

struct spec suite_trial(const struct spec *spec)
{
    static const struct spec defaults = SPEC_DEFAULTS;
    struct spec trial = *spec;

    trial.plan.revisions.count = 1;
    trial.sampling = defaults.sampling;
    trial.sampling.runs = 1;
    trial.sampling.timeout_ns = spec->sampling.timeout_ns;
    trial.gate = defaults.gate;
    trial.baseline = NULL;
    trial.profile = trial.count_instructions = trial.count_allocations = false;
    trial.no_store = true;
    return trial;
}

bool suite_blames_revision(int rc, const struct outcome *outcome)
{
    return rc == BUILD_FAILED || outcome->error_rc;
}

char *suite_build_key(const struct spec *spec, const char *revisions)
{
    return xasprintf("%s\n%s\n%s", revisions, spec->build ? spec->build : "",
                     spec->directory ? spec->directory : "");
}

static bool base_can_run(const struct performance *performance, const struct spec *spec)
{
    const struct spec trial = suite_trial(spec);
    AUTO(outcome) struct outcome outcome = {0};
    struct error err;
    const int rc = experiment_perform(&trial, performance->observer, NULL, &outcome, &err);
    return rc == 0 ? !run_has_failure(outcome.run) || outcome.refusals.count
                   : !suite_blames_revision(rc, &outcome);
}

static bool has_benchmarks(const struct run *run)
{
    return run->benchmark_count > 0;
}

/*
 * Whether a section that listed nothing has nothing in its baseline or any revision either, such as
 * a package whose benchmarks all need a database, and skip themselves without one.
 */
static bool is_idle(const struct performance *performance, const struct spec *spec,
                    const struct runs *baseline)
{
    struct spec trial = suite_trial(spec);
    bool is_empty = !runs_find(baseline, has_benchmarks);
    struct error err;

    for (size_t i = 0; is_empty && i < spec->plan.revisions.count; i++) {
        AUTO(outcome) struct outcome outcome = {0};

        trial.plan.revisions.items = spec->plan.revisions.items + i;
        is_empty = experiment_perform(&trial, performance->observer, NULL, &outcome, &err) ==
                   HARNESS_UNRECOGNISED;
    }
    return is_empty;
}

/* A change that adds a benchmark must be able to pass, so that one is measured without a base. */
static void leave_base_out(struct spec *spec)
{
    spec->plan.revisions =
        (struct strlist){spec->plan.revisions.items + 1, spec->plan.revisions.count - 1};
    spec->sampling.order = ORDER_CHOICE_INTERLEAVED;
    spec->gate.gate = spec->profile = false;
    spec->gate.across = NULL;
}

static void keep(struct performance *performance, const char *name, struct outcome *outcome)
{
    struct suite_outcome *out = performance->out;

    for (size_t i = 0; i < outcome->refusals.count; i++)
        findings_put(&out->refusals, &outcome->refusals.items[i]);
    if ((performance->over = out->refusals.count > 0))
        return;
    if (outcome->error_rc)
        note_error(performance, name, outcome->error.message);
    out->stored |= outcome->stored;
    runs_add(&out->runs, TAKE(outcome->run));
}

/* Its run is kept without benchmarks, so that no later gate waits for the section. */
static void pass_over(struct performance *performance, const char *name, struct outcome *outcome)
{
    struct run *run = outcome->run;

    tell(performance, "%s: left out, as all its benchmarks skip themselves", name);
    performance->idle++;
    while (run->benchmark_count)
        run_remove_benchmark(run, run->benchmark_count - 1);
    run->suite.base = SECTION_BASE_IDLE;
    run->status = RUN_COMPLETE;
    run_analyse(run);
    outcome->error_rc =
        performance->suite->stores ? history_store(performance->history, run, &outcome->error) : 0;
    keep(performance, name, outcome);
}

static enum section_base base_of(const struct suite *suite, const struct section *section)
{
    const struct builds *builds = suite->builds[section - suite->file.sections];

    if (!builds || builds->revisions.count < 2 ||
        suite_file_section(&suite->found_base, section->name))
        return SECTION_BASE_VARIANT;
    return suite->found_base.count
               ? SECTION_BASE_NONE
               : suite_section_base(suite->path, &builds->revisions, section->name);
}

static void perform_section(struct performance *performance, const struct section *section)
{
    const struct suite *suite = performance->suite;
    struct spec spec = suite->specs[section - suite->file.sections];
    struct membership membership = suite->whole;
    AUTO(outcome) struct outcome outcome = {0};
    struct error err;

    AUTO_FREE char *revisions = strlist_join(&spec.plan.revisions, ",");
    AUTO_FREE char *key = suite_build_key(&spec, revisions);
    if (strlist_contains(&performance->broken, key)) {
        tell(performance, "%s: left out, as its build has failed", section->name);
        return;
    }

    const enum section_base base = base_of(suite, section);
    if (base != SECTION_BASE_VARIANT && !base_can_run(performance, &spec)) {
        tell(performance, "%s: new, and the base cannot run it; measuring it alone", section->name);
        leave_base_out(&spec);
        membership.base = base;
    }
    if (interrupt_signal())
        return;
    membership.section = section->name;
    spec.suite = &membership;
    spec.built = text_equal(spec.build, performance->built);

    const int rc =
        experiment_perform(&spec, performance->observer, performance->history, &outcome, &err);
    if (spec.build && !spec.plan.revisions.count)
        performance->built = rc == 0 ? spec.build : NULL;
    if (rc == BUILD_FAILED)
        strlist_add(&performance->broken, key);
    if (rc == 0)
        keep(performance, section->name, &outcome);
    else if (rc == HARNESS_UNRECOGNISED && suite->is_found &&
             is_idle(performance, &spec, &outcome.earlier))
        pass_over(performance, section->name, &outcome);
    else if (!interrupt_signal())
        note_error(performance, section->name, err.message);
    /* Each further section would wait as long for the lock. */
    performance->over |= rc == -ETIMEDOUT;
}

static bool limit_applies(const char *limit, const struct suite_outcome *outcome)
{
    AUTO_FREE char *name = xstrndup(limit, (size_t)(strrchr(limit, '=') - limit));

    for (size_t i = 0; i < outcome->runs.count; i++)
        if (name_covers_any(name, outcome->runs.items[i]))
            return true;
    return false;
}

/* Only a harness knows its benchmarks' names, so a mistyped one shows no earlier than this. */
static void tell_of_unused_limits(const struct performance *performance)
{
    const struct suite_file *file = &performance->suite->file;
    const struct suite_outcome *out = performance->out;

    if (out->judgement.gate.cause == CAUSE_NONE || out->runs.count < file->count)
        return;
    for (size_t i = 0; i < file->limits.count; i++)
        if (!limit_applies(file->limits.items[i], out))
            tell(performance, "the limit `%s` matches no benchmark", file->limits.items[i]);
}

void suite_perform(const struct suite *suite, const struct observer *observer,
                   struct history *history, struct suite_outcome *out)
{
    const struct strlist *dealt = &suite->dealt;
    const bool is_part = dealt->count < suite->whole.sections.count;
    struct performance performance = {
        .suite = suite, .observer = observer, .history = history, .out = out};

    interrupt_catch();
    for (size_t i = 0; i < dealt->count && !performance.over && !interrupt_signal(); i++) {
        tell(&performance, "section %zu of %zu: %s", i + 1, dealt->count, dealt->items[i]);
        perform_section(&performance, suite_file_section(&suite->file, dealt->items[i]));
    }
    if (performance.idle && performance.idle == suite->whole.sections.count)
        note_error(&performance, *dealt->items, "nothing was measured, as no benchmark ran");
    /* Also where no run is left to tell of them. */
    strlist_extend(&out->judgement.removed_sections, &suite->whole.removed);
    strlist_extend(&out->judgement.suite_changes, &suite->whole.changes);
    judgements_join(&out->runs, is_part || !out->runs.count ? dealt : NULL, suite->gated,
                    &out->judgement);
    out->judgement.shard_sections = is_part ? dealt->count : 0;
    out->judgement.suite_sections = suite->whole.sections.count;
    tell_of_unused_limits(&performance);
    strlist_clear(&performance.broken);
}

void suite_outcome_clear(struct suite_outcome *outcome)
{
    judgement_clear(&outcome->judgement);
    runs_clear(&outcome->runs);
    strlist_clear(&outcome->errors);
    findings_clear(&outcome->refusals);
    *outcome = (struct suite_outcome){0};
}
