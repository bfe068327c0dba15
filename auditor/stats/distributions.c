#include "auditor/stats/distributions.h"

#include <math.h>

enum {
    FRACTION_TERMS_MAX = 20000, /* it needs about the square root of its larger parameter */
    NEWTON_STEPS_MAX = 50,
    EXACT_RANKS_MAX = 60,
    EXACT_SUM_MAX = EXACT_RANKS_MAX * (EXACT_RANKS_MAX + 1) / 2,
};

#define FREEDOM_LIKE_NORMAL 1e7

static double nonzero(double value)
{
    return fabs(value) < 1e-300 ? 1e-300 : value;
}

/* The continued fraction of the incomplete beta function, by Lentz's method. */
static double beta_fraction(double x, double a, double b)
{
    double value = 1, c = 1, d = 0;

    for (int term = 1; term < FRACTION_TERMS_MAX; term++) {
        double m = floor(term / 2.0);
        double numerator = term % 2 ? -(a + m) * (a + b + m) * x : m * (b - m) * x;

        numerator /= (a + term - 1) * (a + term);
        d = 1 / nonzero(1 + numerator * d);
        c = nonzero(1 + numerator / c);
        value *= c * d;
        if (fabs(c * d - 1) < 1e-15)
            break;
    }
    return value;
}

static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));

    /* The fraction converges quickly only below the mean, so use the symmetry above it. */
    if (x < (a + 1) / (a + b + 2))
        return front / (a * beta_fraction(x, a, b));
    return 1 - front / (b * beta_fraction(1 - x, b, a));
}

double normal_p(double z)
{
    return erfc(fabs(z) / M_SQRT2);
}

double student_p(double t, double freedom)
{
    if (freedom > FREEDOM_LIKE_NORMAL)
        return normal_p(t);
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5);
}

static double student_density(double t, double freedom)
{
    if (freedom > FREEDOM_LIKE_NORMAL)
        return exp(-t * t / 2) / sqrt(2 * M_PI);
    return exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2) -
               (freedom + 1) / 2 * log1p(t * t / freedom)) /
           sqrt(freedom * M_PI);
}

/* Newton's method. On logarithmic axes the tail is concave, so from above it never overshoots. */
double student_critical(double alpha, double freedom)
{
    double t = 2, step = INFINITY;

    while (student_p(t, freedom) > alpha)
        t *= 2;
    for (int i = 0; i < NEWTON_STEPS_MAX && fabs(step) > 1e-8; i++) {
        double p = student_p(t, freedom);

        step = log(p / alpha) * p / (2 * t * student_density(t, freedom));
        t *= exp(step);
    }
    return t;
}

double normal_critical(double alpha)
{
    return student_critical(alpha, INFINITY);
}

double binomial_cdf(size_t successes, size_t trials, double chance)
{
    if (successes >= trials)
        return 1;
    return incomplete_beta(1 - chance, (double)(trials - successes), (double)successes + 1);
}

static uint64_t signed_rank_critical_exact(double alpha, size_t count)
{
    double ways[EXACT_SUM_MAX + 1] = {1}; /* subsets of the ranks, by their sum */
    double allowed = ldexp(alpha / 2, (int)count);
    uint64_t values = 0;

    for (size_t rank = 1; rank <= count; rank++)
        for (size_t sum = rank * (rank + 1) / 2; sum >= rank; sum--)
            ways[sum] += ways[sum - rank];
    for (; ways[values] <= allowed; values++)
        allowed -= ways[values];
    return values;
}

uint64_t signed_rank_critical(double alpha, size_t count)
{
    if (count <= EXACT_RANKS_MAX)
        return signed_rank_critical_exact(alpha, count);
    double n = (double)count;
    double stddev = sqrt(n * (n + 1) * (2 * n + 1) / 24);

    return (uint64_t)fmax(0, floor(n * (n + 1) / 4 - normal_critical(alpha) * stddev + 0.5));
}
