#include "auditor/stats/slope.h"

#include <math.h>

#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"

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
