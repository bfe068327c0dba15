#include "cli/experiment/design.h"

#include <unistd.h>

#include "auditor/experiment/allocators.h"
#include "auditor/experiment/measures.h"
#include "core/base/parse.h"
#include "core/base/random.h"
#include "probes/harness/harness.h"

enum {
    MIN_RUNS_WITH_MAX_TIME = 2,
    RUNS_MAX = 1000000000,
};

static int64_t given_or(int64_t given, int64_t otherwise)
{
    return given >= 0 ? given : otherwise;
}

struct criteria design_criteria(const struct experiment_options *options,
                                const struct policy *policy)
{
    return gate_options_criteria(&options->gate, policy_threshold(policy));
}

static int design_limits(enum run_kind kind, const struct sampling_options *given, size_t variants,
                         struct limits *out, struct error *err)
{
    const int64_t runs = given_or(given->runs, kind == KIND_WRAP ? 1 : -1);
    const int64_t max_runs = given_or(runs, given_or(given->max_runs, RUNS_MAX));
    const int64_t usual_min = given->max_time_ns >= 0 ? MIN_RUNS_WITH_MAX_TIME : MIN_RUNS_DEFAULT;

    if (given->runs >= 0 && (given->min_runs >= 0 || given->max_runs >= 0))
        return error_set(err, EINVAL,
                         "--runs fixes the number; leave out --min-runs and --max-runs");
    if (given->min_runs > max_runs)
        return error_set(err, EINVAL, "--min-runs is above --max-runs");
    if (given->timeout_ns == 0)
        return error_set(err, EINVAL, "--timeout takes a time above 0; leave it out for none");
    *out = (struct limits){
        .warmups = given_or(given->warmups, kind == KIND_WRAP ? 0 : WARMUPS_AUTOMATIC),
        .min_runs =
            given_or(runs, given_or(given->min_runs, usual_min < max_runs ? usual_min : max_runs)),
        .max_runs = max_runs,
        .budget_ns = given_or(given->max_time_ns, BUDGET_PER_VARIANT_NS * (int64_t)variants),
        .precision = given->precision >= 0 ? given->precision : PRECISION_DEFAULT,
    };
    return 0;
}

static int design_schedule(const struct experiment_options *options, struct experiment *experiment,
                           struct error *err)
{
    const struct sampling_options *given = &options->sampling;
    struct schedule *schedule = &experiment->schedule;

    schedule->variants = experiment->plan.count;
    schedule->count_allocations = options->count_allocations;
    schedule->order = schedule->variants == 1                   ? ORDER_NONE
                      : given->order == ORDER_CHOICE_SEQUENTIAL ? ORDER_SEQUENTIAL
                      : plan_shares_setup(&experiment->plan)    ? ORDER_INTERLEAVED
                                                                : ORDER_BLOCKS;
    schedule->seed = (uint32_t)random_entropy(); /* short enough to type, and exact in JSON */
    if (given->seed && !parse_u64(given->seed, &schedule->seed))
        return error_set(err, EINVAL, "--seed takes a whole number, not '%s'", given->seed);

    int rc = design_limits(experiment->kind, given, schedule->variants, &schedule->limits, err);
    schedule->limits.threshold = design_criteria(options, &experiment->policy).threshold;
    return rc;
}

static int design_measures(const struct experiment_options *options, struct experiment *experiment,
                           struct error *err)
{
    int rc = harness_check_format(options->format, err);

    if (options->metrics.count && (options->results || options->format))
        return error_set(err, EINVAL,
                         "--metric reads the output itself; leave out --results and --format");
    for (size_t i = 0; rc == 0 && i < options->metrics.count; i++)
        rc = patterns_add(&experiment->patterns, options->metrics.items[i], err);
    if (rc == 0)
        rc = counters_new(&options->counters, &experiment->counters, err);
    return rc < 0 ? rc : measures_check(experiment, options->gate.by, err);
}

static int check_gate(const struct experiment_options *options, const struct experiment *experiment,
                      struct error *err)
{
    if (options->gate.gate && experiment->kind == KIND_RUN && experiment->plan.count == 1 &&
        !options->baseline)
        return error_set(err, EINVAL,
                         "--gate needs something to compare: a second command, or --baseline");
    return gate_options_check(&options->gate, err);
}

int design_experiment(enum run_kind kind, const struct invocation *call,
                      const struct experiment_options *options, struct experiment *out,
                      struct error *err)
{
    const bool wraps = kind == KIND_WRAP;

    *out = (struct experiment){
        .kind = kind,
        .aslr_off = options->aslr == ASLR_CHOICE_OFF,
        .tune = options->tune,
        .keep_strays = wraps || options->keep_strays,
        .timeout_ns = given_or(options->sampling.timeout_ns, 0),
        .accepted = options->accepted,
        .streams = {.input = wraps ? "inherit" : options->input,
                    .output = wraps || options->show_output ? "inherit" : NULL,
                    .shown_fd = call->json ? STDERR_FILENO : STDOUT_FILENO,
                    .capture = wraps || options->metrics.count},
        .results = options->results,
        .format = options->format,
    };
    if (options->show_output && options->plan.outputs.count)
        return error_set(err, EINVAL,
                         "--show-output and --output contradict each other; leave one out");

    int rc =
        plan_make(&options->plan, &call->operands.words, &call->operands.program, &out->plan, err);
    if (rc == 0)
        rc = allocators_check_names(&options->plan.allocators, err);
    if (rc == 0)
        rc = audit_options_policy(&options->audit, &out->policy, err);
    if (rc == 0)
        rc = design_schedule(options, out, err);
    if (rc == 0)
        rc = design_measures(options, out, err);
    return rc < 0 ? rc : check_gate(options, out, err);
}
