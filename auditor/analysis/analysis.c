#include "auditor/analysis/analysis.h"

#include "auditor/analysis/analysis_series.h"
#include "auditor/analysis/variants.h"
#include "auditor/stats/summary.h"

static void summarise(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metric_count; i++)
        benchmark->metrics[i]->summary = summary_of(benchmark->metrics[i]);
}

void run_analyse_by(struct run *run, const struct criteria *criteria)
{
    run->threshold = criteria->threshold;
    for (size_t i = 0; i < run->benchmark_count; i++)
        summarise(run->benchmarks[i]);
    analysis_judge_series(run);
    comparisons_clear(&run->comparisons);
    if (run->order != ORDER_NONE)
        variants_compare(run, criteria);
    run->analysed = true;
}

void run_analyse(struct run *run)
{
    run_analyse_by(run, &(struct criteria){.threshold = run->threshold});
}
