/* Prints the error rates of the statistics on made-up data: every table, or the one named. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "auditor/stats/changes.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/shape.h"
#include "auditor/stats/verdict.h"
#include "auditor/stats/warmup.h"
#include "core/base/text.h"
#include "core/model/run.h"
#include "tests/unit/support/simulated.h"

enum {
    TRIALS = 2000
};

static double percent(size_t hits)
{
    return 100.0 * (double)hits / TRIALS;
}

static void statistic_row(const char *name, struct statistic statistic,
                          struct experiment experiment)
{
    static const double factors[] = {1, 1.03, 1.1, 1.5};
    struct random random = {1};

    experiment.aim.alpha = ALPHA;
    experiment.aim.statistic = statistic;
    printf("| %s |", name);
    for (size_t i = 0; i < ARRAY_LEN(factors); i++) {
        size_t hits = 0;

        experiment.factor = factors[i];
        for (int trial = 0; trial < TRIALS; trial++) {
            struct effect effect =
                (experiment.base_runs ? simulated_runs : simulated_rounds)(&random, &experiment);
            enum verdict verdict = verdict_of(&effect.ratio, THRESHOLD_DEFAULT, false);

            hits += verdict == VERDICT_WORSE || (!i && verdict == VERDICT_BETTER);
        }
        printf(" %.*f%% |", i ? 0 : 1, percent(hits));
    }
    putchar('\n');
}

static void verdict_row(const char *name, struct experiment experiment)
{
    statistic_row(name, STATISTIC_MEDIAN, experiment);
}

static struct experiment runs(size_t base, size_t candidate, size_t processes, double spread)
{
    return (struct experiment){
        .count = processes, .base_runs = base, .candidate_runs = candidate, .run_spread = spread};
}

static struct experiment short_runs(enum unrest unrest, size_t other_benchmarks)
{
    struct experiment experiment = runs(1, 1, 5, 0.04);

    experiment.unrest = unrest;
    experiment.other_benchmarks = other_benchmarks;
    return experiment;
}

static void verdict_table(void)
{
    struct experiment with_precedents = runs(1, 1, 30, 0.03);

    with_precedents.precedents = 10;
    puts("| Design | False alarms | +3% found | +10% found | +50% found |\n|---|---|---|---|---|");
    verdict_row("5 rounds", (struct experiment){.count = 5});
    verdict_row("10 rounds", (struct experiment){.count = 10});
    verdict_row("30 rounds", (struct experiment){.count = 30});
    verdict_row("100 rounds", (struct experiment){.count = 100});
    statistic_row("1,000 rounds, by p95", (struct statistic){.quantile = 0.95},
                  (struct experiment){.count = 1000});
    statistic_row("200 rounds, by p99", (struct statistic){.quantile = 0.99},
                  (struct experiment){.count = 200});
    statistic_row("30 rounds, by min", STATISTIC_MIN, (struct experiment){.count = 30});
    statistic_row("5 runs a side, by min", STATISTIC_MIN, runs(5, 5, 30, 0.03));
    verdict_row("5 runs a side", runs(5, 5, 30, 0.03));
    verdict_row("3 runs a side", runs(3, 3, 30, 0.03));
    verdict_row("5 runs against 1", runs(5, 1, 30, 0.03));
    verdict_row("1 run a side, 10 others like the base", with_precedents);
    verdict_row("1 run a side", runs(1, 1, 30, 0.03));
    verdict_row("1 run a side of 5 processes, no offset", runs(1, 1, 5, 0));
    verdict_row("5 processes a side, 4% drift, nothing known", short_runs(UNREST_NONE, 0));
    verdict_row("The same on a virtual machine", short_runs(UNREST_LIKELY, 0));
    verdict_row("The same with 4 other benchmarks in its history", short_runs(UNREST_LIKELY, 4));
    verdict_row("1 process a side", runs(1, 1, 1, 0.03));
}

static void suite_table(void)
{
    static const struct {
        double share, factor;
    } columns[] = {{0, 1}, {0.1, 1}, {0.5, 1}, {0, 1.2}, {0, 3}};

    puts("\n| 50 benchmarks | False alarms | A tenth in a second mode | Half | +20% found | "
         "3 times found |\n|---|---|---|---|---|---|");
    for (const struct suite_design *design = suite_designs; design->name; design++) {
        struct random random = {5};

        printf("| %s |", design->name);
        for (size_t i = 0; i < ARRAY_LEN(columns); i++)
            printf(" %.1f%% |",
                   4 * percent(simulated_suites_flagged(&random, design, columns[i].share,
                                                        columns[i].factor, TRIALS / 4)));
        putchar('\n');
    }
}

static void warmup_row(const char *name, simulated_shape *shape, enum warmup_verdict right)
{
    static const size_t counts[] = {10, 30, 100, 1000};
    struct random random = {2};

    printf("| %s | `%s` |", name, warmup_verdict_names[right]);
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        size_t hits = 0, flagged = 0;

        for (int trial = 0; trial < TRIALS; trial++) {
            AUTO_FREE double *values = simulated_series(&random, counts[i], shape);
            enum warmup_verdict verdict =
                warmup_judge(values, counts[i], THRESHOLD_DEFAULT).verdict;

            hits += verdict == right;
            flagged += verdict != WARMUP_ADEQUATE;
        }
        printf(" %.0f%% (%.0f%%) |", percent(hits), percent(flagged));
    }
    putchar('\n');
}

static void warmup_table(void)
{
    puts("\n| Series | Right verdict | 10 samples | 30 | 100 | 1,000 |\n|---|---|---|---|---|---|");
    warmup_row("Flat", shape_flat, WARMUP_ADEQUATE);
    warmup_row("Starts 50% slow, fading by a tenth a sample", shape_warming, WARMUP_INADEQUATE);
    warmup_row("The first sixth is 20% slow", shape_cold, WARMUP_INADEQUATE);
    warmup_row("Drifts by 20%", shape_drifting, WARMUP_UNSTEADY);
    warmup_row("The last 30% are 20% slow", shape_late, WARMUP_UNSTEADY);
}

/* Whether the flag goes up when some values are `factor` times the others. */
typedef bool flag_trial(struct random *random, double *values, size_t count, double factor);

