#include "auditor/campaign/search_question.h"

#include <math.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"

/* A wrong step costs only time, so less certainty will do. */
#define ALPHA_STEP 0.02
/* A question starts with the rounds that would put the expected change this many errors from 0. */
#define FORECAST_ERRORS 3.0
/* A glance ends if it rules out the expected change, and is near none by either of these. */
#define GLANCE_ERRORS 1.3
#define GLANCE_PART 0.2 /* of the expected change */

enum {
    SETBACKS_MAX = 3 /* failures of commits that ran before, in one question */
};

/* The races of one pair, pooled by their rounds. */
struct pool {
    double sum, squared_errors, freedom;
    size_t rounds;
};

static struct estimate pool_estimate(const struct pool *pool)
{
    const double rounds = (double)pool->rounds;

    if (!pool->rounds || isnan(pool->sum + pool->squared_errors))
        return (struct estimate){0, INFINITY, 1};
    return (struct estimate){pool->sum / rounds, pool->squared_errors / (rounds * rounds),
                             pool->freedom};
}

/*
 * Two pauses can spoil a short race, so the earlier ones are dropped if they only blur this one.
 * They are also dropped if they met the same layouts, and with them the same error.
 */
static void pool_add(struct pool *pool, const struct difference *difference, size_t rounds)
{
    const double weight = (double)rounds;
    const bool over_layouts = difference->layout_freedom > 0;
    const struct pool alone = {weight * difference->center, pow(weight * difference->error, 2),
                               fmax(1, over_layouts ? difference->layout_freedom : weight - 1),
                               rounds};
    const struct pool joint = {pool->sum + alone.sum, pool->squared_errors + alone.squared_errors,
                               pool->freedom + alone.freedom, pool->rounds + rounds};

    *pool = over_layouts || pool_estimate(&alone).variance < pool_estimate(&joint).variance ? alone
                                                                                            : joint;
}

double cost_reach(const struct estimate *cost, double alpha)
{
    return fabs(cost->center) + student_critical(alpha, cost->freedom) * sqrt(cost->variance);
}

/* By the rule of any comparison, of the newer commit's ratio to the older one. */
static enum verdict verdict_on(const struct asker *asker, const struct question *question,
                               size_t other, double alpha)
{
    const struct interval cost = interval_student(&question->costs[other], alpha);
    const bool rises = (question->others[other] > question->base) != asker->higher_is_better;
    const struct interval ratio =
        rises ? (struct interval){exp(cost.center), exp(cost.low), exp(cost.high)}
              : (struct interval){exp(-cost.center), exp(-cost.high), exp(-cost.low)};

    return verdict_of(&ratio, asker->limits->threshold, asker->higher_is_better);
}

bool question_differs(const struct asker *asker, const struct question *pair)
{
    return verdict_is_change(verdict_on(asker, pair, 0, pair->alpha));
}

bool question_is_same(const struct asker *asker, const struct question *question)
{
    for (size_t i = 0; i < question->other_count; i++)
        if (verdict_on(asker, question, i, question->alpha) != VERDICT_SAME)
            return false;
    return true;
}

size_t question_larger_half(const struct question *split)
{
    return fabs(split->costs[1].center) > fabs(split->costs[0].center);
}

bool question_half_differs(const struct asker *asker, const struct question *split, size_t half)
{
    return verdict_is_change(verdict_on(asker, split, half, ALPHA_STEP));
}

bool glance_shows_nothing(const struct question *glance)
{
    const struct estimate *cost = &glance->costs[0];
    const double near = fmax(GLANCE_ERRORS * sqrt(cost->variance), GLANCE_PART * glance->expected);

    return cost_reach(cost, ALPHA) < glance->expected && fabs(cost->center) < near;
}

static bool is_settled(const struct asker *asker, const struct question *question)
{
    return (question->other_count == 1
                ? question_differs(asker, question)
                : question_half_differs(asker, question, question_larger_half(question))) ||
           question_is_same(asker, question) ||
           (question->is_glance && glance_shows_nothing(question));
}

/* 0 if the limits allow no more. */
static size_t next_rounds(const struct asker *asker, const struct question *question,
                          int64_t spent_ns)
{
    const struct search_limits *limits = asker->limits;
    const double done = (double)question->rounds, least = (double)limits->first_rounds;
    const double forecast =
        question->expected > 0
            ? asker->round_variance * pow(FORECAST_ERRORS / question->expected, 2)
            : 0;
    const double in_time = (double)(limits->max_time_ns - spent_ns) / fmax(1, asker->round_ns);
    const double allowed = fmin((double)question->max_rounds - done,
                                fmax(in_time, (double)limits->assured_rounds - done));

    if (question->rounds && allowed < least)
        return 0;
    return (size_t)fmax(least, fmin(question->rounds ? done : forecast, allowed));
}

