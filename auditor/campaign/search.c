/*
 * A part whose ends differ is halved until one commit is left, which is then raced against its
 * parent. The parts before and after that commit are then searched in the same way. That finds
 * further changes, and it repairs a wrong step: the change is then still in one of them.
 */
#include "auditor/campaign/search.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"

/* A wrong step costs only time, so less certainty will do. */
#define ALPHA_STEP 0.02
/* A question starts with the rounds that would put the expected change this many errors from 0. */
#define FORECAST_ERRORS 3.0
/* A part without a known change gets as many rounds as a culprit took, or this much of the time.
 */
#define GLANCE_SHARE 0.02

enum {
    SETBACKS_MAX = 3,    /* failures of commits that ran before, in one question */
    TIMEOUT_REPEATS = 3, /* one timeout may be the machine's doing */
    GLANCE_ROUNDS = 40,  /* the least that such a part gets */
};

/* The races of one pair, pooled by their rounds. */
struct pool {
    double sum, squared_errors, freedom;
    size_t rounds;
};

/* A race of a commit against one other, or of a middle against two, repeated until it is settled.
 */
struct question {
    size_t base, others[RACE_OTHERS_MAX], other_count;
    double expected; /* the size of the change that it is about; 0 if unknown */
    size_t max_rounds;

    struct estimate costs[RACE_OTHERS_MAX]; /* of the others, against the base */
    size_t rounds;
    double alpha; /* what the latest look at them may spend of the error rate */
};

