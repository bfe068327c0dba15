#include "auditor/stats/ranks.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/distributions.h"
#include "auditor/stats/order.h"

enum {
    SMALL_GROUP_MAX = 50 /* for a larger one the normal curve is close enough */
};

struct ranks ranks_of(const double *values, size_t count)
{
    struct ranks ranks = {.items = xcalloc(count, sizeof *ranks.items), .count = count};
    AUTO_FREE size_t *order = values_order(values, count);

    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && values[order[end]] == values[order[start]])
            end++;
        double rank = (double)(start + 1 + end) / 2, distance = rank - (double)(count + 1) / 2;

        for (size_t i = start; i < end; i++)
            ranks.items[order[i]] = rank;
        ranks.variance += distance * distance * (double)(end - start) / (double)count;
    }
    return ranks;
}

void ranks_clear(struct ranks *ranks)
{
    free(ranks->items);
    *ranks = (struct ranks){0};
}

double ranks_sum_z(const struct ranks *ranks, double sum, size_t size)
{
    double n = (double)ranks->count, k = (double)size;
    double variance = ranks->variance * k * (n - k) / (n - 1);

    return variance > 0 ? (sum - k * (n + 1) / 2) / sqrt(variance) : 0;
}

static double log_choose(double n, double k)
{
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

/*
 * The normal curve is far too cautious about a few values that lie beyond nearly all others, so
 * bound the number of groups that are as extreme. With u pairs out of order, a group of k is a
 * way to spread at most u steps over k members, and also k different numbers with a limited sum.
 */
static double log_p_bound(const struct ranks *ranks, double sum, size_t size)
{
    double n = (double)ranks->count, k = fmin((double)size, n - (double)size);
    double u = k * (n - k) / 2 - fabs(sum - (double)size * (n + 1) / 2);
    double groups = fmin(log_choose(u + k, k), log_choose(u + k * (k + 1) / 2, k) - lgamma(k + 1));

    return M_LN2 + groups - log_choose(n, k);
}

double ranks_sum_log_p(const struct ranks *ranks, double sum, size_t size)
{
    double z = fabs(ranks_sum_z(ranks, sum, size));

    if (z < 1)
        return log(normal_p(z));
    /* Far out, the tail underflows; its leading term does not. */
    double normal = z < 30 ? log(normal_p(z)) : -z * z / 2 - log(z * sqrt(M_PI_2));

    if (size > SMALL_GROUP_MAX && ranks->count - size > SMALL_GROUP_MAX)
        return normal;
    return fmin(normal, log_p_bound(ranks, sum, size));
}

struct segment_test ranks_best_head(const struct ranks *ranks, size_t shortest, size_t longest)
{
    struct segment_test best = {0, shortest, 0};
    double sum = 0;

    for (size_t end = 1; end <= longest; end++) {
        sum += ranks->items[end - 1];
        if (end < shortest || fabs(ranks_sum_z(ranks, sum, end)) < 1)
            continue;
        double log_p = ranks_sum_log_p(ranks, sum, end);

        if (log_p < best.log_p)
            best = (struct segment_test){0, end, log_p};
    }
    return best;
}

struct segment_test ranks_best_inner(const struct ranks *ranks, size_t length, size_t margin)
{
    double expected = (double)length * (double)(ranks->count + 1) / 2;
    double sum = 0, farthest = expected;
    size_t best = margin;

    for (size_t i = margin; i + margin < ranks->count; i++) {
        sum += ranks->items[i] - (i >= margin + length ? ranks->items[i - length] : 0);
        if (i + 1 >= margin + length && fabs(sum - expected) > fabs(farthest - expected)) {
            farthest = sum;
            best = i + 1 - length;
        }
    }
    return (struct segment_test){best, best + length, ranks_sum_log_p(ranks, farthest, length)};
}
