#include "auditor/stats/changes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/trend.h"
#include "auditor/stats/verdict.h"
#include "auditor/stats/wander.h"
#include "core/base/memory.h"

enum {
    LEVEL_RUNS_MIN = 3, /* fewer may be outliers */
    WINDOW_MIN = 16,
    PASSES_MAX = 4,
};

/*
 * Bounds on the chance of a false step in a whole history, for each kind of search: one step in all
 * of it, a segment that departs and returns, and either within a window.
 */
#define STEP_ALPHA 0.04
#define SEGMENT_ALPHA 0.01
#define WINDOWS_SHARE 0.125

/*
 * Neighbouring places give nearly the same test, so the best of them costs less than Bonferroni's
 * factor: about z² log(n), by Miller and Siegmund's formula for a maximally selected statistic.
 */
static double log_places(size_t count, double log_p)
{
    double places = (double)(count - 2 * (size_t)LEVEL_RUNS_MIN + 1);
    double span = log((double)count / LEVEL_RUNS_MIN - 1);

    return log(fmin(places, fmax(1, -log_p * span)));
}

/* A regression and its repair cancel in a search for one step, so look for the pair. */
static struct segment_test best_segment(const struct ranks *ranks)
{
    struct segment_test best = {0};
    double tests = 1;

    for (size_t length = LEVEL_RUNS_MIN; length + 2 * (size_t)LEVEL_RUNS_MIN <= ranks->count;
         length += 1 + length / 3) {
        struct segment_test found = ranks_best_inner(ranks, length, LEVEL_RUNS_MIN);

        tests += (double)(ranks->count - length - 2 * (size_t)LEVEL_RUNS_MIN + 1);
        if (found.log_p < best.log_p)
            best = found;
    }
    best.log_p += log(tests);
    return best;
}

/* Marks the likeliest step in a window by a rank CUSUM, and the likeliest segment. */
static void propose_within(const double *values, size_t count, double share, bool *proposed)
{
    if (count < 2 * (size_t)LEVEL_RUNS_MIN)
        return;
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    struct segment_test head = ranks_best_head(&ranks, LEVEL_RUNS_MIN, count - LEVEL_RUNS_MIN);
    struct segment_test inner = best_segment(&ranks);

    if (head.log_p + log_places(count, head.log_p) < log(share * STEP_ALPHA))
        proposed[head.end] = true;
    if (inner.log_p < log(share * SEGMENT_ALPHA))
        proposed[inner.start] = proposed[inner.end] = true;
}

/* Many steps hide each other, so search half-overlapping windows of every size as well. */
static void propose(const double *values, size_t count, double share, bool *proposed)
{
    double sizes = floor(log2((double)count / WINDOW_MIN));

    propose_within(values, count, share, proposed);
    for (size_t halves = 4; 2 * count / halves >= WINDOW_MIN; halves *= 2) {
        for (size_t i = 0; i + 1 < halves; i++) {
            size_t start = count * i / halves, end = count * (i + 2) / halves;

            propose_within(values + start, end - start,
                           share * WINDOWS_SHARE / sizes / (double)(halves - 1), proposed + start);
        }
    }
}

/*
 * Ranks pull a step towards the middle. Given the two levels, its likeliest place is where the
 * values stop being nearer to the first; a value beyond a level counts no more than one at it.
 */
static size_t locate(const double *values, size_t start, size_t index, size_t end)
{
    double before = values_median(values + start, index - start);
    double after = values_median(values + index, end - index);
    double sum = 0, least = INFINITY;

    for (size_t i = start; i + LEVEL_RUNS_MIN < end && before != after; i++) {
        sum += fmax(0, fmin(1, (values[i] - before) / (after - before))) - 0.5;
        if (i + 1 >= start + LEVEL_RUNS_MIN && sum < least) {
            least = sum;
            index = i + 1;
        }
    }
    return index;
}

/* In median distances between neighbours, which steps hardly change: about as many sigma. */
#define JUMP_DISTANCES 5.0
#define AGREEING_DISTANCES 3.0

static double least_jump(const double *values, size_t count)
{
    AUTO_FREE double *distances = xcalloc(count - 1, sizeof *distances);

    for (size_t i = 1; i < count; i++)
        distances[i - 1] = fabs(values[i] - values[i - 1]);
    return JUMP_DISTANCES * values_median(distances, count - 1);
}

/* Whether `stay` values from `index` on all lie a jump to one side of as many before. */
static bool stays(const double *values, size_t index, size_t stay, double jump)
{
    double direction = values[index] > values[index - 1] ? 1 : -1;

    for (size_t before = index - stay; before < index; before++)
        for (size_t after = index; after < index + stay; after++)
            if (direction * (values[after] - values[before]) <= jump)
                return false;
    return true;
}

