#include "reports/documents/result/bisect_picture.h"

#include <math.h>

/* Less than this is not drawn at full height, or noise would look like a step. */
#define SPAN_MIN 0.04
/* No race counts as more exact than this. */
#define ERROR_MIN 0.001

enum {
    HEIGHTS = 8,
    FITTING_PASSES = 2000,
};

static const struct glyphs {
    const char *untried, *broken, *heights[HEIGHTS];
} ascii = {".", "x", {"_", "_", "-", "-", "=", "=", "#", "#"}},
  blocks = {"·", "×", {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}};

/* The mean of what its races say of a commit's cost, given those of its rivals; NaN without any. */
static double refit(const struct bisect_range *range, const double *costs, size_t place)
{
    double sum = 0, weights = 0;

    for (size_t i = 0; i < range->race_count; i++) {
        const struct race *race = &range->races[i];

        for (size_t j = 0; race->ending == RACE_MEASURED && j < race->other_count; j++) {
            const struct difference *difference = &race->against_base[j];
            const double weight = pow(fmax(difference->error, ERROR_MIN), -2);
            const double said = place == race->base ? costs[race->others[j]] - difference->center
                                : place == race->others[j] ? costs[race->base] + difference->center
                                                           : NAN;

            if (isfinite(said) && isfinite(difference->error)) {
                sum += weight * said;
                weights += weight;
            }
        }
    }
    return weights > 0 ? sum / weights : NAN;
}

/* Races give only differences, so the costs are those that fit them all best, by least squares. */
static double *fit_costs(const struct bisect_range *range)
{
    double *costs = xcalloc(range->commits.count, sizeof *costs);
    AUTO_FREE size_t *measured = NULL;
    size_t count = 0;

    for (size_t i = 0; i < range->commits.count; i++)
        if (!isnan(refit(range, costs, i)))
            *ARRAY_PUSH(measured, count) = i;
    for (int pass = 0; pass < FITTING_PASSES; pass++)
        for (size_t i = 0; i < count; i++)
            costs[measured[i]] = refit(range, costs, measured[i]);
    return costs;
}

size_t bisect_picture_cell(const struct bisect_range *range, size_t width, size_t place)
{
    return range->commits.count <= width ? place : place * width / range->commits.count;
}

void bisect_picture_draw(const struct bisect_range *range, size_t width, size_t from, size_t to,
                         bool unicode, struct strbuf *out)
{
    const struct glyphs *glyphs = unicode ? &blocks : &ascii;
    const enum commit_state *states = range->search.states;
    const size_t cells = bisect_picture_cell(range, width, range->commits.count - 1) + 1;
    AUTO_FREE const char **drawn = xcalloc(cells, sizeof *drawn);
    AUTO_FREE double *costs = fit_costs(range);
    double low = INFINITY, high = -INFINITY;

    for (size_t i = 0; i < range->commits.count; i++) {
        low = states[i] == COMMIT_RUNS ? fmin(low, costs[i]) : low;
        high = states[i] == COMMIT_RUNS ? fmax(high, costs[i]) : high;
    }
    for (size_t i = from; i <= to; i++) {
        const char **cell = &drawn[bisect_picture_cell(range, width, i)];

        if (states[i] == COMMIT_TIMES_OUT)
            *cell = "!";
        else if (states[i] == COMMIT_RUNS)
            *cell = glyphs->heights[lround((HEIGHTS - 1) * (costs[i] - low) /
                                           fmax(high - low, SPAN_MIN))];
        else if (!*cell || *cell == glyphs->untried)
            *cell = states[i] == COMMIT_BROKEN ? glyphs->broken : glyphs->untried;
    }
    for (size_t i = 0; i < cells; i++)
        strbuf_add(out, drawn[i] ? drawn[i] : " ");
}
