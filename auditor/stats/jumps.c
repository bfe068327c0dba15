#include "auditor/stats/jumps.h"

#include <math.h>

#include "auditor/stats/describe.h"

/* In median distances between neighbours, which steps hardly change: about as many sigma. */
#define JUMP_DISTANCES 5.0

static double least_jump(const double *values, size_t count)
{
    AUTO_FREE double *distances = xcalloc(count - 1, sizeof *distances);

    for (size_t i = 1; i < count; i++)
        distances[i - 1] = fabs(values[i] - values[i - 1]);
    return JUMP_DISTANCES * values_median(distances, count - 1);
}

/* Whether `stay` values from `index` on all lie a jump to one side of as many before. */
static bool stays(const double *values, size_t index, size_t stay, double jump)
{
    double direction = values[index] > values[index - 1] ? 1 : -1;

    for (size_t before = index - stay; before < index; before++)
        for (size_t after = index; after < index + stay; after++)
            if (direction * (values[after] - values[before]) <= jump)
                return false;
    return true;
}

/* The more often values jump and come back, as to a second mode, the longer they will by chance. */
static size_t least_stay(const double *values, size_t count, double jump, double alpha)
{
    double n = (double)count, fleeting = 0;

    for (size_t i = 1; i < count; i++)
        fleeting += fabs(values[i] - values[i - 1]) > jump / 2 &&
                    (i < LEVEL_RUNS_MIN || i + LEVEL_RUNS_MIN > count ||
                     !stays(values, i, LEVEL_RUNS_MIN, jump / 2));
    /* A mode with the share p makes 2 p (1 - p) of the neighbours differ. */
    double share = (1 - sqrt(fmax(0, 1 - 2 * fleeting / (n - 1)))) / 2;

    return (size_t)fmax(LEVEL_RUNS_MIN, share > 0 ? ceil(log(alpha / n) / log(share)) : 0);
}

void jumps_mark(const double *values, size_t count, double threshold, double alpha, bool *marks)
{
    if (count < 2 * (size_t)LEVEL_RUNS_MIN)
        return;
    AUTO_FREE double *relative = values_relative(values, count);
    double jump = fmax(least_jump(relative, count), log1p(threshold));
    size_t stay = least_stay(relative, count, jump, alpha);

    for (size_t i = stay; i + stay <= count; i += marks[i] ? stay : 1)
        marks[i] = stays(relative, i, stay, jump);
}
