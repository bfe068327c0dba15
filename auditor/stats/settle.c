#include "auditor/stats/settle.h"

#include <math.h>

#include "auditor/stats/describe.h"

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

size_t settle_point(const double *values, size_t count)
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