/* The more often values jump and come back, as to a second mode, the longer they will by chance. */
static size_t least_stay(const double *values, size_t count, double jump, double alpha)
{
    double n = (double)count, fleeting = 0;

    for (size_t i = 1; i < count; i++)
        fleeting += fabs(values[i] - values[i - 1]) > jump / 2 &&
                    (i < LEVEL_RUNS_MIN || i + LEVEL_RUNS_MIN > count ||
                     !stays(values, i, LEVEL_RUNS_MIN, jump / 2));
    /* A mode with the share p makes 2 p (1 - p) of the neighbours differ. */
    double share = (1 - sqrt(fmax(0, 1 - 2 * fleeting / (n - 1)))) / 2;

    return (size_t)fmax(LEVEL_RUNS_MIN, share > 0 ? ceil(log(alpha / n) / log(share)) : 0);
}

/*
 * Sets `marks[i]` where a new level starts with a jump so far beyond the noise and the threshold
 * that its size is evidence, which ranks would throw away. It must last for longer than a streak
 * of outliers would with the probability `alpha`.
 */
static void jumps_mark(const double *values, size_t count, double threshold, double alpha,
                       bool *marks)
{
    if (count < 2 * (size_t)LEVEL_RUNS_MIN)
        return;
    AUTO_FREE double *relative = values_relative(values, count);
    double jump = fmax(least_jump(relative, count), log1p(threshold));
    size_t stay = least_stay(relative, count, jump, alpha);

    for (size_t i = stay; i + stay <= count; i += marks[i] ? stay : 1)
        marks[i] = stays(relative, i, stay, jump);
}

/* What a step must meet. */
struct demand {
    double threshold;
    /*
     * A machine has slow weeks, so runs that resemble their neighbours count for fewer. A step that
     * is not found yet looks the same, so this is asked last.
     */
    bool despite_inertia;
};

static double log_p_of_step(const double *values, size_t count, size_t index, struct demand demand)
{
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    double before = values_mean(ranks.items, index);
    double after = values_mean(ranks.items + index, count - index);
    double log_p = ranks_sum_log_p(&ranks, before * (double)index, index);

    for (size_t i = 0; i < count; i++)
        ranks.items[i] -= i < index ? before : after;
    return demand.despite_inertia ? log_p / series_inertia(ranks.items, count) : log_p;
}

/* Where a level starts. The first is at 0, and one more marks the end. */
struct border {
    size_t index;
    bool jump;       /* its size has proved it */
    double weakness; /* between its neighbours: below 0 if it stands */
};

static double weakness_of(const double *values, const struct border *border, struct demand demand)
{
    size_t start = border[-1].index, index = border->index, end = border[1].index;

    if (index - start < LEVEL_RUNS_MIN || end - index < LEVEL_RUNS_MIN)
        return INFINITY;
    double log_p = log_p_of_step(values + start, end - start, index - start, demand);
    double step = relative_change(values_median(values + index, end - index),
                                  values_median(values + start, index - start));
    double weakness = border->jump ? -1 : log_p + log_places(end - start, log_p) - log(STEP_ALPHA);

    return ratio_matters(1 + step, demand.threshold) ? weakness : fmax(weakness, 0);
}

static void reconsider(const double *values, struct border *borders, size_t count, size_t i,
                       struct demand demand)
{
    if (i > 0 && i + 1 < count)
        borders[i].weakness = weakness_of(values, &borders[i], demand);
}

/* Drops the weakest border until all that are left stand. Returns how many those are. */
static size_t prune(const double *values, struct border *borders, size_t count,
                    struct demand demand)
{
    for (size_t i = 0; i < count; i++)
        reconsider(values, borders, count, i, demand);
    while (count > 2) {
        size_t worst = 1;

        for (size_t i = 2; i + 1 < count; i++)
            if (borders[i].weakness > borders[worst].weakness)
                worst = i;
        if (borders[worst].weakness < 0)
            break;
        memmove(borders + worst, borders + worst + 1, (--count - worst) * sizeof *borders);
        reconsider(values, borders, count, worst - 1, demand);
        reconsider(values, borders, count, worst, demand);
    }
    return count;
}

/* Moves each border to its likeliest place between its neighbours, and prunes again. */
static size_t relocate(const double *values, struct border *borders, size_t count,
                       struct demand demand)
{
    for (size_t i = 1; i + 1 < count; i++)
        if (!borders[i].jump)
            borders[i].index =
                locate(values, borders[i - 1].index, borders[i].index, borders[i + 1].index);
    return prune(values, borders, count, demand);
}

