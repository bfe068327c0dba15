#include "auditor/stats/shares.h"

#include <math.h>

#include "auditor/stats/distributions.h"

/* A ratio estimator: a round of few samples, or none, weighs little. */
struct estimate share_estimate(const struct shares *shares)
{
    const double rounds = (double)shares->rounds;
    double amount = 0, total = 0, squares = 0;

    for (size_t i = 0; i < shares->rounds; i++) {
        amount += shares->amounts[i];
        total += shares->totals[i];
    }
    const double share = amount / total;

    for (size_t i = 0; i < shares->rounds; i++)
        squares += pow(shares->amounts[i] - share * shares->totals[i], 2);
    /* Agresti and Coull's two more of each kind keep 0 of 20 from being certain. */
    const double drawn = (amount + 2) / (total + 4);

    return (struct estimate){.center = share,
                             .variance = fmax(squares * rounds / (rounds - 1) / (total * total),
                                              drawn * (1 - drawn) / (total + 4)),
                             .freedom = rounds - 1};
}

struct interval share_change(const struct estimate *base, const struct estimate *candidate,
                             const struct interval *ratio, double alpha)
{
    const struct estimate scaled = {candidate->center * ratio->center,
                                    candidate->variance * ratio->center * ratio->center,
                                    candidate->freedom};
    const struct estimate difference = estimate_difference(base, &scaled);
    const struct interval own = interval_student(&difference, alpha);
    /* The ratio comes from other executions, so its error adds in squares, arm by arm. */
    const double weight = candidate->center * normal_critical(alpha) / normal_critical(ALPHA);

    return (struct interval){
        own.center, own.center - hypot(own.center - own.low, weight * (ratio->center - ratio->low)),
        own.center + hypot(own.high - own.center, weight * (ratio->high - ratio->center))};
}
