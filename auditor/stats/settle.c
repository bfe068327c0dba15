#include "auditor/stats/settle.h"

#include <math.h>

#include "auditor/stats/describe.h"

enum {
    FILTER_REACH = 2
};

#define CLIP_DEVIATIONS 6.0

/* A running median, so that a lone pause late in the series does not pull the cut after it. */
static double *filtered(const double *values, size_t count)
{
    double *smooth = xcalloc(count, sizeof *smooth);

    for (size_t i = 0; i < count; i++) {
        size_t reach = i < FILTER_REACH ? i : FILTER_REACH, width = 2 * reach + 1;
        size_t start = i + reach < count ? i - reach : count - width;

        smooth[i] = values_median(values + start, width);
    }
    return smooth;
}

size_t settle_point(const double *values, size_t count)
{
    size_t half = count / 2, best = 0;
    AUTO_FREE double *smooth = filtered(values, count);
    double level = values_median(values + half, count - half);
    double limit = fmax(0.01, CLIP_DEVIATIONS * values_mad(values + half, count - half, level));
    double sum = 0, squares = 0, least = INFINITY;

    for (size_t cut = count; cut-- > 0;) {
        double value = fmax(-limit, fmin(limit, smooth[cut] - level)), kept = (double)(count - cut);

        sum += value;
        squares += value * value;
        double error = fmax(0, squares - sum * sum / kept) / (kept * kept);

        if (cut <= half && error <= least * (1 + 1 / sqrt(kept))) {
            least = fmin(least, error);
            best = cut;
        }
    }
    return best;
}
