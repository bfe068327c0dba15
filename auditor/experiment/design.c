/* From a spec to an experiment: its plan, criteria, schedule and collectors. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/analysis/comparison/match.h"
#include "auditor/analysis/comparison/together.h"
#include "auditor/experiment/collectors/collector.h"
#include "auditor/experiment/collectors/profiled.h"
#include "auditor/experiment/conditions/vary.h"
#include "auditor/experiment/loop/long_round.h"
#include "auditor/experiment/setup/allocators.h"
#include "auditor/stats/verdict.h"
#include "core/base/parse.h"
#include "probes/harness/harness.h"

enum {
    MIN_RUNS_WITH_MAX_TIME = 2,
    TOGETHER_RUNS_MIN = 4, /* an ordinary round, and the fewest together that give a verdict */
    RUNS_MAX = 1000000000,
    UNJUDGED_RUNS = 3,        /* where untimed executions decide */
    WARMUPS_ALLOWED_MIN = 20, /* under --runs N: this, or twice N */
};

static int64_t given_or(int64_t given, int64_t otherwise)
{
    return given >= 0 ? given : otherwise;
}

static int check_sampling(const struct sampling *given, struct error *err)
{
    if (given->runs >= 0 && (given->min_runs >= 0 || given->max_runs >= 0))
        return error_set(err, EINVAL,
                         "--runs fixes the number; leave out --min-runs and --max-runs");
    if (given->max_runs >= 0 && given->min_runs > given->max_runs)
        return error_set(err, EINVAL, "--min-runs is above --max-runs");
    if (given->timeout_ns == 0)
        return error_set(err, EINVAL, "--timeout takes a time above 0; leave it out for none");
    return 0;
}

static int check_together(const struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const struct plan *plan = &experiment->plan;

    if (spec->metrics.count || !together_goes_with(spec->gate.by))
        return error_set(err, EINVAL, "--order together compares CPU time; leave out %s",
                         spec->metrics.count ? "--metric" : "--by");
    if (!plan_shares_setup(plan))
        return error_set(err, EINVAL,
                         "--order together needs one --setup and --cleanup for all; build each "
                         "variant to a path of its own");
    if (spec->results && !strchr(spec->results, '{') &&
        !variant_value(plan->commands->variant, AXIS_REVISION))
        return error_set(err, EINVAL,
                         "under --order together all would write %s at once; put a parameter in "
                         "its name, or leave out --results",
                         spec->results);
    return 0;
}

/* A harness warms itself up and may take minutes, so it is repeated only as far as is asked. */
static struct limits design_limits(const struct spec *spec, size_t variants)
{
    const struct sampling *given = &spec->sampling;
    const bool wraps = spec->kind == KIND_WRAP;
    const bool bounded = given->max_time_ns >= 0 || given->min_runs >= 0 || given->max_runs >= 0;
    const bool whole = wraps && !spec->drive;
    const bool token = (instructions_replace_time(spec) || (size_decides(spec) && !whole)) &&
                       !bounded && given->runs < 0;
    const int64_t runs = given_or(given->runs, token ? UNJUDGED_RUNS : whole && !bounded ? 1 : -1);
    const int64_t max_runs = given_or(runs, given_or(given->max_runs, RUNS_MAX));
    const int64_t usual_min = given->max_time_ns >= 0 ? MIN_RUNS_WITH_MAX_TIME
                              : spec->drive           ? LONG_ROUND + 1
                                                      : MIN_RUNS_DEFAULT;
    const int64_t usual_budget_ns =
        wraps && given->max_runs >= 0
            ? INT64_MAX
            : (spec->drive ? BUDGET_PER_BENCHMARK_NS : BUDGET_PER_VARIANT_NS) * (int64_t)variants;

    return (struct limits){
        /* A server is started anew for each execution, and is warmed there. */
        .warmups = spec->plan.servers.count
                       ? 0
                       : given_or(given->warmups, wraps || runs == 1 ? 0 : WARMUPS_AUTOMATIC),
        .max_warmups = token                                ? 1
                       : 2 * max_runs > WARMUPS_ALLOWED_MIN ? 2 * max_runs
                                                            : WARMUPS_ALLOWED_MIN,
        .min_runs =
            given_or(runs, given_or(given->min_runs, usual_min < max_runs ? usual_min : max_runs)),
        .max_runs = max_runs,
        .budget_ns = given_or(given->max_time_ns, usual_budget_ns),
        .precision = given->precision >= 0 ? given->precision
                     : wraps               ? PRECISION_NONE
                                           : PRECISION_DEFAULT,
        .drives = spec->drive != NULL,
        .per_benchmark = spec->drive && given->max_time_ns < 0 && given->max_runs < 0,
    };
}

/* Only the watch on revisions shows whether two commands write the same files. */
static enum run_order design_order(const struct experiment *experiment)
{
    const struct spec *spec = experiment->spec;
    const enum order_choice given = spec->sampling.order;
    const int64_t most_runs =
        given_or(spec->sampling.runs, given_or(spec->sampling.max_runs, RUNS_MAX));

    if (experiment->run->variant_count == 1)
        return ORDER_NONE;
    if (given == ORDER_CHOICE_SEQUENTIAL || given == ORDER_CHOICE_TOGETHER)
        return given == ORDER_CHOICE_TOGETHER ? ORDER_TOGETHER : ORDER_SEQUENTIAL;
    if (!plan_shares_setup(&experiment->plan) || vary_topics(experiment))
        return ORDER_BLOCKS;
    return given == ORDER_CHOICE_USUAL && spec->drive && spec->plan.revisions.count > 1 &&
                   most_runs >= TOGETHER_RUNS_MIN && !spec->plan.conditions.count &&
                   together_goes_with(spec->gate.by) && !metric_has(spec->gate.by, TRAIT_ELAPSED)
               ? ORDER_TOGETHER
               : ORDER_INTERLEAVED;
}

