#include "auditor/stats/warmup.h"

#include <math.h>
#include <stddef.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/trend.h"

enum {
    LATE_VALUES_MIN = 3,
    LONG_SERIES = 500, /* pauses are then many, and how often they come is part of the level */
};

/* A start this many median deviations away is no wandering of the level: about 5 sigma. */
#define FAR_DEVIATIONS 7.5

/* Lax: by then the drift is certain, and the question is only whether it has ended. */
#define KEEPS_PACE_ALPHA 0.2

/* Wide, since a tight limit flattens a slow start; in median absolute deviations. */
#define CLIP_DEVIATIONS 20.0
#define CLIP_MIN 0.01

/* A later cut must lower the error by this many values' worth, or it only follows the noise. */
#define LATER_CUT_COST 4.0

/*
 * MSER's own power, 2, assumes independent values. A real level wanders, so a short rest always
 * looks calmer than it is, and the cut overshoots unless keeping values is worth a little more.
 */
#define KEPT_POWER 2.25

/* A running median of three, so that one pause does not pull the cut after it. */
static double *without_pauses(const double *values, size_t count)
{
    double *smooth = xcalloc(count, sizeof *smooth);

    smooth[0] = values[0];
    for (size_t i = 1; i < count; i++) {
        const double *three = values + (i + 1 < count ? i - 1 : count - 3);

        smooth[i] = fmax(fmin(three[0], three[1]), fmin(fmax(three[0], three[1]), three[2]));
    }
    return smooth;
}

/*
 * The cut that leaves the mean of the rest with the least standard error. An earlier one
 * is preferred if it adds at most `forgiven` to the sum of squares.
 */
static size_t least_error_cut(const double *values, size_t count, double level, double limit,
                              double forgiven)
{
    double sum = 0, squares = 0, least = INFINITY;
    size_t best = 0;

    for (size_t cut = count; cut-- > 0;) {
        double value = fmax(-limit, fmin(limit, values[cut] - level));
        double kept = (double)(count - cut);

        sum += value;
        squares += value * value;
        if (cut > count / 2)
            continue;
        double scatter = fmax(0, squares - sum * sum / kept), worth = pow(kept, KEPT_POWER);

        if (scatter - forgiven <= least * worth * (1 + LATER_CUT_COST / kept)) {
            least = fmin(least, scatter / worth);
            best = cut;
        }
    }
    return best;
}

/* How many of at least 4 relative values to cut off, at most half, by the MSER rule. */
static size_t settle_point(const double *values, size_t count)
{
    size_t half = count / 2;
    double level = values_median(values + half, count - half);
    double limit =
        fmax(CLIP_MIN, CLIP_DEVIATIONS * values_scatter(values + half, count - half, level));
    AUTO_FREE double *smooth = without_pauses(values, count);
    size_t by_level = least_error_cut(smooth, count, level, limit, 0);
    /* One pause more or less is chance. */
    size_t by_pauses =
        count >= LONG_SERIES ? least_error_cut(values, count, level, limit, limit * limit) : 0;

    return by_level > by_pauses ? by_level : by_pauses;
}

/* The values after the cut, which a start is held against. */
struct steady {
    double level, deviation;
    double reach; /* how far from the level a value is out of the question */
    double pause; /* how far from it one is no ordinary noise, although others may be as far */
    double inertia;
};

static struct steady steady_of(const double *values, size_t count)
{
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    struct steady steady = {.level = values_median(values, count),
                            .inertia = series_inertia(ranks.items, count)};

    steady.deviation = values_mad(values, count, steady.level);
    for (size_t i = 0; i < count; i++)
        steady.reach = fmax(steady.reach, fabs(values[i] - steady.level));
    /* The fewer the values, the likelier that the next one would have broken their record. */
    steady.reach *= 1 + fmin(1, 20 / (double)count);
    steady.pause =
        fmax(FAR_DEVIATIONS * steady.deviation,
             fmin(steady.reach, FAR_DEVIATIONS * values_scatter(values, count, steady.level)));
    return steady;
}

/* Ranks cannot convict one or two values; lying well beyond every steady one can. */
static bool lies_far_out(double value, const struct steady *steady, double threshold)
{
    double distance = fabs(value - steady->level);

    return distance > steady->reach && distance > FAR_DEVIATIONS * steady->deviation &&
           distance > log1p(threshold);
}

