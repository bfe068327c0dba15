/*
 * Regresses the history on a level, a slope and a term for each step, under several models of its
 * noise, and keeps the model and the terms with the least penalised misfit.
 */
#include "auditor/stats/wander.h"

#include <math.h>
#include <string.h>

#include "auditor/stats/describe.h"

enum {
    COLUMN_VALUE = 0,
    COLUMN_LEVEL,
    COLUMN_SLOPE,
    COLUMN_FIRST_STEP,
    COLUMNS_MAX = COLUMN_FIRST_STEP + WANDER_STEPS_MAX,
};

/* In median distances from the level: 2.5 sigma. */
#define CLIP_DISTANCES 3.7

/* In units of ln(count). A step pays for its size and for the search for its place. */
#define TERM_COST 2.5

/*
 * A wandering level imitates a small step far more often than a large one, so a term pays more, and
 * most if it is smaller than WANDER_SIZE. Simulation chose these for 5% false steps in 60 runs.
 */
#define STEP_COST 2.0
#define SMALL_STEP_COST 6.0
#define WANDER_SIZE 0.075

/* The least variance that is told from none, so that rounding decides nothing. */
#define VARIANCE_MIN 1e-12

/* White noise, of which `share` is replaced by a first-order autoregression: at 0.995, a walk. */
static const struct noise {
    double share, correlation;
} noises[] = {
    {0, 0},       {0.3, 0.5},   {0.6, 0.5},   {0.9, 0.5},    {0.3, 0.8},    {0.6, 0.8},  {0.9, 0.8},
    {0.3, 0.9},   {0.6, 0.9},   {0.9, 0.9},   {0.3, 0.97},   {0.6, 0.97},   {0.9, 0.97}, {1, 0.97},
    {0.6, 0.995}, {0.8, 0.995}, {0.9, 0.995}, {0.96, 0.995}, {0.99, 0.995},
};

struct regression {
    double products[COLUMNS_MAX][COLUMNS_MAX]; /* of the whitened columns, swept on `used` */
    bool used[COLUMNS_MAX];
    size_t columns;
    double cost; /* of all but the misfit */
};

/* On a relative scale and around 0, with the outliers drawn in to their levels. */
static double *without_outliers(const double *values, size_t count, const size_t *places,
                                size_t place_count)
{
    AUTO_FREE double *residuals = values_relative(values, count);
    double *clipped = xcalloc(count, sizeof *clipped);
    const double center = values_mean(residuals, count);

    for (size_t i = 0, start = 0; i <= place_count; i++) {
        const size_t end = i < place_count ? places[i] : count;
        const double level = values_median(residuals + start, end - start);

        for (; start < end; start++) {
            clipped[start] = level - center;
            residuals[start] -= level;
        }
    }

    const double reach = CLIP_DISTANCES * values_mad(residuals, count, 0);
    for (size_t i = 0; i < count; i++)
        clipped[i] += fmax(-reach, fmin(reach, residuals[i]));
    return clipped;
}

/* Kalman's filter leaves of each column what its past does not predict under that noise. */
static void whiten(struct regression *fit, const struct noise *noise, const double *values,
                   size_t count, const size_t *places)
{
    double predicted[COLUMNS_MAX] = {0}, uncertainty = noise->share;
    const double kept = noise->correlation * noise->correlation;

    for (size_t i = 0; i < count; i++) {
        double row[COLUMNS_MAX] = {values[i], 1, (double)i / (double)count};
        const double variance = uncertainty + 1 - noise->share, gain = uncertainty / variance;

        for (size_t j = COLUMN_FIRST_STEP; j < fit->columns; j++)
            row[j] = i >= places[j - COLUMN_FIRST_STEP];
        for (size_t j = 0; j < fit->columns; j++) {
            row[j] -= predicted[j];
            predicted[j] = noise->correlation * (predicted[j] + gain * row[j]);
        }
        for (size_t j = 0; j < fit->columns; j++) {
            const double weighted = row[j] / variance;

            for (size_t k = 0; k < fit->columns && fabs(weighted) > VARIANCE_MIN; k++)
                fit->products[j][k] += weighted * row[k];
        }
        fit->cost += log(variance);
        uncertainty = kept * uncertainty * (1 - gain) + noise->share * (1 - kept);
    }
}

/* The sweep operator: takes a column into the least-squares fit, or out of it again. */
static void toggle(struct regression *fit, size_t column, size_t count)
{
    const double pivot = fit->products[column][column], sign = fit->used[column] ? -1 : 1;

    for (size_t j = 0; j < fit->columns; j++)
        for (size_t k = 0; k < fit->columns; k++)
            if (j != column && k != column)
                fit->products[j][k] -= fit->products[j][column] * fit->products[column][k] / pivot;
    for (size_t j = 0; j < fit->columns; j++)
        fit->products[j][column] = fit->products[column][j] *= sign / pivot;
    fit->products[column][column] = -1 / pivot;
    fit->used[column] = !fit->used[column];
    fit->cost += sign * TERM_COST * log((double)count);
}

static double score(const struct regression *fit, size_t count)
{
    const double n = (double)count;
    double cost = fit->cost;

    for (size_t j = COLUMN_SLOPE; j < fit->columns; j++)
        if (fit->used[j])
            cost += STEP_COST +
                    SMALL_STEP_COST / (1 + pow(fit->products[j][COLUMN_VALUE] / WANDER_SIZE, 8));
    return n * log(fmax(fit->products[COLUMN_VALUE][COLUMN_VALUE], n * VARIANCE_MIN)) + cost;
}

/* The term whose loss adds least to the misfit; COLUMN_LEVEL if only that is left. */
static size_t weakest_term(const struct regression *fit)
{
    size_t weakest = COLUMN_LEVEL;
    double least = INFINITY;

    for (size_t j = COLUMN_SLOPE; j < fit->columns; j++) {
        const double size = fit->products[j][COLUMN_VALUE];

        if (fit->used[j] && size * size / -fit->products[j][j] < least) {
            least = size * size / -fit->products[j][j];
            weakest = j;
        }
    }
    return weakest;
}

void wander_judge_steps(const double *values, size_t count, const size_t *places,
                        size_t place_count, bool *out_stands)
{
    AUTO_FREE double *clipped = without_outliers(values, count, places, place_count);
    bool best[COLUMNS_MAX] = {0};
    double least = INFINITY;

    for (const struct noise *noise = noises; noise < noises + ARRAY_LEN(noises); noise++) {
        struct regression fit = {.columns = COLUMN_FIRST_STEP + place_count};

        whiten(&fit, noise, clipped, count, places);
        /* As in restricted likelihood: a fitted level absorbs slow noise, and would hide it. */
        fit.cost += log(fit.products[COLUMN_LEVEL][COLUMN_LEVEL]);
        for (size_t j = COLUMN_LEVEL; j < fit.columns; j++)
            toggle(&fit, j, count);
        while (fit.used[COLUMN_LEVEL]) {
            if (score(&fit, count) < least) {
                least = score(&fit, count);
                memcpy(best, fit.used, sizeof best);
            }
            toggle(&fit, weakest_term(&fit), count);
        }
    }
    /* A steady creep is a real change, and the steps are all that would show it. */
    bool creeps = best[COLUMN_SLOPE];

    for (size_t i = 0; i < place_count; i++)
        creeps &= !best[COLUMN_FIRST_STEP + i];
    for (size_t i = 0; i < place_count; i++)
        out_stands[i] = creeps || best[COLUMN_FIRST_STEP + i];
}
