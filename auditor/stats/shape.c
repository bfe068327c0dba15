#include "auditor/stats/shape.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/trend.h"

enum {
    MODE_VALUES_MIN = 5,
    SHORT_CUT_VALUES_MIN = 4, /* so that the others are at least two */
};

#define MODES_APART_MIN 0.05

/* The split of sorted values that explains most of their variance (Otsu), outliers drawn in. */
static size_t best_split(const double *sorted, size_t count)
{
    double lowest = sorted[count / 10], highest = sorted[count - 1 - count / 10];
    double total = 0, below = 0, most = 0;
    size_t best = 0;

    for (size_t i = 0; i < count; i++)
        total += fmax(lowest, fmin(highest, sorted[i])) - lowest;
    for (size_t split = 1; split < count; split++) {
        below += fmax(lowest, fmin(highest, sorted[split - 1])) - lowest;
        double lack = total * (double)split / (double)count - below;
        double explained = lack * lack / ((double)split * (double)(count - split));

        if (explained > most) {
            most = explained;
            best = split;
        }
    }
    return best;
}

static size_t count_near(const double *values, size_t count, double center, double reach)
{
    size_t near = 0;

    for (size_t i = 0; i < count; i++)
        near += fabs(values[i] - center) <= reach;
    return near;
}

/*
 * With one mode, a window between two others is never expected to hold fewer values than both.
 * It mostly holds far more, so the test errs much less often than its level says.
 */
static bool valley_between(const double *values, size_t count, double low, double high)
{
    double reach = (high - low) / 5;
    size_t valley = count_near(values, count, (low + high) / 2, reach);
    size_t first = count_near(values, count, low, reach);
    size_t second = count_near(values, count, high, reach);
    size_t peak = first < second ? first : second;

    return 2 * valley < peak && binomial_cdf(valley, valley + peak, 0.5) < 2 * SHAPE_ALPHA;
}

/*
 * A coarse clock gives steps of one size: a gap no wider than the others is no valley. Nor is the
 * only gap, if the values are several whole times it, as 10 and 11 ms are.
 */
static bool is_one_step(const double *sorted, size_t count, size_t split)
{
    double gap = sorted[split] - sorted[split - 1];
    size_t others = 0;

    for (size_t i = 1; i < count; i++) {
        double step = sorted[i] - sorted[i - 1];

        if (i == split || step == 0)
            continue;
        if (step < gap * 0.75)
            return false;
        others++;
    }
    double ticks = fabs(sorted[split]) / gap;

    return others > 0 || (ticks > 2.5 && fabs(ticks - round(ticks)) < 1e-6);
}

bool modes_find(const double *values, size_t count, double threshold, struct modes *out)
{
    if (count < 2 * (size_t)MODE_VALUES_MIN)
        return false;
    AUTO_FREE double *sorted = values_sorted(values, count);
    AUTO_FREE double *relative = values_relative(sorted, count);
    size_t split = best_split(relative, count), rest = count - split;
    size_t smaller = split < rest ? split : rest;

    if (smaller < MODE_VALUES_MIN || smaller < count / 10 || is_one_step(sorted, count, split))
        return false;
    double low = sorted_quantile(relative, split, 0.5);
    double high = sorted_quantile(relative + split, rest, 0.5);

    if (high - low < log1p(fmax(threshold, MODES_APART_MIN)) ||
        !valley_between(relative, count, low, high))
        return false;
    *out = (struct modes){sorted_quantile(sorted, split, 0.5),
                          sorted_quantile(sorted + split, rest, 0.5), (double)rest / (double)count};
    return true;
}

/* A clock too coarse for the work reads 0 or a few whole ticks. */
static bool are_ticks(const double *sorted, size_t count, size_t split)
{
    for (size_t i = split; i < count; i++)
        if (fabs(remainder(sorted[i] / sorted[split], 1)) > 1e-6)
            return false;
    return sorted[split - 1] == 0;
}

bool short_cuts_find(const double *values, size_t count, bool higher_is_better, double resolution,
                     struct short_cuts *out)
{
    if (count < SHORT_CUT_VALUES_MIN)
        return false;
    AUTO_FREE double *sorted = values_sorted(values, count);

    for (size_t fast = count / 2; fast > 0 && sorted[0] >= 0; fast--) {
        size_t split = higher_is_better ? count - fast : fast;

        if (sorted[split] <= SHORT_CUT_GAP * (sorted[split - 1] + resolution) ||
            are_ticks(sorted, count, split))
            continue;
        double low = sorted_quantile(sorted, split, 0.5);
        double high = sorted_quantile(sorted + split, count - split, 0.5);

        *out =
            (struct short_cuts){fast, higher_is_better ? high : low, higher_is_better ? low : high};
        return true;
    }
    return false;
}

static double change_after(const double *values, const uint32_t *after, size_t count,
                           uint32_t variant)
{
    AUTO_FREE double *parted = xcalloc(count, sizeof *parted);
    size_t front = 0, back = count;

    for (size_t i = 0; i < count; i++)
        parted[after[i] == variant ? front++ : --back] = values[i];
    return relative_change(values_median(parted, front),
                           values_median(parted + front, count - front));
}

bool carry_over_find(const double *values, const uint32_t *after, size_t count, size_t variants,
                     double threshold, struct carry_over *out)
{
    AUTO(ranks) struct ranks ranks = ranks_of(values, count);
    AUTO_FREE double *sums = xcalloc(variants, sizeof *sums);
    AUTO_FREE size_t *sizes = xcalloc(variants, sizeof *sizes);
    /* Of two variants, "after one" and "after the other" are the same test. */
    size_t tests = variants * (variants == 2 ? 1 : variants);
    double needed = log(SHAPE_ALPHA / (double)tests), least = 0;
    struct carry_over found = {0};

    for (size_t i = 0; i < count; i++) {
        sums[after[i]] += ranks.items[i];
        sizes[after[i]]++;
    }
    for (uint32_t variant = 0; variant < variants; variant++) {
        if (!sizes[variant] || sizes[variant] == count)
            continue;
        double log_p = ranks_sum_log_p(&ranks, sums[variant], sizes[variant]);
        bool raises = ranks_sum_z(&ranks, sums[variant], sizes[variant]) > 0;

        /* Between mirror images, name the predecessor that raises the value. */
        if (log_p < least + (raises ? 1e-6 : -1e-6)) {
            least = log_p;
            found.after = variant;
        }
    }
    if (least >= needed)
        return false;
    found.change = change_after(values, after, count, found.after);
    if (fabs(found.change) <= threshold)
        return false;
    *out = found;
    return true;
}
