/* A printed value stands for all that round to it, however often it is printed. */
#include <math.h>

#include "auditor/stats/effect.h"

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
