#include "reports/documents/tally.h"

struct tally tally_samples(const struct metric *metric)
{
    const struct sample *last = NULL;
    struct tally tally = {0};

    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];

        if (sample->flags & SAMPLE_FAILED) {
            tally.failed++;
        } else if (sample->flags & SAMPLE_WARMUP) {
            tally.warmup++;
        } else {
            tally.measured++;
            tally.scaled += (sample->flags & SAMPLE_SCALED) != 0;
            tally.bounded += (sample->flags & SAMPLE_UPPER_BOUND) != 0;
            tally.processes += !last || last->process != sample->process;
            last = sample;
        }
    }
    return tally;
}

const char *tally_remark(const struct metric *metric)
{
    const struct tally tally = tally_samples(metric);

    return tally.scaled ? " (scaled)" : 2 * tally.bounded > tally.measured ? " (at most)" : "";
}
