/* --profile: untimed rounds under perf or Valgrind, which show the functions behind a change. */
#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/comparison/judge.h"
#include "auditor/analysis/profile/attribution.h"
#include "auditor/experiment/collectors/profiled.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

enum {
    SAMPLED_ROUNDS_MIN = 5,
    SAMPLED_ROUNDS_MAX = 30,
    SAMPLES_FEW = 8000, /* below this, the default budget is stretched */
    BUDGETS = 3,
    SAMPLES_ENOUGH = 20000, /* a share of a tenth is then known to 0.4 points */
    FILTERED_MAX = 3,       /* of a harness's benchmarks, each of which needs rounds of its own */
};

struct profiling {
    const struct profiler *profiler;
    char *substitution; /* why that is not perf, although time is compared; or NULL */
    bool chosen, announced;
    /* Of a harness: the own names of the benchmarks to profile, which take the rounds in turn. */
    struct strlist names;
    bool filters;
    const char *obstacle;      /* why a harness gets no profile; or NULL */
    struct profiled *profiled; /* FILTERED_MAX for each variant */
    size_t variants;
    bool again; /* a variant of the latest rounds wants more */
};

static bool wanted(const struct spec *spec)
{
    return spec->profile;
}

static int open_profiling(void *state, struct experiment *experiment, struct error *err)
{
    struct profiling *profiling = state;
    struct error no_perf, no_valgrind;

    profiling->variants = experiment->plan.count;
    profiling->profiled = xcalloc(profiling->variants * FILTERED_MAX, sizeof(struct profiled));
    if (profiling->variants < 2)
        return error_set(err, EINVAL,
                         "--profile explains a difference within one run: give a second command, "
                         "or --revisions");

    const bool counts = instructions_decide(experiment->spec);
    const bool can_count = profiler_valgrind.check(&no_valgrind) == 0;
    const bool samples = !counts && profiler_perf.check(&no_perf) == 0;

    profiling->profiler = samples ? &profiler_perf : &profiler_valgrind;
    if (!samples && !can_count)
        return error_set(err, ENOENT, "--profile: %s%s%s", counts ? "" : no_perf.message,
                         counts ? "" : ", and ", no_valgrind.message);
    if (!samples && !counts)
        profiling->substitution = xasprintf("they stand in for time, as %s", no_perf.message);
    return 0;
}

static void close_profiling(void *state)
{
    struct profiling *profiling = state;

    for (size_t i = 0; i < profiling->variants * FILTERED_MAX; i++)
        profiled_clear(&profiling->profiled[i]);
    free(profiling->profiled);
    free(profiling->substitution);
    strlist_clear(&profiling->names);
}

/* Losses come first, then gains, then the undecided; the largest of each first. */
static int most_telling_first(const void *left, const void *right)
{
    const struct comparison *a = *(const struct comparison *const *)left;
    const struct comparison *b = *(const struct comparison *const *)right;
    const double x = fabs(log(a->ratio.center)), y = fabs(log(b->ratio.center));

    if (a->verdict != b->verdict &&
        (verdict_is_change(a->verdict) || verdict_is_change(b->verdict)))
        return a->verdict > b->verdict ? -1 : 1;
    return (x < y) - (x > y);
}

/* Those that changed; if none did, the one that seems to have changed most. */
static void choose_changed(struct run *run, struct strlist *names)
{
    AUTO(judgement) struct judgement all = {0};

    judge_variants(run, &run->criteria, &all);

    AUTO_FREE const struct comparison **order = xcalloc(all.comparisons.count, sizeof *order);
    size_t count = 0;

    for (size_t i = 0; i < all.comparisons.count; i++)
        if (all.comparisons.items[i].primary && all.comparisons.items[i].ratio.center > 0)
            order[count++] = &all.comparisons.items[i];
    qsort(order, count, sizeof *order, most_telling_first);
    for (size_t i = 0; i < count && names->count < FILTERED_MAX; i++) {
        const char *name = run_find_benchmark(run, order[i]->candidate)->own_name;

        if (name && (!names->count || verdict_is_change(order[i]->verdict)))
            strlist_add_once(names, name);
    }
}

/* A harness gives each benchmark about the same time, so their shares of a process say nothing. */
static void choose(struct profiling *profiling, const struct experiment *experiment)
{
    struct run *run = experiment->run;
    AUTO(strlist) struct strlist reported = {0};

    profiling->chosen = true;
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (run->benchmarks[i]->own_name)
            strlist_add(&reported, run->benchmarks[i]->own_name);
    strlist_sort_unique(&reported);
    if (reported.count < 2) {
        strlist_extend(&profiling->names, &reported);
        return;
    }
    profiling->filters = harness_selects(run->format);
    for (size_t i = 0; i < experiment->plan.count; i++)
        profiling->filters &= experiment->plan.commands[i].filtered;
    if (profiling->filters)
        choose_changed(run, &profiling->names);
    if (!profiling->names.count)
        profiling->obstacle = harness_selects(run->format) && !profiling->filters
                                  ? "one process runs several benchmarks; put {filter} in the "
                                    "commands, or have them select one benchmark"
                                  : "one process runs several benchmarks; have the commands "
                                    "select one";
}

static size_t subjects_of(const struct profiling *profiling)
{
    return profiling->names.count ? profiling->names.count : 1;
}

/* The rounds of --count-instructions, where they can serve as the profile's; or NULL. */
static const struct profiled *borrowed(const struct profiling *profiling,
                                       const struct experiment *experiment, size_t variant)
{
    return profiling->profiler == &profiler_valgrind ? instructions_counted(experiment, variant)
                                                     : NULL;
}

