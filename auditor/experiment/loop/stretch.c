#include "auditor/experiment/loop/stretch.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/stats/precision.h"
#include "auditor/stats/warmup.h"

#define SLOW_COMMAND_NS (5 * NS_PER_S) /* gets one warmup run at most */
#define WARMUP_SHARE (1.0 / 3)         /* of the budget */

/* A tight interval from a few milliseconds says nothing of the drift over the next second. */
#define LEAST_SHARE 0.2 /* of the budget */

/* Waking benchvet after each execution would cost a very short command a sixth of its samples. */
#define BURST_NS (20 * NS_PER_MS)

/* Reviews thin out by this factor, so that a sample costs the same however long the run is. */
#define REVIEW_SPACING 1.2

struct stretch stretch_make(const struct limits *limits, size_t lane_count)
{
    return (struct stretch){.limits = *limits,
                            .lanes = xcalloc(lane_count, sizeof(struct lane)),
                            .lane_count = lane_count,
                            .precision = INFINITY};
}

void stretch_clear(struct stretch *stretch)
{
    for (size_t i = 0; i < stretch->lane_count; i++)
        free(stretch->lanes[i].values);
    free(stretch->lanes);
    free(stretch->round_ends_ns);
    *stretch = (struct stretch){0};
}

static bool is_running(const struct stretch *stretch, const struct lane *lane)
{
    return lane->count == stretch->rounds;
}

/* The first round pays for cold caches, and is too lone a value for any test to single out. */
static size_t warmup_wanted(const struct stretch *stretch, bool *out_settled)
{
    const size_t a_quarter_more =
        stretch->discarded + (stretch->rounds - stretch->discarded + 3) / 4;
    size_t wanted = 1;

    for (size_t i = 0; i < stretch->lane_count && stretch->rounds >= WARMUP_JUDGED_MIN; i++) {
        const struct lane *lane = &stretch->lanes[i];
        size_t from = 0;

        if (is_running(stretch, lane) &&
            !warmup_settled(lane->values, lane->count, stretch->limits.threshold, &from)) {
            from = a_quarter_more;
            *out_settled = false;
        }
        wanted = from > wanted ? from : wanted;
    }
    return wanted;
}

/* The runs that must be made anyway stretch the budget, and with it the share of warmup. */
static size_t warmup_affordable(const struct stretch *stretch)
{
    const double round_ns = (double)stretch->round_ends_ns[stretch->rounds - 1] / stretch->rounds;
    const double allowance_ns =
        WARMUP_SHARE * fmax(stretch->limits.budget_ns, stretch->limits.min_runs * round_ns);
    size_t rounds = 0;

    while (rounds < stretch->rounds && stretch->round_ends_ns[rounds] <= allowance_ns)
        rounds++;
    return rounds && round_ns / stretch->lane_count > SLOW_COMMAND_NS ? 1 : rounds;
}

/* Returns whether warmup is over: the series has settled, or no more can be spent on it. */
static bool review_warmup(struct stretch *stretch)
{
    bool settled = true;

    if (stretch->limits.warmups != WARMUPS_AUTOMATIC)
        return true;
    const size_t affordable = warmup_affordable(stretch);
    if (affordable <= stretch->discarded)
        return true;

    const size_t wanted = warmup_wanted(stretch, &settled);
    if (wanted > stretch->discarded)
        stretch->discarded = wanted < affordable ? wanted : affordable;
    return settled || wanted >= affordable;
}

/* Of each ratio to the first variant, as that is what the verdicts use; else of the median. */
static double widest_interval(const struct stretch *stretch)
{
    const size_t count = stretch->rounds - stretch->discarded;
    const double *base = NULL;
    double widest = NAN;

    for (size_t i = 0; i < stretch->lane_count; i++) {
        if (!is_running(stretch, &stretch->lanes[i]))
            continue;
        const double *values = stretch->lanes[i].values + stretch->discarded;

        if (base)
            widest = fmax(widest, precision_of_ratio(base, values, count, stretch->lane_count - 1));
        else
            base = values;
    }
    return base && isnan(widest) ? precision_of_median(base, count) : widest;
}

static bool limit_reached(const struct stretch *stretch, int64_t elapsed_ns)
{
    const int64_t measured = (int64_t)(stretch->rounds - stretch->discarded);

    return measured >= stretch->limits.max_runs ||
           (measured >= stretch->limits.min_runs && elapsed_ns >= stretch->limits.budget_ns);
}

void stretch_end_round(struct stretch *stretch, int64_t elapsed_ns)
{
    *ARRAY_PUSH(stretch->round_ends_ns, stretch->rounds) = elapsed_ns;
}

size_t stretch_burst(const struct stretch *stretch)
{
    if (!stretch->rounds)
        return 1;
    const double round_ns = (double)stretch->round_ends_ns[stretch->rounds - 1] / stretch->rounds;
    const double room = (double)stretch->limits.max_runs - (stretch->rounds - stretch->discarded);

    return (size_t)fmax(1, fmin(room, fmin(BURST_NS / fmax(round_ns, 1),
                                           (double)BURST_TURNS_MAX / stretch->lane_count)));
}

/* It stops on time or on width, and never on significance, which would make false alarms. */
bool stretch_is_enough(struct stretch *stretch)
{
    const struct limits *limits = &stretch->limits;
    const int64_t elapsed_ns = stretch->round_ends_ns[stretch->rounds - 1];
    const bool review_due = stretch->rounds >= stretch->next_review &&
                            (int64_t)(stretch->rounds - stretch->discarded) >= limits->min_runs &&
                            elapsed_ns >= LEAST_SHARE * limits->budget_ns;

    if (!review_due && !limit_reached(stretch, elapsed_ns))
        return false;
    const bool warm = review_warmup(stretch);
    if (limit_reached(stretch, elapsed_ns))
        return true;
    if ((int64_t)(stretch->rounds - stretch->discarded) < limits->min_runs)
        return false;
    stretch->next_review = (size_t)ceil(stretch->rounds * REVIEW_SPACING);
    stretch->precision = widest_interval(stretch);
    return warm && stretch->precision <= limits->precision;
}

double stretch_expected_rounds(const struct stretch *stretch, double round_ns)
{
    const struct limits *limits = &stretch->limits;

    return fmin(fmax(limits->budget_ns / fmax(round_ns, 1), stretch->discarded + limits->min_runs),
                stretch->discarded + limits->max_runs);
}