static size_t commit_at_fault(const struct race *race)
{
    return race->at_fault ? race->others[race->at_fault - 1] : race->base;
}

int asker_race(struct asker *asker, struct race *race)
{
    const struct racer *racer = asker->racer;
    enum commit_state *states = asker->states;
    const int rc = racer->race(racer->context, race, asker->err);

    if (rc < 0)
        return rc;
    if (race->ending == RACE_MEASURED) {
        states[race->base] = COMMIT_RUNS;
        for (size_t i = 0; i < race->other_count; i++)
            states[race->others[i]] = COMMIT_RUNS;
        asker->higher_is_better |= race->higher_is_better;
        asker->round_ns = (double)race->elapsed_ns / (double)race->rounds;
    } else if (race->ending == RACE_TIMED_OUT) {
        states[commit_at_fault(race)] = COMMIT_TIMES_OUT;
    } else if (states[commit_at_fault(race)] == COMMIT_UNTRIED) {
        states[commit_at_fault(race)] = COMMIT_BROKEN;
    }
    if (racer->raced)
        racer->raced(racer->context);
    return 0;
}

/* A commit that times out is slower than any that does not, and is not raced again. */
static struct race plan_race(const enum commit_state *states, const struct question *question)
{
    struct race race = {.base = question->base};

    for (size_t i = 0; i < question->other_count; i++)
        if (states[question->base] != COMMIT_TIMES_OUT &&
            states[question->others[i]] != COMMIT_TIMES_OUT)
            race.others[race.other_count++] = question->others[i];
    return race;
}

/* A commit of the question that must run alone, to see whether it times out as its rivals do. */
static bool find_untried(const enum commit_state *states, const struct question *question,
                         size_t *out)
{
    *out = question->base;
    for (size_t i = 0; i < question->other_count && states[*out] != COMMIT_UNTRIED; i++)
        *out = question->others[i];
    return states[*out] == COMMIT_UNTRIED;
}

static void update_costs(struct asker *asker, struct question *question, const struct pool *pools)
{
    const enum commit_state *states = asker->states;
    const bool base_late = states[question->base] == COMMIT_TIMES_OUT;

    for (size_t i = 0; i < question->other_count; i++) {
        const bool late = states[question->others[i]] == COMMIT_TIMES_OUT;

        if (late || base_late) {
            question->costs[i] = (struct estimate){late == base_late ? 0
                                                   : late            ? INFINITY
                                                                     : -INFINITY,
                                                   0, 1};
        } else {
            question->costs[i] = pool_estimate(&pools[i]);
            if (isfinite(question->costs[i].variance))
                asker->round_variance = question->costs[i].variance * (double)pools[i].rounds;
        }
    }
}

int question_ask(struct asker *asker, struct question *question)
{
    const enum commit_state *states = asker->states;
    struct pool pools[RACE_OTHERS_MAX] = {0};
    int64_t spent_ns = 0;
    unsigned looks = 0;

    for (int setbacks = 0; setbacks < SETBACKS_MAX;) {
        struct race race = plan_race(states, question);
        size_t untried;
        const bool all_tried = !find_untried(states, question, &untried);

        update_costs(asker, question, pools);
        race.rounds = next_rounds(asker, question, spent_ns);
        question->alpha = ALPHA * (race.rounds && looks ? look_share(looks) : LOOK_LAST_SHARE);
        if (all_tried && (!race.rounds || !race.other_count || is_settled(asker, question)))
            return 0;
        if (!race.other_count)
            race = (struct race){.base = untried, .rounds = asker->limits->first_rounds};

        const int rc = asker_race(asker, &race);
        if (rc < 0 ||
            (race.ending == RACE_BROKEN && states[commit_at_fault(&race)] == COMMIT_BROKEN))
            return rc;
        setbacks += race.ending == RACE_BROKEN;
        if (race.ending != RACE_MEASURED || !race.other_count)
            continue;
        for (size_t i = 0; i < race.other_count; i++)
            pool_add(&pools[race.others[i] != question->others[0]], &race.against_base[i],
                     race.rounds);
        question->rounds += race.rounds;
        looks++;
        spent_ns += race.elapsed_ns;
    }
    return SEARCH_BROKEN;
}
