/*
 * The range is kept as parts, and the one with the largest change is always the next. It is halved,
 * or raced against its parent if it is one commit. Halves that showed no change are joined, and get
 * a glance at the end. That finds further changes, and it repairs a wrong step: the change is then
 * still in one of them.
 */
#include "auditor/campaign/search.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/campaign/search_question.h"
#include "auditor/stats/distributions.h"

/* A glance may take twice the rounds of any settled question, or this much of a question's time. */
#define GLANCE_SHARE 0.02

enum {
    TIMEOUT_REPEATS = 3, /* one timeout may be the machine's doing */
};

/* Commits still to be searched. The kind is CHANGE_UNFINISHED while they can be halved. */
struct part {
    struct change change; /* its cost is 0 if none showed */
    double expected;
    struct estimate seen; /* the sum of the halves that it is made of */
};

struct searcher {
    struct search *search;
    struct asker asker;
    struct part *parts;
    size_t part_count;
    size_t settled_rounds; /* the most that a half or a culprit took */
    double largest_cost;   /* that a suspect was expected to have, but for a timeout */
};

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
                           question_differs(&searcher->asker, pair),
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

/* For a pair that differs. */
static struct part part_of(const struct searcher *searcher, const struct question *pair)
{
    return (struct part){change_of(searcher, CHANGE_UNFINISHED, pair), fabs(pair->costs[0].center),
                         pair->costs[0]};
}

/* A part in which nothing showed is joined with its like on either side. */
static void add_part(struct searcher *searcher, struct part part)
{
    struct change *change = &part.change;

    for (size_t i = searcher->part_count; !change->cost.center && i-- > 0;) {
        const struct change *other = &searcher->parts[i].change;
        const struct estimate *seen = &searcher->parts[i].seen;

        if (other->cost.center || (other->to != change->from && other->from != change->to))
            continue;
        change->from = other->to == change->from ? other->from : change->from;
        change->to = other->from == change->to ? other->to : change->to;
        part.seen =
            (struct estimate){part.seen.center + seen->center, part.seen.variance + seen->variance,
                              fmin(part.seen.freedom, seen->freedom)};
        searcher->parts[i] = searcher->parts[--searcher->part_count];
    }
    *ARRAY_PUSH(searcher->parts, searcher->part_count) = part;
}

static struct part take_largest(struct searcher *searcher)
{
    struct part *parts = searcher->parts;
    size_t best = 0;

    for (size_t i = 1; i < searcher->part_count; i++)
        if (fabs(parts[i].change.cost.center) > fabs(parts[best].change.cost.center))
            best = i;

    const struct part largest = parts[best];
    parts[best] = parts[--searcher->part_count];
    return largest;
}

static void note_settled(struct searcher *searcher, const struct question *question)
{
    if (question->rounds > searcher->settled_rounds)
        searcher->settled_rounds = question->rounds;
}

/* Only the larger half is taken to differ. The other has to show that again, at a glance. */
static struct part half_of(const struct searcher *searcher, const struct question *split,
                           size_t half)
{
    const struct estimate *raced = &split->costs[half];
    const double least = 2 * fabs(raced->center) - cost_reach(raced, ALPHA);
    /* An estimate that was chosen for being large overstates, so only its bound raises the
     * expectation, as where two changes cancel. */
    struct part part = {
        .change = {.kind = CHANGE_UNFINISHED,
                   .from = half ? split->base : split->others[0],
                   .to = half ? split->others[1] : split->base,
                   .certain = half == question_larger_half(split),
                   .rounds = split->rounds},
        .expected = fmax(least, fmin(split->expected, fabs(raced->center))),
        .seen = {half ? raced->center : -raced->center, raced->variance, raced->freedom}};

    if (question_half_differs(&searcher->asker, split, half))
        part.change.cost = interval_student(&part.seen, ALPHA);
    return part;
}

/* If it cannot be halved, it goes back with the reason as its kind. */
static int halve(struct searcher *searcher, struct part part)
{
    const enum commit_state *states = searcher->search->states;
    struct change *change = &part.change;
    struct question split = {.base = choose_middle(states, change->from, change->to),
                             .others = {change->from, change->to},
                             .other_count = 2,
                             .expected = part.expected,
                             .max_rounds = searcher->asker.limits->max_rounds};
    const int rc = split.base == change->from ? 0 : question_ask(&searcher->asker, &split);

    if (rc < 0)
        return rc;
    if (split.base == change->from) {
        change->kind = change->to - change->from == 1 ? CHANGE_CULPRIT : CHANGE_HIDDEN;
    } else if (states[split.base] != COMMIT_BROKEN &&
               !question_half_differs(&searcher->asker, &split, question_larger_half(&split))) {
        change->kind = question_is_same(&searcher->asker, &split) ? CHANGE_GRADUAL : CHANGE_NOISY;
    } else if (states[split.base] != COMMIT_BROKEN) {
        note_settled(searcher, &split);
        add_part(searcher, half_of(searcher, &split, 0));
        part = half_of(searcher, &split, 1);
    }
    add_part(searcher, part);
    return 0;
}

/* Forgets a timeout that the pair does not show again and again. */
static int repeat_timeout(struct searcher *searcher, const struct change *change)
{
    const enum commit_state *states = searcher->search->states;
    int rc = 0;

    for (int i = 0; rc == 0 && i < TIMEOUT_REPEATS && states[change->from] != states[change->to];
         i++)
        rc = asker_race(&searcher->asker,
                        &(struct race){.base = change->from,
                                       .others = {change->to},
                                       .other_count = 1,
                                       .rounds = searcher->asker.limits->first_rounds});
    return rc;
}

