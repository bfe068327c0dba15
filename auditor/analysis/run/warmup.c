#include "auditor/analysis/run/warmup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "auditor/rules/rule.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/warmup.h"
#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"

#define RULE "run.warmup"

enum {
    FAST_ITERATIONS_MIN = 1000, /* JIT compilers and branch predictors need about so many calls */
    COLD_ROUNDS_MAX = 3,        /* so many slow rounds are cold caches, even in all variants */
};

/* What best explains that a series changes level. */
enum cause {
    CAUSE_WARMUP, /* also where it does not change */
    CAUSE_DECLINE,
    CAUSE_MACHINE,
};

/* The verdicts on a benchmark's series: one for each process, or one if no process iterates. */
struct survey {
    struct judged {
        struct settling settling;
        size_t length, warmups;
        enum cause cause;
    } * items;
    size_t count;
    size_t by_verdict[WARMUP_VERDICT_COUNT];
    bool iterations;
};

static void survey_clear(struct survey *survey)
{
    free(survey->items);
}

/* `rounds` is NULL for the iterations of a process. */
static void survey_add(struct survey *survey, const struct run *run, size_t position,
                       const struct process *series, const struct lockstep *rounds)
{
    struct judged *added = ARRAY_PUSH(survey->items, survey->count);
    struct settling *settling = &added->settling;

    *added = (struct judged){warmup_judge(series->values, series->count, run->criteria.threshold),
                             series->count, series->warmups, CAUSE_WARMUP};
    if (settling->verdict == WARMUP_INADEQUATE || settling->verdict == WARMUP_UNSTEADY) {
        bool steps = settling->verdict == WARMUP_INADEQUATE;
        size_t cut = steps ? (size_t)settling->steady_from
                           : warmup_likeliest_step(series->values, series->count);
        bool rises = steps ? settling->excess < 0 : settling->drift > 0;

        if (rounds && series->count == rounds->rounds && series->warmups + cut > COLD_ROUNDS_MAX &&
            lockstep_shares(rounds, position, cut))
            added->cause = CAUSE_MACHINE;
        else if (rises != benchmark_primary(run->benchmarks[position])->higher_is_better)
            added->cause = CAUSE_DECLINE;
        if (steps && added->cause != CAUSE_WARMUP)
            settling->verdict = WARMUP_ADEQUATE;
    }
    survey->by_verdict[settling->verdict]++;
}

static struct survey survey_of(const struct run *run, size_t position,
                               const struct processes *processes, const struct lockstep *rounds)
{
    const struct metric *metric = benchmark_primary(run->benchmarks[position]);
    struct survey survey = {.iterations = processes_iterate(processes)};
    struct process whole = {.values = processes->values, .count = processes->value_count};

    if (survey.iterations) {
        for (size_t i = 0; i < processes->count; i++)
            survey_add(&survey, run, position, &processes->items[i], NULL);
        return survey;
    }
    for (size_t i = 0; i < metric->count; i++)
        whole.warmups += (metric->samples[i].flags & SAMPLE_WARMUP) != 0;
    survey_add(&survey, run, position, &whole, rounds);
    return survey;
}

/* A tie goes to the worse verdict. */
static enum warmup_verdict commonest(const struct survey *survey)
{
    enum warmup_verdict best = WARMUP_UNKNOWN;

    for (enum warmup_verdict verdict = best + 1; verdict < WARMUP_VERDICT_COUNT; verdict++)
        if (survey->by_verdict[verdict] >= survey->by_verdict[best])
            best = verdict;
    return best;
}

/* Rounded up; -1 if no series settled. */
static int64_t median_steady_from(const struct survey *survey)
{
    AUTO_FREE double *points = xcalloc(survey->count, sizeof *points);
    size_t count = 0;

    for (size_t i = 0; i < survey->count; i++)
        if (survey->items[i].settling.steady_from >= 0)
            points[count++] = (double)survey->items[i].settling.steady_from;
    return count ? (int64_t)ceil(values_median(points, count)) : -1;
}