/* The streaks of values that lie far from the steady level, on the side of the first. */
struct streaks {
    size_t first; /* the length of the one at the very start; may be 0 */
    size_t longest_later, total;
};

static struct streaks streaks_of(const double *values, size_t count, const struct steady *steady,
                                 double threshold)
{
    double direction = values[0] > steady->level ? 1 : -1;
    double far = fmax(steady->pause, log1p(threshold));
    struct streaks found = {0};

    for (size_t i = 0, streak = 0; i < count; i++) {
        streak = direction * (values[i] - steady->level) > far ? streak + 1 : 0;
        found.total += streak > 0;
        if (streak == i + 1)
            found.first = streak;
        else if (streak > found.longest_later)
            found.longest_later = streak;
    }
    return found;
}

/*
 * Pauses among the steady values put a start within their reach and below them in rank. It still
 * stands out if it is clearly the longest streak, and chance would hardly put one there.
 */
static bool first_streak_stands_out(const struct streaks *streaks, size_t count)
{
    double chance = 1;

    for (size_t i = 0; i < streaks->first; i++)
        chance *= (double)(streaks->total - i) / (double)(count - i);
    return streaks->first > streaks->longest_later + 1 && chance < SHAPE_ALPHA;
}

/*
 * Whether the values before `cut` differ from the later ones beyond both chance and the threshold.
 * The cut may overshoot, so test the head that stands out most, and its half, quarter and so on.
 */
static bool start_differs(const double *values, size_t count, size_t cut, double threshold)
{
    if (!cut)
        return false;
    struct steady steady = steady_of(values + cut, count - cut);
    struct streaks streaks = streaks_of(values, count, &steady, threshold);
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    double needed = log(SHAPE_ALPHA / (1 + log2((double)cut)));

    if (first_streak_stands_out(&streaks, count))
        return true;
    for (size_t head = ranks_best_head(&ranks, 1, cut).end; head; head /= 2) {
        double level = values_median(values, head), distance = fabs(level - steady.level);
        double log_p = ranks_sum_log_p(&ranks, values_mean(ranks.items, head) * (double)head, head);

        if (distance < FAR_DEVIATIONS * steady.deviation)
            log_p /= steady.inertia;
        if ((log_p < needed && distance > log1p(threshold)) ||
            lies_far_out(level, &steady, threshold))
            return true;
    }
    return false;
}

static bool pauses_thin_out(const double *values, size_t count, size_t cut,
                            const struct steady *steady)
{
    size_t all = 0, later = 0;

    for (size_t i = 0; i < count; i++) {
        bool pause = fabs(values[i] - steady->level) > steady->pause;

        all += pause;
        later += pause && i >= cut;
    }
    return binomial_cdf(later, all, 1 - (double)cut / (double)count) < SHAPE_ALPHA;
}

/* After a cliff, a little wandering is not part of the slow start unless it is one by itself. */
static size_t back_to_cliff(const double *values, size_t count, size_t cut, double threshold)
{
    struct steady steady = steady_of(values + cut, count - cut);
    size_t cliff = streaks_of(values, cut, &steady, threshold).first;

    if (cliff == cut || !start_differs(values, count, cliff, threshold) ||
        start_differs(values + cliff, count - cliff, cut - cliff, threshold) ||
        (count >= LONG_SERIES &&
         pauses_thin_out(values + cliff, count - cliff, cut - cliff, &steady)))
        return cut;
    return cliff;
}

/*
 * A few values at a new level are too few for a trend, but not if the level is far away. Returns
 * how far, or 0.
 */
static double late_step(const double *values, size_t count)
{
    size_t fewest = count / 10 > LATE_VALUES_MIN ? count / 10 : LATE_VALUES_MIN;

    if (count < 2 * fewest || fabs(values_median(values + count - fewest, fewest) -
                                   values_median(values, fewest)) < DRIFT_MIN / 2)
        return 0;
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    struct segment_test head = ranks_best_head(&ranks, fewest, count - fewest);
    double before = values_median(values, head.end);
    double after = values_median(values + head.end, count - head.end);
    AUTO_FREE double *residuals = xcalloc(count, sizeof *residuals);

    for (size_t i = 0; i < count; i++)
        residuals[i] = values[i] - (i < head.end ? before : after);
    double needed = fmax(log1p(DRIFT_MIN), FAR_DEVIATIONS * values_scatter(residuals, count, 0));

    return head.log_p < log(2 * SHAPE_ALPHA) && fabs(after - before) > needed ? after - before : 0;
}