static bool wants_round(void *state, const struct experiment *experiment, uint32_t number)
{
    struct profiling *profiling = state;
    const bool again = profiling->again;

    if (!profiling->chosen)
        choose(profiling, experiment);
    if (profiling->obstacle || borrowed(profiling, experiment, 0))
        return false;
    if (number % subjects_of(profiling))
        return true;
    profiling->again = false;
    return !number || again;
}

static bool wants_samples(const struct profiled *profiled, const struct experiment *experiment)
{
    const size_t count = profiled->rounds.count;
    const double samples = recordings_total(&profiled->rounds);
    const int64_t given_ns = experiment->spec->sampling.max_time_ns;
    const int64_t budget_ns = given_ns >= 0
                                  ? given_ns / (int64_t)experiment->plan.count
                                  : BUDGET_PER_VARIANT_NS * (samples < SAMPLES_FEW ? BUDGETS : 1);

    return !profiled->problem && (count < SAMPLED_ROUNDS_MIN ||
                                  (count < SAMPLED_ROUNDS_MAX && profiled->spent_ns < budget_ns &&
                                   samples < SAMPLES_ENOUGH));
}

static enum step record(void *state, struct experiment *experiment, struct command *command,
                        const struct round *round)
{
    struct profiling *profiling = state;
    const size_t variant = command->variant->position,
                 subject = round->number % subjects_of(profiling);
    struct profiled *profiled = &profiling->profiled[variant * FILTERED_MAX + subject];

    if (!profiling->announced)
        experiment_notice(experiment, "profiling with %s", profiling->profiler->name);
    profiling->announced = true;
    if (profiling->filters || command->drive)
        command_select(
            command, experiment->run->format,
            &(struct strlist){profiling->names.items + subject, profiling->names.count > 0});

    const enum step step =
        profiled_execute(profiled, profiling->profiler, experiment, command, round);
    profiling->again |= profiling->profiler == &profiler_perf || command->harvested
                            ? wants_samples(profiled, experiment)
                            : profiled_wants_count(profiled, experiment->run->criteria.threshold);
    return step;
}

/* A benchmark's rounds; or NULL if they cannot be used, with the reason in the profile's note. */
static const struct recordings *rounds_of(const struct profiling *profiling,
                                          const struct experiment *experiment, const char *name,
                                          size_t subject, struct profile *profile)
{
    const size_t variant = run_find_benchmark(experiment->run, name)->variant->position;
    const struct profiled *profiled = borrowed(profiling, experiment, variant);

    if (!profiled)
        profiled = &profiling->profiled[variant * FILTERED_MAX + subject];
    if (!profiled->problem && profiled->rounds.count >= 2)
        return &profiled->rounds;

    AUTO_FREE char *note = xasprintf(
        "%s: %s", name, profiled->problem ? profiled->problem : "it failed, or was interrupted");
    profile_note(profile, note);
    return NULL;
}

static void add_profile(const struct profiling *profiling, const struct experiment *experiment,
                        const struct comparison *pair, size_t subject, struct profiles *out)
{
    struct profile *profile = profiles_add(out, pair->base, pair->candidate);
    const struct recordings *base = rounds_of(profiling, experiment, pair->base, subject, profile);
    const struct recordings *candidate =
        base ? rounds_of(profiling, experiment, pair->candidate, subject, profile) : NULL;

    profile->tool = profiling->profiler->tool;
    if (candidate)
        profile_compute(experiment->run, base, candidate, profile);
    if (profile->functions.count && profiling->substitution)
        profile_note(profile, profiling->substitution);
}

static void add_profiles(const struct profiling *profiling, const struct experiment *experiment,
                         struct profiles *out)
{
    struct run *run = experiment->run;

    if (profiling->obstacle) {
        profile_note(profiles_add(out, run->variants[0]->name, run->variants[1]->name),
                     profiling->obstacle);
        return;
    }
    AUTO(judgement) struct judgement all = {0};

    judge_variants(run, &run->criteria, &all);
    for (size_t subject = 0; profiling->chosen && subject < subjects_of(profiling); subject++) {
        const char *name = profiling->names.count ? profiling->names.items[subject] : NULL;

        for (size_t i = 0; i < all.comparisons.count; i++) {
            const struct comparison *pair = &all.comparisons.items[i];

            if (pair->primary && text_equal(run_find_benchmark(run, pair->base)->own_name, name) &&
                text_equal(run_find_benchmark(run, pair->candidate)->own_name, name))
                add_profile(profiling, experiment, pair, subject, out);
        }
    }
}

static void conclude(void *state, struct experiment *experiment)
{
    add_profiles(state, experiment, &experiment->run->profiles);
}

bool profile_suspects_allocator(const struct experiment *experiment)
{
    const enum run_order order = experiment->run->order;
    AUTO(profiles) struct profiles profiles = {0};
    /* There, a variant's untimed rounds are over before the next variant starts. */
    bool suspects = order == ORDER_BLOCKS || order == ORDER_SEQUENTIAL;

    for (const struct collection *one = experiment->collections; one->collector; one++)
        if (one->collector == &collector_profile && !suspects)
            add_profiles(one->state, experiment, &profiles);
    for (size_t i = 0; i < profiles.count; i++)
        suspects |= isfinite(profiles.items[i].allocator);
    return suspects;
}

const struct collector collector_profile = {.wanted = wanted,
                                            .state_size = sizeof(struct profiling),
                                            .open = open_profiling,
                                            .close = close_profiling,
                                            .untimed = record,
                                            .wants_round = wants_round,
                                            .conclude = conclude};
