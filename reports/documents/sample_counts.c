#include "reports/documents/sample_counts.h"

struct sample_counts sample_counts_of(const struct metric *metric)
{
    const struct sample *last = NULL;
    struct sample_counts counts = {0};

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];

        if (sample->flags & SAMPLE_FAILED) {
            counts.failed++;
        } else if (sample->flags & SAMPLE_WARMUP) {
            counts.warmup++;
        } else {
            counts.measured++;
            counts.scaled += (sample->flags & SAMPLE_SCALED) != 0;
            counts.bounded += (sample->flags & SAMPLE_UPPER_BOUND) != 0;
            counts.processes += !last || last->process != sample->process;
            last = sample;
        }
    }
    return counts;
}

const char *sample_counts_remark(const struct metric *metric)
{
    const struct sample_counts counts = sample_counts_of(metric);

    return counts.scaled ? " (scaled)" : 2 * counts.bounded > counts.measured ? " (at most)" : "";
}