/* Pauses in the rest can hide the end of a slow decay from MSER: follow it while it flattens. */
static size_t past_decay(const double *values, size_t count, size_t cut)
{
    for (size_t later = cut; later && later <= count / 2; later += 1 + later / 2) {
        struct series_trend rest = trend_of(values + later, count - later);
        double fall = values_median(values + later, count - later) - values_median(values, cut);

        if (!trend_drifts(&rest))
            return fabs(rest.rise) < log1p(DRIFT_MIN) ? later : cut;
        if (fall / rest.rise < 2)
            break;
    }
    return cut;
}

/*
 * How far a series moves that has not settled by the cut, or 0. The cut takes half of a slow drift
 * with it, so also ask whether the rest keeps up the pace of the whole.
 */
static double lasting_rise(const double *values, size_t count, size_t cut)
{
    struct series_trend rest = trend_of(values + cut, count - cut);
    struct series_trend whole = cut ? trend_of(values, count) : rest;
    double share = (double)(count - cut) / (double)count;

    if (trend_drifts(&whole) && rest.rise / whole.rise > share / 2 && rest.p < KEEPS_PACE_ALPHA)
        return whole.rise;
    return trend_drifts(&rest) ? rest.rise : late_step(values + cut, count - cut);
}

struct settling warmup_judge(const double *values, size_t count, double threshold)
{
    struct settling found = {WARMUP_UNKNOWN, -1, NAN, NAN, NAN, NAN};

    if (count < WARMUP_JUDGED_MIN)
        return found;
    AUTO_FREE double *relative = values_relative(values, count);
    size_t cut = past_decay(relative, count, settle_point(relative, count));
    double rise = lasting_rise(relative, count, cut);

    if (rise != 0) {
        found.verdict = WARMUP_UNSTEADY;
        found.drift = expm1(rise);
        return found;
    }
    cut = back_to_cliff(relative, count, cut, threshold);
    double median = values_median(values + cut, count - cut);
    double mean = values_mean(values + cut, count - cut);

    found.verdict =
        start_differs(relative, count, cut, threshold) ? WARMUP_INADEQUATE : WARMUP_ADEQUATE;
    found.steady_from = (int64_t)cut;
    found.excess = cut ? relative_change(values_mean(values, cut), mean) : 0;
    found.bias = cut ? relative_change(values_median(values, count), median) : 0;
    found.mean_bias = relative_change(values_mean(values, count), mean);
    return found;
}

/* The first values at a new level look like outliers: wait and see whether they stay. */
static size_t differing_end(const double *values, size_t count, double threshold)
{
    AUTO_FREE double *relative = values_relative(values, count);
    AUTO_FREE double *reversed = xcalloc(count, sizeof *reversed);

    for (size_t i = 0; i < count; i++)
        reversed[i] = relative[count - 1 - i];
    size_t length = settle_point(reversed, count);

    return start_differs(reversed, count, length, threshold) ? length : 0;
}

size_t warmup_likeliest_step(const double *values, size_t count)
{
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);

    return ranks_best_head(&ranks, 1, count - 1).end;
}

bool warmup_settled(const double *values, size_t count, double threshold, size_t *out_cut)
{
    struct settling found = warmup_judge(values, count, threshold);
    size_t from = found.verdict == WARMUP_INADEQUATE ? (size_t)found.steady_from : 0;

    *out_cut = found.verdict == WARMUP_UNSTEADY ? warmup_likeliest_step(values, count) : from;
    if (found.verdict == WARMUP_UNKNOWN || found.verdict == WARMUP_UNSTEADY ||
        count - from < WARMUP_JUDGED_MIN || 2 * from >= count - 1)
        return false;
    size_t end = differing_end(values + from, count - from, threshold);

    if (end)
        *out_cut = count - end;
    return !end;
}
