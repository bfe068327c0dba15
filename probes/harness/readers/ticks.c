#include "probes/harness/readers/ticks.h"

#include <math.h>

#define FINEST_TICK_NS 10 /* a clock that claims less still takes longer to read */
#define CHANCE_MAX 0.01   /* that the timings of a fine clock lie on the steps of a coarse one */

/* Clocks count whole nanoseconds, so a tick of 41.7 reads as 41 or 42. */
static bool median_has_ticks(const struct call_times *times, double to_ns, double ticks)
{
    const double tick_ns = times->median * to_ns / ticks;
    double chance = ticks * ticks;

    for (size_t i = 0; i < times->other_count; i++) {
        const double off_ns = fabs(remainder(times->others[i] * to_ns, tick_ns));

        if (off_ns > 1 + times->others[i] / times->median)
            return false;
        chance *= isnan(off_ns) ? 1 : fmin(1, fmax(1, 2 * off_ns) / tick_ns);
    }
    return chance < CHANCE_MAX;
}

/* In the unit of the times; 0 if the median is fine enough. */
static double coarse_tick(const struct call_times *times)
{
    const double to_ns = unit_normal(times->unit).factor * fmax(1, times->calls);
    double least = times->median > 0 ? times->median : INFINITY;
    bool has_zero = times->median == 0;

    for (size_t i = 0; i < times->other_count; i++) {
        least = times->others[i] > 0 ? fmin(least, times->others[i]) : least;
        has_zero |= times->others[i] == 0;
    }
    if (has_zero)
        return isfinite(least) ? least : times->mean;
    if (times->median == times->mean)
        return 0;
    for (int ticks = 1; ticks <= TICKS_COARSE; ticks++)
        if (median_has_ticks(times, to_ns, ticks))
            return times->median / ticks;
    return times->calls >= 1 && times->median * to_ns <= TICKS_COARSE * FINEST_TICK_NS
               ? FINEST_TICK_NS / to_ns
               : 0;
}

void call_times_add(struct reading *reading, struct benchmark *benchmark,
                    const struct call_times *times)
{
    const double tick = coarse_tick(times);
    const double time = times->median > 0 || isnan(times->mean) ? times->median : times->mean;
    const struct unit unit = unit_normal(times->unit);

    if (tick > 0 && times->mean > 0)
        benchmark_metric(benchmark, METRIC_MEAN_TIME, unit.name, false);
    reading_summary(reading, benchmark, METRIC_TIME, time, times->unit);
    reading_summary(reading, benchmark, METRIC_MEAN_TIME, times->mean, times->unit);
    if (tick > 0 && benchmark_find_metric(benchmark, METRIC_TIME))
        resolution_note(benchmark_find_metric(benchmark, METRIC_TIME), &unit, tick);
}
