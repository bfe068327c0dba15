#include "auditor/experiment/together.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/comparison/together.h"
#include "auditor/experiment/execute.h"
#include "auditor/experiment/loop/stopping.h"
#include "auditor/experiment/review.h"

enum {
    ORDINARY_EVERY = 5,
    SECOND_ORDINARY = 3, /* early, as the guards need two */
};

/* A benchmark of two variants. */
struct pair_plan {
    struct command *commands[2]; /* the base's first */
    const char *own_name;        /* NULL for the commands themselves */
    bool fit;                    /* to share a CPU */
};

struct together {
    struct launcher *launchers[2];
    struct pair_plan *pairs;
    size_t pair_count;
    uint32_t next_review; /* an iteration */
    uint32_t rounds;
    bool base_first;
    bool told; /* why something takes turns */
};

int together_check(const struct experiment *experiment, struct error *err)
{
    const struct spec *spec = experiment->spec;
    const struct plan *plan = &experiment->plan;

    if (spec->metrics.count || !together_answers(spec->gate.by))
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

/* The last CPU, as the first usually serves the most interrupts. */
static int start_launchers(struct experiment *experiment, struct together *together)
{
    struct cpuset allowed = experiment->policy.cpus, one = {0};
    int rc = 0;

    if (!cpuset_count(&allowed))
        cpuset_get_affinity(&allowed);
    cpuset_add(&one, cpuset_last(&allowed));
    for (size_t i = 0; rc == 0 && i < ARRAY_LEN(together->launchers); i++)
        rc = launcher_start(&one, experiment->spec->aslr == ASLR_CHOICE_OFF,
                            &together->launchers[i], &experiment->outcome->error);
    return rc;
}

/* Two whole suites drift apart, and each benchmark would share the CPU with another. */
static bool can_be_singled_out(const struct experiment *experiment, const struct pair_plan *pair)
{
    return !pair->own_name || (pair->commands[0]->filtered && pair->commands[1]->filtered) ||
           experiment->run->benchmark_count <= 2 * experiment->plan.count;
}

static void review_pairs(struct experiment *experiment, struct together *together)
{
    const struct criteria criteria = criteria_of_run(experiment->run, NULL);
    AUTO(matchups) struct matchups matchups = {0};

    match_variants(experiment->run, &criteria, &matchups);
    free(TAKE(together->pairs));
    together->pair_count = 0;
    for (size_t i = 0; i < matchups.count; i++) {
        const struct matchup *matchup = &matchups.items[i];
        const struct benchmark *base = matchup->base.items[0];
        const struct benchmark *candidate = matchup->candidate.items[0];

        if (contender_is_harness(&matchup->base) || matchup_is_within_variant(matchup) ||
            base->failed || candidate->failed)
            continue;

        struct pair_plan *pair = ARRAY_PUSH(together->pairs, together->pair_count);
        *pair = (struct pair_plan){{&experiment->plan.commands[base->variant->position],
                                    &experiment->plan.commands[candidate->variant->position]},
                                   base->own_name,
                                   false};

        AUTO_FREE char *obstacle = together_obstacle(matchup, false);
        if (!obstacle && !can_be_singled_out(experiment, pair))
            obstacle = xstrdup("only {filter} can start one benchmark at a time");
        pair->fit = !obstacle;
        /* One noisy round is often put right by the next. */
        if (obstacle && !together->told && together->next_review > ORDINARY_EVERY + 1) {
            experiment_notice(experiment, "`%s` takes turns for now, as %s", candidate->name,
                              obstacle);
            together->told = true;
        }
    }
}

static enum step share_cpu(struct experiment *experiment, struct together *together,
                           const struct pair_plan *pair, const struct round *round)
{
    AUTO(strlist) struct strlist name = {0};
    struct command *const in_order[] = {pair->commands[!together->base_first],
                                        pair->commands[together->base_first]};

    if (pair->own_name) {
        strlist_add(&name, pair->own_name);
        review_ask(experiment, &name);
    }
    return execute_together(experiment, together->launchers, in_order, round);
}

static bool is_ordinary(uint32_t iteration)
{
    return iteration == SECOND_ORDINARY ||
           (iteration % ORDINARY_EVERY == 0 && iteration != ORDINARY_EVERY);
}

enum step together_round(void *context, const struct round *round, bool *out_in_turn)
{
    struct experiment *experiment = context;
    AUTO(strlist) struct strlist in_turn = {0};
    enum step step = execute_settle(experiment);

    *out_in_turn = is_ordinary(round->iteration);
    if (*out_in_turn || step == STEP_STOP) {
        review_ask(experiment, &experiment->wanted);
        return step;
    }
    if (!experiment->together) {
        experiment->together = xcalloc(1, sizeof *experiment->together);
        if ((experiment->outcome->trouble = start_launchers(experiment, experiment->together)) < 0)
            return STEP_STOP;
    }

    struct together *together = experiment->together;
    if (round->iteration >= together->next_review) {
        together->next_review = (uint32_t)ceil(round->iteration * REVIEW_SPACING);
        review_pairs(experiment, together);
    }
    /* In every two rounds each starts first once, in a random order. */
    together->base_first =
        together->rounds++ % 2 ? !together->base_first : random_below(&experiment->random, 2);

    bool any_shared = false;
    for (size_t i = 0; i < together->pair_count && step != STEP_STOP; i++) {
        const struct pair_plan *pair = &together->pairs[i];

        if (pair->own_name && experiment->wanted.count &&
            !strlist_contains(&experiment->wanted, pair->own_name))
            continue;
        if (pair->fit) {
            step = share_cpu(experiment, together, pair, round);
            any_shared |= step == STEP_DONE;
        } else if (pair->own_name) {
            strlist_add(&in_turn, pair->own_name);
        }
        *out_in_turn |= !pair->fit;
    }
    *out_in_turn |= !any_shared;
    if (*out_in_turn)
        review_ask(experiment, any_shared ? &in_turn : &experiment->wanted);
    return step == STEP_STOP ? STEP_STOP : STEP_DONE;
}

void together_free(struct together *together)
{
    if (!together)
        return;
    for (size_t i = 0; i < ARRAY_LEN(together->launchers); i++)
        launcher_free(together->launchers[i]);
    free(together->pairs);
    free(together);
}
