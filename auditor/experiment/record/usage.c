#include "auditor/experiment/record/usage.h"

#include <math.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/base/units.h"

/* Every new process waits a little for a CPU to wake up; a disturbed one waits beyond both. */
#define DISTURBED_WAIT_NS (200 * NS_PER_US)
#define DISTURBED_SHARE 0.05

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
};

static struct metric *metric_of(struct benchmark *benchmark, enum usage_metric which)
{
    return benchmark_metric(benchmark, metrics[which].name, metrics[which].unit, false);
}

void usage_declare(struct benchmark *benchmark)
{
    for (enum usage_metric which = 0; which < USAGE_METRIC_COUNT; which++)
        metric_of(benchmark, which);
}

uint32_t usage_flags(const struct turn *turn, const struct launch_result *result, bool failed)
{
    const bool disturbed =
        result->runqueue_wait_ns > fmax(DISTURBED_WAIT_NS, DISTURBED_SHARE * result->wall_ns);

    return (turn->purpose == PURPOSE_WARMUP ? SAMPLE_WARMUP : 0) | (failed ? SAMPLE_FAILED : 0) |
           (disturbed ? SAMPLE_DISTURBED : 0);
}

struct execution usage_execution(const struct turn *turn, const struct launch_result *result)
{
    const int status = result->wait_status;
    const bool exited = WIFEXITED(status) && !result->timed_out && !result->exec_errno;

    return (struct execution){.sequence = turn->sequence,
                              .block = turn->block,
                              .exit_code = exited ? WEXITSTATUS(status) : -1,
                              .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0};
}

void usage_record(struct benchmark *benchmark, const struct turn *turn,
                  const struct launch_result *result, uint32_t flags)
{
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
    };

    *ARRAY_PUSH(benchmark->executions, benchmark->execution_count) = usage_execution(turn, result);
    for (enum usage_metric which = 0; which < USAGE_METRIC_COUNT; which++)
        if (values[which] >= 0)
            metric_add(metric_of(benchmark, which), (double)values[which], turn->process, flags);
}

void usage_mark(struct benchmark *benchmark, uint32_t first, uint32_t end, enum sample_flag flag)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        struct metric *metric = benchmark->metrics[i];

        for (size_t at = metric->count; at-- > 0 && metric->samples[at].process >= first;)
            if (metric->samples[at].process < end)
                metric->samples[at].flags |= flag;
    }
}

void usage_note_limits(struct benchmark *benchmark, int64_t memory_floor_bytes)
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
