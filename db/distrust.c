#include "db/distrust.h"

#include <math.h>

static bool summary_fits(const struct metric *metric)
{
    const struct summary *summary = &metric->summary;
    size_t n = 0, below = 0, above = 0;
    double min = INFINITY, max = -INFINITY;

    for (size_t i = 0; i < metric->count; i++) {
        double value = metric->samples[i].value;

        if (!sample_is_measured(&metric->samples[i]))
            continue;
        n++;
        below += value < summary->median;
        above += value > summary->median;
        min = fmin(min, value);
        max = fmax(max, value);
    }
    if (n == 0)
        return summary->n == 0 && isnan(summary->median);
    return summary->n == n && summary->min == min && summary->max == max &&
           !isnan(summary->median) && below <= n / 2 && above <= n / 2;
}

static bool benchmark_fits(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    for (size_t i = 0; i < benchmark->metric_count; i++)
        if (!summary_fits(benchmark->metrics[i]))
            return false;
    return benchmark->warmup.steady_from <= (primary ? (int64_t)primary->summary.n : 0);
}

static bool comparison_fits(const struct run *run, const struct comparison *comparison)
{
    const struct benchmark *base = run_find_benchmark(run, comparison->base);
    const struct benchmark *candidate = run_find_benchmark(run, comparison->candidate);

    if (!base || !candidate || !comparison->metric || !comparison->unit)
        return false;
    return comparison->verdict == VERDICT_INCONCLUSIVE || (!base->failed && !candidate->failed);
}

static bool analysis_fits(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (!benchmark_fits(run->benchmarks[i]))
            return false;
    for (size_t i = 0; i < run->comparisons.count; i++)
        if (!comparison_fits(run, &run->comparisons.items[i]))
            return false;
    return true;
}

void run_distrust(struct run *run)
{
    int64_t ended_ns;

    if (isnan(run->threshold) || run->threshold < 0)
        run->threshold = THRESHOLD_DEFAULT;
    if (!(run->tolerance >= 0))
        run->tolerance = fmax(TOLERANCE_DEFAULT, run->threshold);
    if (!(run->error_share > 0 && run->error_share <= 1))
        run->error_share = 1;
    if (!run->gate.reason)
        run->gate.outcome = GATE_NONE;
    if (__builtin_add_overflow(run->started_ns, run->duration_ns, &ended_ns))
        run->duration_ns = -1;
    if (run->analysed && !analysis_fits(run)) {
        run->analysed = false;
        comparisons_clear(&run->comparisons);
    }
}
