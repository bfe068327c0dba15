#include "core/model/metric.h"

#include <math.h>
#include <stdlib.h>

struct summary summary_empty(void)
{
    return (struct summary){0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
}

struct metric *metric_new(const char *name, const char *unit, bool higher_is_better)
{
    struct metric *metric = xmalloc(sizeof *metric);

    *metric = (struct metric){.name = xstrdup(name),
                              .unit = xstrdup(unit),
                              .higher_is_better = higher_is_better,
                              .summary = summary_empty()};
    return metric;
}

void metric_free(struct metric *metric)
{
    if (!metric)
        return;
    free(metric->name);
    free(metric->unit);
    free(metric->note);
    free(metric->samples);
    free(metric);
}

void metric_add(struct metric *metric, double value, uint32_t process, uint32_t flags)
{
    if (isfinite(value))
        *ARRAY_PUSH(metric->samples, metric->count) = (struct sample){value, process, flags};
}

bool sample_is_measured(const struct sample *sample)
{
    return !(sample->flags & (SAMPLE_WARMUP | SAMPLE_FAILED));
}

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

double *metric_measured(const struct metric *metric, size_t *out_count)
{
    double *values = xreallocarray(NULL, metric->count, sizeof *values);
    size_t count = 0;

    for (size_t i = 0; i < metric->count; i++)
        if (sample_is_measured(&metric->samples[i]))
            values[count++] = metric->samples[i].value;
    *out_count = count;
    return values;
}
