#include "auditor/analysis/run/analysis.h"

#include "auditor/analysis/run/analysis_series.h"
#include "auditor/analysis/run/variants.h"
#include "auditor/stats/summary.h"

static void summarise(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metric_count; i++)
        benchmark->metrics[i]->summary = summary_of(benchmark->metrics[i]);
}

void run_analyse(struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        summarise(run->benchmarks[i]);
    analysis_judge_series(run);
    variants_judge(run);
    run->analysed = true;
}
