#include "auditor/experiment/loop/long_round.h"

#include <stdlib.h>

#include "auditor/analysis/comparison/match.h"
#include "auditor/stats/interval.h"
#include "auditor/stats/verdict.h"

/* A false alarm costs only time, and there are few rounds to go by. */
#define SURPRISE_ALPHA 0.02

/* NaN if the metric has no sample of that round. */
static double round_mean(const struct benchmark *benchmark, const char *name, uint32_t round)
{
    const struct metric *metric = benchmark_find_metric(benchmark, name);
    double sum = 0, count = 0;

    for (size_t i = 0; metric && i < metric->count; i++) {
        if (benchmark_round(benchmark, metric->samples[i].process) == round) {
            sum += metric->samples[i].value;
            count++;
        }
    }
    return count ? sum / count : NAN;
}

static double log_ratio(const struct sides *sides, const char *name, uint32_t round)
{
    return log(round_mean(sides->candidate.items[0], name, round) /
               round_mean(sides->base.items[0], name, round));
}

/* Whether that round lies outside the prediction interval of those before, by enough to matter. */
static bool surprises(const struct sides *sides, const char *name, uint32_t round)
{
    const double in_long = log_ratio(sides, name, round);
    AUTO_FREE double *in_short = NULL;
    size_t count = 0;

    for (uint32_t earlier = 0; earlier < round; earlier++)
        if (isfinite(log_ratio(sides, name, earlier)))
            *ARRAY_PUSH(in_short, count) = log_ratio(sides, name, earlier);
    if (count < 2)
        return false;

    struct estimate next = estimate_mean(in_short, count);
    next.variance *= (double)count + 1;

    const struct interval expected = interval_student(&next, SURPRISE_ALPHA);
    return (in_long < expected.low || in_long > expected.high) &&
           ratio_matters(exp(in_long - expected.center), sides->criteria.threshold);
}

static void discard_before(const struct benchmark *benchmark, const char *name, uint32_t round)
{
    struct metric *metric = benchmark_find_metric(benchmark, name);

    for (struct sample *one = metric->samples; one < metric->samples + metric->count; one++)
        if (benchmark_round(benchmark, one->process) < round)
            one->flags |= SAMPLE_WARMUP;
}

void long_round_review(struct run *run, uint32_t round, struct strset *out)
{
    static const char *const names[] = {METRIC_CPU_TOGETHER, METRIC_TIME};
    AUTO(matching) struct matching matching = {0};

    match_variants(run, &run->criteria, &matching);
    for (const struct sides *sides = matching.items; sides < matching.items + matching.count;
         sides++) {
        const struct benchmark *const pair[] = {sides->base.items[0], sides->candidate.items[0]};

        for (size_t i = 0; i < ARRAY_LEN(names); i++) {
            if (!pair[0]->own_name || !surprises(sides, names[i], round))
                continue;
            for (size_t side = 0; side < ARRAY_LEN(pair); side++) {
                discard_before(pair[side], names[i], round);
                strset_add(out, pair[side]->own_name);
            }
        }
    }
}
