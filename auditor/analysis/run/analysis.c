#include "auditor/analysis/run/analysis.h"

#include "auditor/analysis/comparison/match.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/ranking/ranking.h"
#include "auditor/analysis/run/series.h"
#include "auditor/rules/rule.h"
#include "auditor/stats/summary.h"
#include "core/base/text.h"

static void mark_together(const struct run *run, bool decided)
{
    const struct comparisons *all = &run->judgement.comparisons;

    for (const struct comparison *one = all->items; one < all->items + all->count; one++) {
        if (decided ? one->evidence != EVIDENCE_TOGETHER : one->apart.kind == OBSTACLE_NONE)
            continue;

        const char *const names[] = {one->base, one->candidate};
        for (size_t i = 0; i < ARRAY_LEN(names); i++)
            text_set(&run_find_benchmark(run, names[i])->judged_by,
                     decided ? METRIC_CPU_TOGETHER : one->metric);
    }
}

/* A base's samples together are rejected if any of its comparisons rejected them. */
static void mark_judged_metrics(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];
        const struct metric *metric = measure_named(benchmark, run->criteria.by).metric;

        text_set(&benchmark->judged_by,
                 metric && metric != benchmark_primary(benchmark) ? metric->name : NULL);
    }
    mark_together(run, true);
    mark_together(run, false);
}

static void judge(struct run *run)
{
    AUTO(grid) struct grid grid = grid_of(run);

    judgement_clear(&run->judgement);
    judge_variants(run, &run->criteria, &run->judgement);
    rankings_judge(&grid, &run->judgement);
    mark_judged_metrics(run);
    run->analysis = ANALYSIS_WHOLE;
}

static void report_obstacles(struct run *run)
{
    const struct comparisons *all = &run->judgement.comparisons;
    const struct strlist *lacking = &run->judgement.only_base;

    if (lacking->count && !run_has_failure(run) && !run_is_unfinished(run))
        rule_report("run.unmatched", FINDING_WARN, NULL, &run->findings,
                    "%zu benchmark%s of the base, such as `%s`, did not come from another variant",
                    lacking->count, text_plural(lacking->count), lacking->items[0]);
    for (const struct comparison *one = all->items; one < all->items + all->count; one++) {
        if (one->obstacle.kind != OBSTACLE_OTHER_EXITS)
            continue;
        rule_report("run.unequal_exits", FINDING_WARN, NULL, &run->findings,
                    "`%s` and `%s` ended with different exit statuses, so they get no verdict",
                    run_find_benchmark(run, one->base)->variant->name,
                    run_find_benchmark(run, one->candidate)->variant->name);
        break;
    }
}

void run_analyse(struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        for (size_t j = 0; j < run->benchmarks[i]->metric_count; j++)
            run->benchmarks[i]->metrics[j]->summary = summary_of(run->benchmarks[i]->metrics[j]);
    series_judge(run);
    judge(run);
    report_obstacles(run);
}

/* Rankings name axes, which another release may find otherwise in the benchmarks' names. */
static bool fits_grid(const struct run *run)
{
    const struct judgement *judgement = &run->judgement;
    AUTO(grid) struct grid grid = judgement->ranking_count ? grid_of(run) : (struct grid){0};

    for (size_t i = 0; i < judgement->ranking_count; i++) {
        const struct ranking *ranking = &judgement->rankings[i];
        const struct axis *axis = grid_find(&grid, ranking->across);

        for (size_t j = 0; j < ranking->count; j++)
            if (!axis || !axis_value(axis, ranking->order[j].position))
                return false;
        if (!measure_named(run->benchmarks[ranking->order->position], run->criteria.by).metric)
            return false;
    }
    return true;
}

void run_complete_analysis(struct run *run)
{
    if (run->analysis == ANALYSIS_NONE)
        run_analyse(run);
    if (run->analysis == ANALYSIS_WHOLE && fits_grid(run))
        return;

    struct judgement *judgement = &run->judgement;
    AUTO(judgement) struct judgement stored = *judgement;
    *judgement = (struct judgement){0};
    judge(run);

    const struct judgement fresh = *judgement;
    judgement->comparisons = stored.comparisons;
    judgement->gate = stored.gate;
    stored.comparisons = fresh.comparisons;
    stored.gate = fresh.gate;
    if (stored.geomean.ratio.center > 0)
        judgement->geomean = stored.geomean;
}

int run_judge_against(struct history *history, struct run *run, const struct runs *earlier,
                      struct error *err)
{
    judgement_clear(&run->against);

    const int rc =
        judge_runs(history, earlier, &(struct runs){&run, 1}, &run->criteria, &run->against, err);
    if (rc < 0)
        judgement_clear(&run->against);
    else
        gate_clear(&run->judgement.gate);
    return rc;
}

int run_judge_again(struct run *run, const struct gate_options *given, struct error *err)
{
    const struct criteria criteria = criteria_given(run->criteria, given);
    const int rc = match_check_axis(run, given->across, err);

    if (rc < 0)
        return rc;
    criteria_set(&run->criteria, &criteria);
    judgement_clear(&run->against);
    judge(run);
    return 0;
}
