#include "auditor/stats/effect.h"

#include "auditor/stats/distributions.h"

/* A printed value stands for all that round to it, however often it is printed. */
void effect_allow_for_rounding(struct effect *effect, double base_step, double candidate_step)
{
    const double base = effect->base_value, candidate = effect->candidate_value;
    struct interval *ratio = &effect->ratio;

    if (!(base_step + candidate_step > 0) || !(base >= 0 && candidate >= 0) || isnan(ratio->low))
        return;

    const double least = fmax(candidate - candidate_step / 2, 0) / (base + base_step / 2);
    const double most = (candidate + candidate_step / 2) / fmax(base - base_step / 2, 0);
    if (!(least > 0 && isfinite(most) && ratio->low > 0 && isfinite(ratio->high))) {
        ratio->center = base + candidate > 0 ? ratio->center : NAN;
        ratio->low = fmin(ratio->low, least);
        ratio->high = fmax(ratio->high, most);
        effect->coarse = least == 0 || isinf(most);
        return;
    }
    effect->coarse = most / least > ratio->high / ratio->low;
    ratio->low =
        ratio->center / exp(hypot(log(ratio->center / ratio->low), log(candidate / base / least)));
    ratio->high =
        ratio->center * exp(hypot(log(ratio->high / ratio->center), log(most * base / candidate)));
}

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

void effect_allow_for_modes(struct effect *effect, size_t base_count, size_t candidate_count,
                            double spread, double alpha)
{
    struct interval *ratio = &effect->ratio;
    const double chance = chance_of_parting(base_count, candidate_count);
    const double reach = fmax(spread, MODE_DISTANCE * log(fmin(chance, ALPHA) / alpha));

    if (alpha >= fmin(MODAL_SHARE * chance, ALPHA) || !(fabs(log(ratio->center)) < reach) ||
        !(ratio->low > 1 || ratio->high < 1))
        return;
    ratio->low = fmin(ratio->low, 1);
    ratio->high = fmax(ratio->high, 1);
    effect->count_needed = 2;
    while (MODAL_SHARE * chance_of_parting(effect->count_needed, effect->count_needed) > alpha)
        effect->count_needed++;
}