static void record(struct search *search, struct change change)
{
    size_t at = search->change_count;

    ARRAY_PUSH(search->changes, search->change_count);
    for (; at > 0 && search->changes[at - 1].from > change.from; at--)
        search->changes[at] = search->changes[at - 1];
    search->changes[at] = change;
}

/* In fresh rounds, since those that led here were chosen for what they showed. */
static int confirm(struct searcher *searcher, struct part part)
{
    const struct racer *racer = searcher->asker.racer;
    struct question proof = pair_question(part.change.from, part.change.to, part.expected,
                                          searcher->asker.limits->max_rounds);
    int rc = repeat_timeout(searcher, &part.change);

    if (rc < 0 || (rc = question_ask(&searcher->asker, &proof)) < 0)
        return rc;

    const struct change change = change_of(
        searcher, question_differs(&searcher->asker, &proof) ? part.change.kind : CHANGE_NOISY,
        &proof);
    if (isfinite(part.expected))
        searcher->largest_cost = fmax(searcher->largest_cost, part.expected);
    /* After a wrong step the proof rules out what was sought, and the search goes on elsewhere. */
    if (change.certain || cost_reach(&proof.costs[0], proof.alpha) > proof.expected)
        record(searcher->search, change);
    if (change.certain)
        note_settled(searcher, &proof);
    return change.kind == CHANGE_CULPRIT && racer->confirmed
               ? racer->confirmed(racer->context, &change, searcher->asker.err)
               : 0;
}

/* A change is looked for that is half as large as the largest, or as large as it has shown. */
static int glance(struct searcher *searcher, struct part part)
{
    struct search *search = searcher->search;
    const struct search_limits *limits = searcher->asker.limits;
    const double cheap =
        GLANCE_SHARE * (double)limits->max_time_ns / fmax(1, searcher->asker.round_ns);
    const bool has_lead = part.change.cost.center != 0;
    const double most = search->change_count && !has_lead
                            ? fmax(2 * (double)searcher->settled_rounds, cheap)
                            : INFINITY;
    struct question pair = pair_question(part.change.from, part.change.to,
                                         has_lead ? part.expected : searcher->largest_cost / 2,
                                         (size_t)fmin(most, (double)limits->max_rounds));

    pair.is_glance = isfinite(pair.expected);
    pair.costs[0] = part.seen;
    pair.alpha = ALPHA;

    /* Once there is an answer, what the halves showed may be enough. */
    const bool is_known = search->change_count && !has_lead && glance_shows_nothing(&pair) &&
                          !question_differs(&searcher->asker, &pair);
    const int rc = is_known ? 0 : question_ask(&searcher->asker, &pair);
    if (rc == 0 && question_differs(&searcher->asker, &pair))
        add_part(searcher, part_of(searcher, &pair));
    else if (rc == 0)
        search->unseen_cost = fmax(search->unseen_cost, cost_reach(&pair.costs[0], ALPHA));
    return rc;
}

static void leave_unfinished(struct search *search, struct change change)
{
    change.kind = CHANGE_UNFINISHED;
    if (change.cost.center != 0)
        record(search, change);
    else
        search->unseen_cost = INFINITY;
}

static int search_parts(struct searcher *searcher)
{
    struct search *search = searcher->search;
    int rc = 0;

    while (searcher->part_count) {
        const struct part part = take_largest(searcher);
        const size_t recorded = search->change_count;

        search->from = part.change.from;
        search->to = part.change.to;
        if (rc == 0)
            rc = (!part.change.certain                    ? glance
                  : part.change.kind == CHANGE_UNFINISHED ? halve
                                                          : confirm)(searcher, part);
        if (rc < 0 && search->change_count == recorded)
            leave_unfinished(search, part.change);
    }
    return rc;
}

static int search_range(struct searcher *searcher)
{
    struct search *search = searcher->search;
    struct question ends = pair_question(0, search->to, 0, searcher->asker.limits->max_rounds);
    int rc = question_ask(&searcher->asker, &ends);

    search->ends = change_of(searcher, rc < 0 ? CHANGE_UNFINISHED : CHANGE_NOISY, &ends);
    if (rc < 0)
        return rc;
    if (search->states[0] == COMMIT_BROKEN || search->states[search->to] == COMMIT_BROKEN)
        return SEARCH_BROKEN;
    if (!search->ends.certain) {
        const bool both_late = search->states[0] == COMMIT_TIMES_OUT;

        if (!both_late && question_is_same(&searcher->asker, &ends))
            search->outcome = SEARCH_SAME;
        return 0;
    }
    add_part(searcher, part_of(searcher, &ends));
    if ((rc = search_parts(searcher)) < 0)
        search->ends.kind = CHANGE_UNFINISHED;
    if (!search->change_count)
        record(search, search->ends);
    search->outcome = SEARCH_FOUND;
    for (size_t i = 0; i < search->change_count; i++)
        if (search->changes[i].kind != CHANGE_CULPRIT)
            search->outcome = SEARCH_NARROWED;
    return rc;
}

int search_run(size_t count, const struct search_limits *limits, const struct racer *racer,
               struct search *out, struct error *err)
{
    *out = (struct search){.count = count,
                           .states = xcalloc(count, sizeof *out->states),
                           .to = count - 1,
                           .outcome = SEARCH_UNSURE};

    struct searcher searcher = {
        .search = out,
        .asker = {.states = out->states, .limits = limits, .racer = racer, .err = err}};
    const int rc = search_range(&searcher);

    out->stopped = rc < 0;
    free(searcher.parts);
    return rc;
}

void search_clear(struct search *search)
{
    free(search->states);
    free(search->changes);
    *search = (struct search){0};
}
