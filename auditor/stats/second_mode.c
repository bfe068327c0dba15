#include "auditor/stats/second_mode.h"

#include <math.h>

#include "auditor/stats/distributions.h"

/*
 * At most this share of a suite has two modes, and those that lie this much farther apart, in
 * logarithms, are e times as rare. Both are fitted to the forks of JMH benchmarks.
 */
#define MODAL_SHARE 0.5
#define MODE_DISTANCE 0.14

/* That the sides fall wholly into different modes, at the shares that make it likeliest. */
static double chance_of_parting(size_t base_count, size_t candidate_count)
{
    const double m = (double)base_count, n = (double)candidate_count;

    return 2 * pow(m / (m + n), m) * pow(n / (m + n), n);
}

void second_mode_allow(struct effect *effect, const struct modes_seen *seen, double alpha)
{
    struct interval *ratio = &effect->ratio;
    const double chance = chance_of_parting(seen->base_count, seen->candidate_count);
    const double reach = fmax(seen->distance, MODE_DISTANCE * log(fmin(chance, ALPHA) / alpha));

    if (alpha >= fmin(MODAL_SHARE * chance, ALPHA) || !(fabs(log(ratio->center)) < reach) ||
        !(ratio->low > 1 || ratio->high < 1))
        return;
    ratio->low = fmin(ratio->low, 1);
    ratio->high = fmax(ratio->high, 1);
    effect->count_needed = 2;
    while (MODAL_SHARE * chance_of_parting(effect->count_needed, effect->count_needed) > alpha)
        effect->count_needed++;
}