/* Of the series with that verdict, the one that took longest to settle, or drifted most. */
static const struct judged *worst_with(const struct survey *survey, enum warmup_verdict verdict)
{
    const struct judged *worst = NULL;

    for (size_t i = 0; i < survey->count; i++) {
        const struct settling *next = &survey->items[i].settling;

        if (next->verdict == verdict &&
            (!worst || next->steady_from > worst->settling.steady_from ||
             fabs(next->drift) > fabs(worst->settling.drift)))
            worst = &survey->items[i];
    }
    return worst;
}

static void flag(struct run *run, const struct benchmark *benchmark, const struct survey *survey,
                 const char *text, const char *fix)
{
    const struct label among =
        label_printf(" (the worst of %zu such processes, out of %zu)",
                     survey->by_verdict[benchmark->warmup.verdict], survey->count);
    struct finding *finding = rule_report(RULE, FINDING_WARN, benchmark->name, &run->findings,
                                          "%s%s", text, survey->count > 1 ? among.text : "");

    text_set(&finding->fix, fix);
}

static char *describe_start(const struct settling *found)
{
    if (!isfinite(found->excess + found->bias + found->mean_bias))
        return xstrdup("differ from the rest, whose level is 0");
    return xasprintf("read %s against the rest, which moves the median by %s and the mean by %s",
                     format_change(1 + found->excess).text, format_change(1 + found->bias).text,
                     format_change(1 + found->mean_bias).text);
}

static void flag_inadequate(struct run *run, struct benchmark *benchmark,
                            const struct survey *survey, const struct judged *worst)
{
    const struct settling *found = &worst->settling;
    const char *noun = survey->iterations || run->kind == KIND_IMPORT ? "iteration" : "run";
    int64_t needed = (int64_t)worst->warmups + found->steady_from;
    AUTO_FREE char *start = describe_start(found);
    AUTO_FREE char *text = xasprintf("too little warmup: the first %" PRId64 " of %zu %ss %s",
                                     found->steady_from, worst->length, noun, start);
    AUTO_FREE char *fix =
        run->kind == KIND_RUN && !survey->iterations
            ? xasprintf("warm up with `-w %" PRId64 "`", needed)
            : xasprintf("warm up for at least %" PRId64 " %s%s%s", needed, noun,
                        text_plural((uint64_t)needed), survey->count > 1 ? " a process" : "");

    benchmark->warmup.needed = needed;
    benchmark->warmup.bias = isfinite(found->bias) ? found->bias : NAN;
    flag(run, benchmark, survey, text, fix);
}

static const char *const remedies[] = {
    [CAUSE_WARMUP] = "warm up for longer, or look for other load with `benchvet check --measure`",
    [CAUSE_DECLINE] = "reset what piles up between samples, or look for heat and other load with "
                      "`benchvet check --measure`",
    [CAUSE_MACHINE] = "the ratios hold, as the rounds cancel it; for steady values, look for other "
                      "load with `benchvet check --measure`",
};

static const char *sharing(const struct judged *judged)
{
    return judged->cause == CAUSE_MACHINE ? ", as in the other variants" : "";
}

static void flag_unsteady(struct run *run, const struct benchmark *benchmark,
                          const struct survey *survey, const struct judged *worst)
{
    AUTO_FREE char *text =
        xasprintf("never settled: the level drifts by %s over %zu samples%s",
                  format_change(1 + worst->settling.drift).text, worst->length, sharing(worst));

    flag(run, benchmark, survey, text, remedies[worst->cause]);
}

