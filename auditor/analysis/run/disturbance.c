#include "auditor/analysis/run/disturbance.h"

#include <math.h>

#include "core/base/text.h"

/* Threads wait at the same time, so their sum can exceed the wall time. */
#define WAITING_SHARE_MAX 0.9

bool rule_tells_of_load(const char *id)
{
    return text_starts(id, "noise.") || text_equal(id, "system.load") ||
           text_equal(id, "system.pressure");
}

enum unrest run_unrest(const struct run *run)
{
    const char *hypervisor = facts_text(run->facts, FACT_SYSTEM_HYPERVISOR);
    enum unrest unrest = !hypervisor                      ? UNREST_UNKNOWN
                         : text_equal(hypervisor, "none") ? UNREST_NONE
                                                          : UNREST_LIKELY;

    for (size_t i = 0; i < run->findings.count; i++) {
        const struct finding *finding = &run->findings.items[i];

        if (finding->status == FINDING_FAIL && text_starts(finding->id, "noise."))
            return UNREST_SPOILING;
        if (finding->status >= FINDING_WARN && rule_tells_of_load(finding->id))
            unrest = UNREST_LIKELY;
    }
    return unrest;
}

double metric_delay(const struct benchmark *benchmark, const struct metric *metric)
{
    const struct metric *wait = benchmark_find_metric(benchmark, METRIC_RUNQUEUE_WAIT);
    const double share = wait ? wait->summary.mean / metric->summary.mean : 0;

    return text_equal(metric->name, METRIC_WALL) && share > 0
               ? -log1p(-fmin(share, WAITING_SHARE_MAX))
               : 0;
}
