#include "auditor/analysis/run/series.h"

#include <math.h>
#include <stdlib.h>

#include "auditor/analysis/run/disturbance.h"
#include "auditor/analysis/run/warmup.h"
#include "auditor/rules/rule.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/shape.h"
#include "auditor/stats/trend.h"
#include "core/base/text.h"
#include "core/base/units.h"

static bool is_series_rule(const char *id)
{
    for (const struct rule *rule = rules_series; rule->id; rule++)
        if (text_equal(rule->id, id))
            return true;
    return false;
}

static void forget_findings(struct run *run)
{
    for (size_t i = run->findings.count; i-- > 0;)
        if (is_series_rule(run->findings.items[i].id))
            findings_remove(&run->findings, i);
}

/* A start that differs is a second cluster too, but has a finding of its own. */
static void judge_modes(struct run *run, const struct benchmark *benchmark,
                        const struct processes *processes, size_t skipped)
{
    const char *unit = benchmark_primary(benchmark)->unit;
    AUTO_FREE double *steady = xcalloc(processes->value_count, sizeof *steady);
    bool iterates = processes_iterate(processes);
    size_t count = 0;
    struct modes modes;

    if (benchmark->warmup.verdict == WARMUP_UNSTEADY)
        return;
    for (size_t i = 0; i < processes->count; i++)
        for (size_t j = 0; j < processes->items[i].count; j++)
            if ((iterates ? j : i) >= skipped)
                steady[count++] = processes->items[i].values[j];
    if (modes_find(steady, count, run->criteria.threshold, &modes))
        rule_report("run.two_modes", FINDING_WARN, benchmark->name, &run->findings,
                    "two modes: %.0f%% of the samples lie near %s, and %.0f%% near %s",
                    100 - round(100 * modes.high_share), format_value(modes.low, unit).text,
                    round(100 * modes.high_share), format_value(modes.high, unit).text);
}

static void judge_fast_samples(struct run *run, const struct benchmark *benchmark,
                               const struct processes *processes)
{
    const struct metric *metric = benchmark_primary(benchmark);
    const bool is_speed =
        unit_quantity(metric->unit) == (metric->higher_is_better ? QUANTITY_RATE : QUANTITY_TIME);
    struct short_cuts found;

    /* On a busy machine, the fast ones may be just those that did not wait for a CPU. */
    if (is_speed &&
        short_cuts_find(processes->values, processes->value_count, metric->higher_is_better,
                        metric->resolution, &found) &&
        fabs(log(found.usual / found.level)) - metric_delay(benchmark, metric) > log(SHORT_CUT_GAP))
        rule_report("run.fast_samples", FINDING_WARN, benchmark->name, &run->findings,
                    "%zu of %zu samples may have skipped the work: %s against the usual %s",
                    found.count, processes->value_count,
                    format_value(found.level, metric->unit).text,
                    format_value(found.usual, metric->unit).text);
}

/* Where no process iterates, the warmup verdict has looked at this very series. */
static void judge_drift(struct run *run, const struct benchmark *benchmark,
                        const struct processes *processes)
{
    if (!processes_iterate(processes))
        return;
    AUTO_FREE double *medians = processes_reduce(processes, STATISTIC_MEDIAN);
    AUTO_FREE double *relative = values_relative(medians, processes->count);
    struct series_trend trend = trend_of(relative, processes->count);

    if (trend_drifts(&trend))
        rule_report("run.drift", FINDING_WARN, benchmark->name, &run->findings,
                    "the level drifts by %s from the first of %zu processes to the last",
                    format_change(exp(trend.rise)).text, processes->count);
}

/* Which benchmark each execution of an interleaved run was for. */
struct succession {
    uint32_t *owners; /* by sequence; UINT32_MAX for none */
    size_t count;
};

static void succession_clear(struct succession *succession)
{
    free(succession->owners);
}

/* Empty where an execution yields several benchmarks, as a harness's does. */
static struct succession succession_of(const struct run *run)
{
    struct succession succession = {0};

    if (run->order != ORDER_INTERLEAVED || run->benchmark_count < 2)
        return succession;
    for (size_t i = 0; i < run->benchmark_count; i++)
        succession.count += run->benchmarks[i]->execution_count;
    succession.owners = xcalloc(succession.count, sizeof *succession.owners);
    for (size_t i = 0; i < succession.count; i++)
        succession.owners[i] = UINT32_MAX;
    for (uint32_t i = 0; i < run->benchmark_count; i++) {
        for (size_t j = 0; j < run->benchmarks[i]->execution_count; j++) {
            uint32_t sequence = run->benchmarks[i]->executions[j].sequence;

            if (sequence < succession.count && succession.owners[sequence] != UINT32_MAX)
                succession.count = 0;
            else if (sequence < succession.count)
                succession.owners[sequence] = i;
        }
    }
    return succession;
}

static uint32_t predecessor(const struct succession *succession, const struct benchmark *benchmark,
                            uint32_t process)
{
    uint32_t sequence =
        process < benchmark->execution_count ? benchmark->executions[process].sequence : 0;

    return sequence && sequence <= succession->count ? succession->owners[sequence - 1]
                                                     : UINT32_MAX;
}

static void judge_carry_over(struct run *run, const struct benchmark *benchmark,
                             const struct processes *processes, const struct succession *succession)
{
    if (!succession->count)
        return;
    AUTO_FREE double *medians = processes_reduce(processes, STATISTIC_MEDIAN);
    AUTO_FREE uint32_t *after = xcalloc(processes->count, sizeof *after);
    size_t count = 0;
    struct carry_over found;

    for (size_t i = 0; i < processes->count; i++) {
        after[count] = predecessor(succession, benchmark, processes->items[i].number);
        if (after[count] != UINT32_MAX)
            medians[count++] = medians[i];
    }
    if (carry_over_find(medians, after, count, run->benchmark_count, run->criteria.threshold,
                        &found))
        rule_report("run.carry_over", FINDING_WARN, benchmark->name, &run->findings,
                    "the order matters: it reads %s just after a run of `%s`",
                    format_change(1 + found.change).text, run->benchmarks[found.after]->name);
}

/* Of an interleaved run: each benchmark's median in each round, numbered by its position. */
static struct lockstep rounds_of(const struct run *run)
{
    struct lockstep all = {0};

    for (size_t i = 0; run->order == ORDER_INTERLEAVED && i < run->benchmark_count; i++) {
        const struct metric *metric = benchmark_primary(run->benchmarks[i]);

        if (!metric)
            continue;
        AUTO(processes) struct processes processes = processes_of(metric);

        lockstep_add(&all,
                     (struct series){processes_reduce(&processes, STATISTIC_MEDIAN),
                                     metric->higher_is_better, i},
                     processes.count);
    }
    return all;
}

void series_judge(struct run *run)
{
    AUTO(succession) struct succession succession = succession_of(run);
    AUTO(lockstep) struct lockstep rounds = rounds_of(run);

    forget_findings(run);
    for (size_t i = 0; i < run->benchmark_count; i++) {
        struct benchmark *benchmark = run->benchmarks[i];

        if (!benchmark->metric_count)
            continue;
        AUTO(processes) struct processes processes = processes_of(benchmark_primary(benchmark));

        size_t start = benchmark_judge_warmup(run, i, &processes, &rounds);

        judge_modes(run, benchmark, &processes, start);
        judge_fast_samples(run, benchmark, &processes);
        judge_drift(run, benchmark, &processes);
        judge_carry_over(run, benchmark, &processes, &succession);
    }
    run_conclude_warmup(run);
}