static bool modes_trial(struct random *random, double *values, size_t count, double factor)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= random_unit(random) < 0.3 ? factor : 1;
    return modes_find(values, count, THRESHOLD_DEFAULT, &(struct modes){0});
}

/* In shuffled rounds of two, a variant follows itself one time in four. */
static bool carry_over_trial(struct random *random, double *values, size_t count, double factor)
{
    AUTO_FREE uint32_t *after = xcalloc(count, sizeof *after);

    for (size_t i = 0; i < count; i++) {
        after[i] = random_unit(random) < 0.75;
        values[i] *= after[i] ? factor : 1;
    }
    return carry_over_find(values, after, count, 2, THRESHOLD_DEFAULT, &(struct carry_over){0});
}

static void flag_row(const char *name, flag_trial *raised, double factor)
{
    static const size_t counts[] = {30, 100, 300};
    struct random random = {3};

    printf("| %s |", name);
    for (size_t i = 0; i < ARRAY_LEN(counts); i++) {
        size_t hits = 0;

        for (int trial = 0; trial < TRIALS; trial++) {
            AUTO_FREE double *values = simulated_series(&random, counts[i], shape_flat);

            hits += raised(&random, values, counts[i], factor);
        }
        printf(" %.*f%% |", factor == 1, percent(hits));
    }
    putchar('\n');
}

static void flag_table(void)
{
    puts("\n| Flagged | 30 samples | 100 | 300 |\n|---|---|---|---|");
    flag_row("Two modes, where there is one", modes_trial, 1);
    flag_row("Two modes, where 30% of the samples are 20% slower", modes_trial, 1.2);
    flag_row("Carry-over, where there is none", carry_over_trial, 1);
    flag_row("Carry-over of 5%", carry_over_trial, 1.05);
}

/* At each of `steps`, which a 0 ends, the level is multiplied by `factor`. */
struct history_plan {
    const char *name;
    size_t runs, steps[6];
    double factor;
    bool returns; /* every second step undoes the one before */
    double *(*noise)(struct random *random, size_t count); /* NULL: independent runs */
};

static bool finds_steps(struct random *random, const struct history_plan *plan)
{
    AUTO_FREE double *values = plan->noise ? plan->noise(random, plan->runs)
                                           : simulated_series(random, plan->runs, shape_flat);
    size_t steps = 0;

    for (; plan->steps[steps]; steps++)
        for (size_t i = plan->steps[steps]; i < plan->runs; i++)
            values[i] *= plan->returns && steps % 2 ? 1 / plan->factor : plan->factor;
    AUTO(changes) struct changes found = changes_find(values, plan->runs, THRESHOLD_DEFAULT);
    bool placed = found.count == steps;

    for (size_t i = 0; placed && i < steps; i++)
        placed = labs((long)found.items[i].index - (long)plan->steps[i]) <= 2;
    return placed;
}

static void change_table(void)
{
    static const struct history_plan plans[] = {
        {"No step", 60, .steps = {0}},
        {"No step, and a correlation of 0.5 between neighbours", 60, .noise = simulated_wandering},
        {"No step, and a level that wanders", 60, .noise = simulated_slow_weeks},
        {"No step, and a level that wanders", 200, .noise = simulated_slow_weeks},
        {"+20% in a level that wanders", 200, {120}, 1.2, .noise = simulated_slow_weeks},
        {"+5% in the middle", 60, {30}, .factor = 1.05},
        {"+10% in the middle", 60, {30}, .factor = 1.1},
        {"+20% in the last 4 runs", 60, {56}, .factor = 1.2},
        {"+20% for 10 runs, then repaired", 60, {25, 35}, 1.2, .returns = true},
        {"+30% and back, every 10 runs", 60, {10, 20, 30, 40, 50}, 1.3, .returns = true},
        {"+20%, twice", 30, {10, 20}, .factor = 1.2},
        {"+50% in the middle", 8, {4}, .factor = 1.5},
    };

    puts("\n| History | Runs | Right answer |\n|---|---|---|");
    for (size_t i = 0; i < ARRAY_LEN(plans); i++) {
        struct random random = {4};
        size_t right = 0;

        for (int trial = 0; trial < TRIALS; trial++)
            right += finds_steps(&random, &plans[i]);
        printf("| %s | %zu | %.0f%% |\n", plans[i].name, plans[i].runs, percent(right));
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*print)(void);
    } tables[] = {{"verdicts", verdict_table},
                  {"suites", suite_table},
                  {"warmup", warmup_table},
                  {"flags", flag_table},
                  {"changes", change_table}};

    for (size_t i = 0; i < ARRAY_LEN(tables); i++)
        if (argc < 2 || text_equal(argv[1], tables[i].name))
            tables[i].print();
    return 0;
}
