/* What the kernel says of every execution. */
#include "auditor/experiment/collectors/collector.h"
#include "core/base/units.h"

/* The kernel counts resident memory in batches of 32 pages. */
#define MEMORY_GRAIN_BYTES (128 * 1024)

enum usage_metric {
    WALL,
    USER,
    SYSTEM,
    MAX_RSS,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    RUNQUEUE_WAIT,
    MIGRATIONS,
    CPU,
    USAGE_METRIC_COUNT,
};

static const struct {
    const char *name, *unit;
} metrics[USAGE_METRIC_COUNT] = {
    [WALL] = {METRIC_WALL, UNIT_NS},
    [USER] = {METRIC_USER, UNIT_NS},
    [SYSTEM] = {METRIC_SYSTEM, UNIT_NS},
    [MAX_RSS] = {METRIC_MAX_RSS, UNIT_BYTE},
    [VOLUNTARY_SWITCHES] = {METRIC_VOLUNTARY_SWITCHES, UNIT_COUNT},
    [INVOLUNTARY_SWITCHES] = {METRIC_INVOLUNTARY_SWITCHES, UNIT_COUNT},
    [MINOR_FAULTS] = {METRIC_MINOR_FAULTS, UNIT_COUNT},
    [MAJOR_FAULTS] = {METRIC_MAJOR_FAULTS, UNIT_COUNT},
    [RUNQUEUE_WAIT] = {METRIC_RUNQUEUE_WAIT, UNIT_NS},
    [MIGRATIONS] = {METRIC_MIGRATIONS, UNIT_COUNT},
    [CPU] = {METRIC_CPU, UNIT_NS},
};

static struct metric *metric_of(struct benchmark *benchmark, enum usage_metric which)
{
    return benchmark_metric(benchmark, metrics[which].name, metrics[which].unit, false);
}

struct usage {
    enum usage_metric end; /* before CPU, if --metric has taken that name */
};

static void declare(void *state, struct benchmark *benchmark)
{
    ((struct usage *)state)->end =
        benchmark_find_metric(benchmark, METRIC_CPU) ? CPU : USAGE_METRIC_COUNT;
    for (enum usage_metric which = 0; which < USAGE_METRIC_COUNT; which++)
        metric_of(benchmark, which);
}

static int collect(void *state, struct experiment *experiment, const struct ended *ended,
                   struct error *err)
{
    const struct launch_result *result = ended->result;
    const int64_t values[USAGE_METRIC_COUNT] = {
        [WALL] = result->wall_ns,
        [USER] = clock_timeval_ns(result->usage.ru_utime),
        [SYSTEM] = clock_timeval_ns(result->usage.ru_stime),
        [MAX_RSS] = result->usage.ru_maxrss * INT64_C(1024),
        [VOLUNTARY_SWITCHES] = result->usage.ru_nvcsw,
        [INVOLUNTARY_SWITCHES] = result->usage.ru_nivcsw,
        [MINOR_FAULTS] = result->usage.ru_minflt,
        [MAJOR_FAULTS] = result->usage.ru_majflt,
        [RUNQUEUE_WAIT] = result->runqueue_wait_ns,
        [MIGRATIONS] = result->migrations,
        [CPU] = clock_cpu_ns(&result->usage),
    };

    (void)experiment, (void)err;
    if (ended->execution.together) {
        metric_add(benchmark_metric(ended->command->benchmark, METRIC_CPU_TOGETHER, UNIT_NS, false),
                   (double)values[CPU], ended->process, ended->flags);
        return 0;
    }
    for (enum usage_metric which = 0; which < ((struct usage *)state)->end; which++)
        if (values[which] >= 0)
            metric_add(metric_of(ended->command->benchmark, which), (double)values[which],
                       ended->process, ended->flags);
    return 0;
}

/* Notes what the kernel did not tell, and a peak memory that is only the launcher's own. */
static void note_limits(struct benchmark *benchmark, int64_t memory_floor_bytes)
{
    struct metric *memory = metric_of(benchmark, MAX_RSS);
    size_t at_floor = 0;

    for (size_t i = 0; i < memory->count; i++) {
        if (memory->samples[i].value <= (double)(memory_floor_bytes + MEMORY_GRAIN_BYTES)) {
            memory->samples[i].flags |= SAMPLE_UPPER_BOUND;
            at_floor++;
        }
    }
    if (at_floor > memory->count / 2)
        memory->note =
            xasprintf("an upper bound: no peak reads lower than the launcher's own, about %s",
                      format_value((double)memory_floor_bytes, UNIT_BYTE).text);
    for (enum usage_metric which = RUNQUEUE_WAIT; which <= MIGRATIONS; which++)
        if (!metric_of(benchmark, which)->count && memory->count && !benchmark->failed)
            metric_of(benchmark, which)->note =
                xstrdup("this kernel keeps no such scheduler statistics");
}

static void conclude(void *state, struct experiment *experiment)
{
    const int64_t memory_floor_bytes = launcher_memory_floor_bytes(experiment->launcher);

    (void)state;
    for (size_t i = 0; i < experiment->plan.count; i++)
        note_limits(experiment->plan.commands[i].benchmark, memory_floor_bytes);
}

const struct collector collector_usage = {.state_size = sizeof(struct usage),
                                          .declare = declare,
                                          .declares_first = true,
                                          .collect = collect,
                                          .conclude = conclude,
                                          .takes_together = true};
