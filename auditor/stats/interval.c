#include "auditor/stats/interval.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"

struct estimate estimate_mean(const double *values, size_t count)
{
    return (struct estimate){values_mean(values, count),
                             values_variance(values, count) / (double)count, (double)count - 1};
}

struct estimate estimate_difference(const struct estimate *from, const struct estimate *to)
{
    double variance = from->variance + to->variance;
    double share = variance > 0 ? from->variance / variance : 0.5;

    return (struct estimate){
        to->center - from->center, variance,
        1 / (share * share / from->freedom + (1 - share) * (1 - share) / to->freedom)};
}

struct interval interval_student(const struct estimate *estimate, double alpha)
{
    double half = student_critical(alpha, estimate->freedom) * sqrt(estimate->variance);

    return (struct interval){estimate->center, estimate->center - half, estimate->center + half};
}

/* The sums of two sorted values (of one with itself too), divided at a limit. */
struct division {
    uint64_t within; /* how many are at most the limit */
    double largest_within, smallest_beyond;
};

static struct division divide_sums(const double *sorted, size_t count, double limit)
{
    struct division found = {0, -INFINITY, INFINITY};
    size_t end = count; /* the partners of i that stay within the limit are i to end - 1 */

    for (size_t i = 0; i < count && i <= end; i++) {
        while (end > i && sorted[i] + sorted[end - 1] > limit)
            end--;
        found.within += end - i;
        if (end > i && sorted[i] + sorted[end - 1] > found.largest_within)
            found.largest_within = sorted[i] + sorted[end - 1];
        if (end < count && sorted[i] + sorted[end] < found.smallest_beyond)
            found.smallest_beyond = sorted[i] + sorted[end];
    }
    return found;
}

/*
 * The mean of a pair that has this rank, from 1, among all of them. There are n² / 2, so they are
 * never listed: each step counts in O(n), halves the range, and moves its ends onto real sums.
 */
static double pair_mean_at(const double *sorted, size_t count, uint64_t rank)
{
    double low = 2 * sorted[0], high = 2 * sorted[count - 1];

    while (low < high) {
        double middle = low / 2 + high / 2;
        struct division found = divide_sums(sorted, count, middle < high ? middle : low);

        if (found.within == rank)
            return found.largest_within / 2;
        if (found.within > rank)
            high = found.largest_within;
        else
            low = found.smallest_beyond;
    }
    return low / 2;
}

bool interval_signed_rank(const double *values, size_t count, double alpha, struct interval *out)
{
    uint64_t pairs = (uint64_t)count * (count + 1) / 2;
    uint64_t outside = signed_rank_critical(alpha, count);

    if (!outside)
        return false;
    AUTO_FREE double *sorted = values_sorted(values, count);

    out->center = pair_mean_at(sorted, count, pairs / 2 + 1);
    if (pairs % 2 == 0)
        out->center = (out->center + pair_mean_at(sorted, count, pairs / 2)) / 2;
    out->low = pair_mean_at(sorted, count, outside);
    out->high = pair_mean_at(sorted, count, pairs + 1 - outside);
    return true;
}

/* A coarse clock makes many pairs equal. Ranks then see no change, however the others lean. */
static bool often_zero(const double *differences, size_t count)
{
    size_t zeros = 0;

    for (size_t i = 0; i < count; i++)
        zeros += differences[i] == 0;
    return 4 * zeros >= count;
}

struct interval interval_paired(const double *differences, size_t count, double alpha)
{
    struct interval ranked;

    if (count >= RANKED_MIN && !often_zero(differences, count) &&
        interval_signed_rank(differences, count, alpha, &ranked))
        return ranked;
    struct estimate mean = estimate_mean(differences, count);

    return interval_student(&mean, alpha);
}

/* Huber's estimate and error. With fewer values a stratum, that error would be too small. */
#define CLIP_QUARTILES 2.0
#define CLIP_VALUES_MIN 4

static size_t gather(const double *values, const size_t *stratum_of, size_t count, size_t stratum,
                     double *out)
{
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        if (stratum_of[i] == stratum)
            out[found++] = values[i];
    return found;
}

struct estimate estimate_stratified(const double *values, const size_t *stratum_of, size_t count,
                                    size_t strata)
{
    AUTO_FREE double *own = xcalloc(count, sizeof *own);
    AUTO_FREE double *medians = xcalloc(strata, sizeof *medians);
    double center = 0, squares = 0, weight = 0, inside = 0;

    for (size_t s = 0; s < strata; s++)
        medians[s] = values_median(own, gather(values, stratum_of, count, s, own));
    for (size_t i = 0; i < count; i++)
        own[i] = fabs(values[i] - medians[stratum_of[i]]);

    const double limit = count >= CLIP_VALUES_MIN * strata
                             ? CLIP_QUARTILES * values_quantile(own, count, 0.75)
                             : INFINITY;
    for (size_t i = 0; i < count; i++)
        inside += own[i] <= limit;
    for (size_t s = 0; s < strata; s++) {
        const size_t size = gather(values, stratum_of, count, s, own);

        for (size_t i = 0; i < size; i++)
            own[i] = fmax(-limit, fmin(limit, own[i] - medians[s])) * (double)count / inside;
        center += (medians[s] + values_mean(own, size)) / (double)strata;
        squares += size > 1 ? values_variance(own, size) * (double)(size - 1) : 0;
        weight += 1.0 / (double)(size * strata * strata);
    }
    if (count < 2 * strata)
        return (struct estimate){center, values_variance(values, count) * weight,
                                 (double)count - 1};
    return (struct estimate){center, squares / (double)(count - strata) * weight,
                             inside - (double)strata};
}

struct interval slope_of(const double *x, const struct estimate *y, size_t count, double alpha)
{
    const double middle = values_mean(x, count);
    const double squares = values_variance(x, count) * (double)(count - 1);
    double slope = 0, level = 0, scatter = 0, variance = 0, shares = 0, arm = NAN;

    for (size_t i = 0; i < count; i++) {
        const double weight = (x[i] - middle) / squares, part = weight * weight * y[i].variance;

        slope += weight * (y[i].center - y[0].center);
        level += y[i].center / (double)count;
        variance += part > 0 ? part : 0;
        shares += part > 0 ? part * part / fmax(y[i].freedom, 1) : 0;
    }
    for (size_t i = 0; i < count; i++)
        scatter += pow(y[i].center - level - slope * (x[i] - middle), 2);
    if (count > 2)
        arm = student_critical(alpha, (double)count - 2) *
              sqrt(scatter / ((double)count - 2) / squares);
    /* With Satterthwaite's degrees of freedom. */
    if (variance > 0)
        arm = fmax(arm, sqrt(variance) * student_critical(alpha, shares > 0
                                                                     ? variance * variance / shares
                                                                     : INFINITY));
    return (struct interval){slope, slope - arm, slope + arm};
}