static int design_schedule(struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const struct sampling *given = &spec->sampling;
    struct schedule *schedule = &experiment->schedule;
    struct run *run = experiment->run;
    struct limits *limits = &schedule->limits;

    schedule->run = run;
    run->order = design_order(experiment);
    run->seed = (uint32_t)random_entropy(); /* short enough to type, and exact in JSON */
    if (given->seed && !parse_u64(given->seed, &run->seed))
        return error_set(err, EINVAL, "--seed takes a whole number, not '%s'", given->seed);
    *limits = design_limits(spec, run->variant_count);
    /* One warmup is enough: a slow start hits both variants alike, and cancels in their ratio. */
    if (run->order == ORDER_TOGETHER && limits->warmups == WARMUPS_AUTOMATIC)
        limits->warmups = 1;
    limits->looks = (spec->gate.gate || spec->drive) && !spec->baseline &&
                    !instructions_replace_time(spec) &&
                    (run->order == ORDER_INTERLEAVED || run->order == ORDER_TOGETHER) &&
                    limits->min_runs < limits->max_runs && limits->max_runs > LOOK_FIRST_ROUNDS;
    limits->extends = limits->looks && limits->per_benchmark && spec->gate.gate;
    run->criteria.error_share = limits->extends ? LOOK_LAST_SHARE / 2
                                : limits->looks ? LOOK_LAST_SHARE
                                                : 1;

    const int rc = check_sampling(given, err);
    return rc == 0 && run->order == ORDER_TOGETHER ? check_together(experiment, err) : rc;
}

static int design_verdict(struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    struct criteria criteria = criteria_given(criteria_of_policy(&experiment->policy), &spec->gate);

    if (!criteria.across && experiment->builds->names.count > 1)
        criteria.across = (char *)AXIS_REVISION;
    criteria.sections = spec->suite ? spec->suite->sections.count : 0;
    criteria_set(&experiment->run->criteria, &criteria);
    if (spec->gate.gate && spec->kind == KIND_RUN && experiment->plan.count == 1 && !spec->baseline)
        return error_set(
            err, EINVAL,
            "--gate needs something to compare: a second command, --revisions or --baseline");

    if (spec->plan.reference && spec->gate.across &&
        spec->plan.lists.count + spec->plan.scans.count)
        return error_set(err, EINVAL,
                         "--reference has no value of the parameters, so --across would leave it "
                         "unjudged; make it the first command");

    const int rc = match_check_axis(experiment->run, spec->gate.across, err);
    return rc < 0 ? rc : gate_options_check(&spec->gate, err);
}

static int design_plan(struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    struct plan_request request = spec->plan;
    int rc = builds_open(spec, &experiment->builds, err);

    if (rc != 0)
        return rc;
    request.revisions = experiment->builds->names;
    if (spec->kind != KIND_WRAP)
        experiment->streams.input = experiment->builds->input;
    rc = plan_make(&request, &spec->commands, experiment->run, &experiment->plan, err);
    return rc < 0 ? rc : builds_place(experiment->builds, spec, &experiment->plan, err);
}

int experiment_design(const struct spec *spec, struct run *run, struct experiment *experiment,
                      struct error *err)
{
    const bool wraps = spec->kind == KIND_WRAP;
    const bool relays = wraps && !spec->hides_harness && !spec->drive;

    *experiment = (struct experiment){
        .spec = spec,
        .driver = harness_driver(spec->drive),
        .run = run,
        .streams = {.input = relays ? "inherit" : NULL,
                    .output = relays || spec->show_output ? "inherit" : NULL,
                    .shown_fd = spec->stdout_taken ? STDERR_FILENO : STDOUT_FILENO,
                    .capture = wraps || spec->metrics.count},
    };
    if (spec->show_output && spec->plan.outputs.count)
        return error_set(err, EINVAL,
                         "--show-output and --output contradict each other; leave one out");
    if (spec->drive && !experiment->driver) {
        AUTO(strlist) struct strlist names = {0};

        harness_list_drivers(&names);

        AUTO_FREE char *all = strlist_join(&names, ", ");
        return error_set(err, EINVAL, "--drive takes one of %s; not '%s'", all, spec->drive);
    }

    int rc = server_check_options(spec, err);
    if (rc == 0)
        rc = design_plan(experiment, err);
    if (rc == 0)
        rc = allocators_check_names(&spec->plan.allocators, err);
    if (rc == 0)
        rc = vary_check(experiment, err);
    if (rc == 0)
        rc = audit_options_policy(&spec->audit, &experiment->policy, err);
    if (rc == 0)
        rc = design_verdict(experiment, err);
    if (rc == 0)
        rc = design_schedule(experiment, err);
    return rc < 0 ? rc : collectors_open(experiment, err);
}

void experiment_clear(struct experiment *experiment)
{
    collectors_close(experiment);
    plan_clear(&experiment->plan);
    builds_free(experiment->builds);
    policy_clear(&experiment->policy);
    pairs_clear(&experiment->variables);
    pairs_clear(&experiment->hashes);
    strlist_clear(&experiment->asked);
    strset_clear(&experiment->listed);
    free(experiment->contention);
}