/* Where most series have a start that differs, and is no warmup. Gives whether they do. */
static bool flag_shift(struct run *run, const struct benchmark *benchmark,
                       const struct survey *survey)
{
    const struct judged *shifted = NULL;
    size_t count = 0;

    for (size_t i = 0; i < survey->count; i++) {
        if (survey->items[i].settling.verdict == WARMUP_ADEQUATE &&
            survey->items[i].cause != CAUSE_WARMUP) {
            shifted = &survey->items[i];
            count++;
        }
    }
    if (!shifted || 2 * count < survey->count)
        return false;
    AUTO_FREE char *start = describe_start(&shifted->settling);
    struct finding *finding = rule_report(
        "run.drift", shifted->cause == CAUSE_MACHINE ? FINDING_INFO : FINDING_WARN, benchmark->name,
        &run->findings, "the level shifts%s: the first %" PRId64 " of %zu samples %s",
        sharing(shifted), shifted->settling.steady_from, shifted->length, start);

    text_set(&finding->fix, remedies[shifted->cause]);
    return true;
}

static double iteration_ns(const struct metric *metric)
{
    if (unit_quantity(metric->unit) == QUANTITY_TIME)
        return metric->summary.median;
    return text_equal(metric->unit, "ops/s") ? NS_PER_S / metric->summary.median : NAN;
}

static void flag_few_iterations(struct run *run, const struct benchmark *benchmark)
{
    int64_t declared = benchmark->warmup.declared_iterations;
    double each_ns = iteration_ns(benchmark_primary(benchmark));

    if (declared < 0 || declared >= FAST_ITERATIONS_MIN || !(each_ns < NS_PER_US))
        return;
    struct finding *finding =
        rule_report(RULE, FINDING_WARN, benchmark->name, &run->findings,
                    "too little warmup: the harness made %" PRId64 " warmup iteration%s of %s each",
                    declared, text_plural((uint64_t)declared), format_value(each_ns, UNIT_NS).text);

    text_set(&finding->fix, "have the harness warm up for at least 1,000 iterations");
}

size_t benchmark_judge_warmup(struct run *run, size_t position, const struct processes *processes,
                              const struct lockstep *rounds)
{
    AUTO(survey) struct survey survey = survey_of(run, position, processes, rounds);
    struct benchmark *benchmark = run->benchmarks[position];
    struct warmup *warmup = &benchmark->warmup;

    warmup->verdict = commonest(&survey);
    bool settles = warmup->verdict == WARMUP_ADEQUATE || warmup->verdict == WARMUP_INADEQUATE;

    warmup->needed = -1;
    warmup->bias = NAN;
    warmup->steady_from = settles ? median_steady_from(&survey) : -1;
    const struct judged *worst = worst_with(&survey, warmup->verdict);

    if (worst && warmup->verdict == WARMUP_INADEQUATE)
        flag_inadequate(run, benchmark, &survey, worst);
    else if (worst && warmup->verdict == WARMUP_UNSTEADY)
        flag_unsteady(run, benchmark, &survey, worst);
    flag_few_iterations(run, benchmark);
    bool start_differs =
        warmup->verdict == WARMUP_INADEQUATE ||
        (warmup->verdict == WARMUP_ADEQUATE && flag_shift(run, benchmark, &survey));

    return start_differs ? (size_t)warmup->steady_from : 0;
}

void run_conclude_warmup(struct run *run)
{
    size_t adequate = 0;

    if (!run->benchmark_count || findings_find(&run->findings, RULE))
        return;
    for (size_t i = 0; i < run->benchmark_count; i++)
        adequate += run->benchmarks[i]->warmup.verdict == WARMUP_ADEQUATE;
    if (!adequate)
        rule_report(RULE, FINDING_UNKNOWN, NULL, &run->findings,
                    "warmup cannot be judged on fewer than %d samples in a series",
                    WARMUP_JUDGED_MIN);
    else if (adequate == run->benchmark_count)
        rule_report(RULE, FINDING_PASS, NULL, &run->findings, "warmup was adequate");
    else
        rule_report(RULE, FINDING_PASS, NULL, &run->findings,
                    "warmup was adequate in the %zu of %zu benchmarks with enough samples to tell",
                    adequate, run->benchmark_count);
}