struct searcher {
    struct search *search;
    const struct search_limits *limits;
    const struct racer *racer;
    struct error *err;
    double round_variance, round_ns; /* as last seen */
    size_t glance_rounds;
    bool higher_is_better;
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

/* The largest change that it does not rule out. */
static double reach(const struct estimate *cost, double alpha)
{
    return fabs(cost->center) + student_critical(alpha, cost->freedom) * sqrt(cost->variance);
}

/* By the rule of any comparison, of the newer commit's ratio to the older one. */
static enum verdict verdict_on(const struct searcher *searcher, const struct question *question,
                               size_t other, double alpha)
{
    const struct interval cost = interval_student(&question->costs[other], alpha);
    const bool rises = (question->others[other] > question->base) != searcher->higher_is_better;
    const struct interval ratio =
        rises ? (struct interval){exp(cost.center), exp(cost.low), exp(cost.high)}
              : (struct interval){exp(-cost.center), exp(-cost.high), exp(-cost.low)};

    return verdict_of(&ratio, searcher->limits->threshold, searcher->higher_is_better);
}

static bool differs(const struct searcher *searcher, const struct question *pair)
{
    return verdict_is_change(verdict_on(searcher, pair, 0, pair->alpha));
}

static bool is_same(const struct searcher *searcher, const struct question *question)
{
    for (size_t i = 0; i < question->other_count; i++)
        if (verdict_on(searcher, question, i, question->alpha) != VERDICT_SAME)
            return false;
    return true;
}

/* The half of a split that holds the larger change: 0 is the older. */
static size_t larger_half(const struct question *split)
{
    return fabs(split->costs[1].center) > fabs(split->costs[0].center);
}

static bool has_direction(const struct searcher *searcher, const struct question *split)
{
    return verdict_is_change(verdict_on(searcher, split, larger_half(split), ALPHA_STEP));
}

static bool is_settled(const struct searcher *searcher, const struct question *question)
{
    return (question->other_count == 1 ? differs : has_direction)(searcher, question) ||
           is_same(searcher, question);
}

/* 0 if the budget is spent. */
static size_t next_rounds(const struct searcher *searcher, const struct question *question,
                          int64_t spent_ns)
{
    const struct search_limits *limits = searcher->limits;
    const double done = (double)question->rounds, least = (double)limits->first_rounds;
    const double forecast =
        question->expected > 0
            ? searcher->round_variance * pow(FORECAST_ERRORS / question->expected, 2)
            : 0;
    const double in_time = (double)(limits->max_time_ns - spent_ns) / fmax(1, searcher->round_ns);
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

static int hold_race(struct searcher *searcher, struct race *race)
{
    const struct racer *racer = searcher->racer;
    enum commit_state *states = searcher->search->states;
    const int rc = racer->race(racer->context, race, searcher->err);

    if (rc < 0)
        return rc;
    if (race->ending == RACE_MEASURED) {
        states[race->base] = COMMIT_RUNS;
        for (size_t i = 0; i < race->other_count; i++)
            states[race->others[i]] = COMMIT_RUNS;
        searcher->higher_is_better |= race->higher_is_better;
        searcher->round_ns = (double)race->elapsed_ns / (double)race->rounds;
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

/* One of the question's commits that must run alone, to see whether it times out as its rivals do.
 */
static bool find_untried(const enum commit_state *states, const struct question *question,
                         size_t *out)
{
    *out = question->base;
    for (size_t i = 0; i < question->other_count && states[*out] != COMMIT_UNTRIED; i++)
        *out = question->others[i];
    return states[*out] == COMMIT_UNTRIED;
}

static void update_costs(struct searcher *searcher, struct question *question,
                         const struct pool *pools)
{
    const enum commit_state *states = searcher->search->states;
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
                searcher->round_variance = question->costs[i].variance * (double)pools[i].rounds;
        }
    }
}

/* Ends early if a commit that was untried turns out to be broken. */
static int ask(struct searcher *searcher, struct question *question)
{
    const enum commit_state *states = searcher->search->states;
    struct pool pools[RACE_OTHERS_MAX] = {0};
    int64_t spent_ns = 0;
    unsigned looks = 0;

    for (int setbacks = 0; setbacks < SETBACKS_MAX;) {
        struct race race = plan_race(states, question);
        size_t untried;
        const bool all_tried = !find_untried(states, question, &untried);

        update_costs(searcher, question, pools);
        race.rounds = next_rounds(searcher, question, spent_ns);
        question->alpha = ALPHA * (race.rounds && looks ? look_share(looks) : LOOK_LAST_SHARE);
        if (all_tried && (!race.rounds || !race.other_count || is_settled(searcher, question)))
            return 0;
        if (!race.other_count)
            race = (struct race){.base = untried, .rounds = searcher->limits->first_rounds};

        const int rc = hold_race(searcher, &race);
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

static struct question pair_question(size_t from, size_t to, double expected, size_t max_rounds)
{
    return (struct question){.base = from,
                             .others = {to},
                             .other_count = 1,
                             .expected = expected,
                             .max_rounds = max_rounds};
}

static struct change change_of(const struct searcher *searcher, enum change_kind kind,
                               const struct question *pair)
{
    return (struct change){kind,
                           pair->base,
                           pair->others[0],
                           interval_student(&pair->costs[0], ALPHA),
                           differs(searcher, pair),
                           pair->rounds};
}

/*
 * A commit near the middle that is built already; else the middle of the longest gap between the
 * broken ones. `from` if there is none.
 */
static size_t choose_middle(const enum commit_state *states, size_t from, size_t to)
{
    const size_t quarter = (to - from + 3) / 4;
    size_t best = from, best_promise = 0;

    for (size_t at = from + 1, edge = from; at <= to; at++) {
        if (states[at] == COMMIT_BROKEN || at == to) {
            /* What lies between two broken commits is mostly broken too, and is tried last. */
            const size_t promise = (at - edge - 1) * (edge == from || at == to ? to - from : 1);

            if (promise > best_promise) {
                best_promise = promise;
                best = edge + (at - edge) / 2;
            }
            edge = at;
        } else if (states[at] != COMMIT_UNTRIED && at >= from + quarter && at <= to - quarter) {
            return at;
        }
    }
    return best;
}

/* Halves `change` for as long as it can, and says in its kind why it ended. */
static int narrow(struct searcher *searcher, struct change *change)
{
    struct search *search = searcher->search;

    for (size_t middle;
         (middle = choose_middle(search->states, change->from, change->to)) != change->from;) {
        struct question split = {.base = middle,
                                 .others = {change->from, change->to},
                                 .other_count = 2,
                                 .expected = fabs(change->cost.center),
                                 .max_rounds = searcher->limits->max_rounds};
        const int rc = ask(searcher, &split);

        if (rc < 0)
            return rc;
        if (search->states[middle] == COMMIT_BROKEN)
            continue;
        const size_t half = larger_half(&split);
        if (!has_direction(searcher, &split)) {
            change->kind = is_same(searcher, &split) ? CHANGE_GRADUAL : CHANGE_NOISY;
            return 0;
        }
        search->from = change->from = half ? middle : change->from;
        search->to = change->to = half ? change->to : middle;
        /* An estimate that was chosen for being large overstates, so the expectation never grows.
         */
        change->cost.center = fmin(split.expected, fabs(split.costs[half].center));
    }
    change->kind = change->to - change->from == 1 ? CHANGE_CULPRIT : CHANGE_HIDDEN;
    return 0;
}

/* Forgets a timeout that the pair does not show again and again. */
static int repeat_timeout(struct searcher *searcher, const struct change *change)
{
    const enum commit_state *states = searcher->search->states;
    int rc = 0;

    for (int i = 0; rc == 0 && i < TIMEOUT_REPEATS && states[change->from] != states[change->to];
         i++)
        rc = hold_race(searcher, &(struct race){.base = change->from,
                                                .others = {change->to},
                                                .other_count = 1,
                                                .rounds = searcher->limits->first_rounds});
    return rc;
}

/* In fresh rounds, since those that led here were chosen for what they showed. */
static int confirm(struct searcher *searcher, const struct change *change, struct question *out)
{
    const int rc = repeat_timeout(searcher, change);

    *out = pair_question(change->from, change->to, fabs(change->cost.center),
                         searcher->limits->max_rounds);
    return rc < 0 ? rc : ask(searcher, out);
}

static void record(struct search *search, struct change change)
{
    size_t at = search->change_count;

    ARRAY_PUSH(search->changes, search->change_count);
    for (; at > 0 && search->changes[at - 1].from > change.from; at--)
        search->changes[at] = search->changes[at - 1];
    search->changes[at] = change;
}

static int search_part(struct searcher *searcher, size_t from, size_t to);

/* For a pair that differs. */
static int explain(struct searcher *searcher, const struct question *pair)
{
    struct change change = change_of(searcher, CHANGE_NOISY, pair);
    struct question proof;
    int rc = narrow(searcher, &change);

    if (rc == 0)
        rc = confirm(searcher, &change, &proof);
    if (rc < 0)
        return rc;
    const bool confirmed = differs(searcher, &proof);
    /* After a wrong step the proof rules out what was sought, and the search goes on elsewhere. */
    if (confirmed || reach(&proof.costs[0], proof.alpha) > proof.expected)
        record(searcher->search,
               change_of(searcher, confirmed ? change.kind : CHANGE_NOISY, &proof));
    if (confirmed && proof.rounds > searcher->glance_rounds)
        searcher->glance_rounds = proof.rounds;
    rc = search_part(searcher, pair->base, change.from);
    return rc < 0 ? rc : search_part(searcher, change.to, pair->others[0]);
}

static int search_part(struct searcher *searcher, size_t from, size_t to)
{
    struct search *search = searcher->search;
    const struct search_limits *limits = searcher->limits;
    const double cheap = GLANCE_SHARE * (double)limits->max_time_ns / fmax(1, searcher->round_ns);
    const double most =
        fmin(fmax((double)searcher->glance_rounds, cheap), (double)limits->max_rounds);
    struct question pair = pair_question(from, to, 2 * limits->threshold, (size_t)most);

    if (from == to)
        return 0;
    search->from = from;
    search->to = to;

    const int rc = ask(searcher, &pair);
    if (rc < 0)
        return rc;
    if (differs(searcher, &pair))
        return explain(searcher, &pair);
    search->unseen_cost = fmax(search->unseen_cost, reach(&pair.costs[0], ALPHA));
    return 0;
}

static int search_range(struct searcher *searcher)
{
    struct search *search = searcher->search;
    struct question ends = pair_question(0, search->to, 0, searcher->limits->max_rounds);
    int rc = ask(searcher, &ends);

    if (rc < 0)
        return rc;
    if (search->states[0] == COMMIT_BROKEN || search->states[search->to] == COMMIT_BROKEN)
        return SEARCH_BROKEN;
    search->ends = change_of(searcher, CHANGE_NOISY, &ends);
    if (!search->ends.certain) {
        const bool both_late = search->states[0] == COMMIT_TIMES_OUT;

        if (!both_late && is_same(searcher, &ends))
            search->outcome = SEARCH_SAME;
        return 0;
    }
    if ((rc = explain(searcher, &ends)) < 0)
        return rc;
    if (!search->change_count)
        record(search, search->ends);
    search->outcome = SEARCH_FOUND;
    for (size_t i = 0; i < search->change_count; i++)
        if (search->changes[i].kind != CHANGE_CULPRIT)
            search->outcome = SEARCH_NARROWED;
    return 0;
}

int search_run(size_t count, const struct search_limits *limits, const struct racer *racer,
               struct search *out, struct error *err)
{
    *out = (struct search){.count = count,
                           .states = xcalloc(count, sizeof *out->states),
                           .to = count - 1,
                           .outcome = SEARCH_UNSURE};
    return search_range(&(struct searcher){.search = out,
                                           .limits = limits,
                                           .racer = racer,
                                           .err = err,
                                           .glance_rounds = GLANCE_ROUNDS});
}

void search_clear(struct search *search)
{
    free(search->states);
    free(search->changes);
    *search = (struct search){0};
}