/* Adds the steps that stand within the `kept` borders' levels. Gives the new count of borders. */
static size_t refine(const double *values, const bool *jumps, struct border *borders, size_t kept,
                     struct demand demand)
{
    size_t count = borders[kept - 1].index;
    AUTO_FREE bool *proposed = xcalloc(count + 1, sizeof *proposed);

    for (size_t i = 0; i + 1 < kept; i++) {
        size_t start = borders[i].index, length = borders[i + 1].index - start;

        proposed[start] = proposed[start + length] = true;
        propose(values + start, length, (double)length / (double)count, proposed + start);
    }
    kept = 0;
    for (size_t i = 0; i <= count; i++)
        if (proposed[i])
            borders[kept++] = (struct border){.index = i, .jump = jumps[i]};
    return relocate(values, borders, prune(values, borders, kept, demand), demand);
}

/* Judges the steps a few at a time, which keeps the cost linear. Gives the new count of borders. */
static size_t drop_wandering(const double *values, struct border *borders, size_t count)
{
    size_t kept = 1;

    for (size_t next = 1; next + 1 < count;) {
        size_t start = borders[next - 1].index, places[WANDER_STEPS_MAX], steps = 0;
        size_t batches = (count - 2 - next) / WANDER_STEPS_MAX + 1;
        bool stands[WANDER_STEPS_MAX];

        for (; steps < (count - 1 - next) / batches; steps++)
            places[steps] = borders[next + steps].index - start;
        wander_judge_steps(values + start, borders[next + steps].index - start, places, steps,
                           stands);
        for (size_t i = 0; i < steps; i++, next++)
            if (stands[i])
                borders[kept++] = borders[next];
    }
    if (count > 1)
        borders[kept++] = borders[count - 1];
    return kept;
}

/*
 * The median of the values from `edge` on, in the direction `way`: of as many of the `count` as
 * agree with the nearest, within their noise. So a creep or a smaller step nearby is left out.
 */
static double level_beside(const double *edge, ptrdiff_t way, size_t count)
{
    const double noise = least_jump(way > 0 ? edge : edge - count + 1, count) / JUMP_DISTANCES;
    double level = NAN, low = -INFINITY, high = INFINITY;

    for (size_t near = LEVEL_RUNS_MIN;; near = 2 * near < count ? 2 * near : count) {
        const double wider = values_median(way > 0 ? edge : edge - near + 1, near);

        if (wider < low || wider > high)
            return level;
        level = wider;
        low = fmax(low, level - AGREEING_DISTANCES * noise / sqrt((double)near));
        high = fmin(high, level + AGREEING_DISTANCES * noise / sqrt((double)near));
        if (near == count)
            return level;
    }
}

struct changes changes_find(const double *values, size_t count, double threshold)
{
    struct changes found = {0};
    AUTO_FREE bool *jumps = xcalloc(count + 1, sizeof *jumps);
    AUTO_FREE struct border *borders = xcalloc(count + 1, sizeof *borders);
    size_t kept = 0;

    jumps_mark(values, count, threshold, SEGMENT_ALPHA, jumps);
    for (size_t i = 0; i <= count; i++)
        if (jumps[i] || i == 0 || i == count)
            borders[kept++].index = i;
    /* In a staircase one step stands out, and the others only within the levels that it leaves. */
    for (size_t pass = 0, known = 0; pass < PASSES_MAX && kept > known; pass++) {
        known = kept;
        kept = refine(values, jumps, borders, kept, (struct demand){threshold, false});
    }
    kept = prune(values, borders, kept, (struct demand){threshold, true});
    kept = relocate(values, borders, drop_wandering(values, borders, kept),
                    (struct demand){threshold, false});
    for (size_t i = 1; i + 1 < kept; i++) {
        size_t start = borders[i - 1].index, index = borders[i].index, end = borders[i + 1].index;
        double before = level_beside(values + index - 1, -1, index - start);
        double after = level_beside(values + index, 1, end - index);

        /* A creep has no edge. */
        if (!ratio_matters(1 + relative_change(after, before), threshold)) {
            before = values_median(values + start, index - start);
            after = values_median(values + index, end - index);
        }
        *ARRAY_PUSH(found.items, found.count) =
            (struct change_point){index, before, after, before != 0 ? after / before : NAN};
    }
    return found;
}

void changes_clear(struct changes *changes)
{
    free(changes->items);
    *changes = (struct changes){0};
}
