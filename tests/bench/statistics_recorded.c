/*
 * Prints the error rates of the statistics on recorded measurements, for docs/statistics.md. Each
 * argument is a file, gzipped or not, with one JSON object a line. Every key is optional:
 *
 *   forks          10 arrays: the steady iterations of 10 processes of one benchmark
 *   series, judges all iterations of one process, and where people saw it settle
 *   first, second  the times of two back-to-back runs of one command
 */
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "auditor/stats/changes.h"
#include "auditor/stats/describe.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "auditor/stats/warmup.h"
#include "core/model/run.h"
#include "tests/unit/support/simulated.h"

enum {
    FORKS = 10,
    HISTORY_RUNS = 60,
    RUN_ITERATIONS = 5,
    SHORT_RUN = 20,
    BRIEF_RUN = 5,
    SUITE_DESIGNS_MAX = 16,
    SHUFFLES = 40,
    AGREEMENT_ITERATIONS = 100,
    LINE_BYTES_MAX = 1 << 24,
};

static const double factors[] = {1, 1.03, 1.1, 1.5};

enum design {
    FIVE_FORKS,
    TWO_FORKS,
    ONE_FORK,
    RERUNS,
    SHORT_RERUNS,
    BRIEF_RERUNS,
    VIRTUAL_RERUNS,
    HISTORIES,
    DESIGN_COUNT,
};

static const char *const design_names[DESIGN_COUNT] = {
    "5 forks a side",
    "2 forks a side",
    "1 fork a side",
    "Reruns of 100 processes",
    "Reruns cut to 20 processes",
    "Reruns cut to 5 processes",
    "The same, known to be virtual",
    "A step in a history of 60 runs",
};

struct tally {
    size_t cases[DESIGN_COUNT], hits[DESIGN_COUNT][ARRAY_LEN(factors)];
    size_t dealt, suite_alarms[SUITE_DESIGNS_MAX], suite_doublings[SUITE_DESIGNS_MAX];
    size_t labelled, agreed;
    struct random random;
};

struct numbers {
    double *items;
    size_t count;
};

static void numbers_clear(struct numbers *numbers)
{
    free(numbers->items);
}

static void numbers_add(struct numbers *numbers, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        *ARRAY_PUSH(numbers->items, numbers->count) = json_number_value(json_array_get(array, i));
}

/* Both sides are the same code, so any verdict is false until the candidate is scaled. */
static void judge(struct tally *tally, enum design design, const double *base,
                  const double *candidate, size_t count, size_t per_process)
{
    SCOPED(metric) before = simulated_metric(base, count, per_process, 1);
    const enum unrest unrest = design == VIRTUAL_RERUNS ? UNREST_LIKELY : UNREST_UNKNOWN;

    tally->cases[design]++;
    for (size_t i = 0; i < ARRAY_LEN(factors); i++) {
        SCOPED(metric) after = simulated_metric(candidate, count, per_process, factors[i]);
        const struct metric *sides[] = {before, after};
        struct effect effect =
            effect_of_runs(&(struct observations){sides, 1, .unrest = unrest},
                           &(struct observations){sides + 1, 1, .unrest = unrest}, NULL,
                           &(struct aim){STATISTIC_MEDIAN, ALPHA});
        enum verdict verdict = verdict_of(&effect.ratio, THRESHOLD_DEFAULT, false);

        tally->hits[design][i] += verdict == VERDICT_WORSE || (!i && verdict == VERDICT_BETTER);
    }
}

/* Each run of the history is the median of a few iterations of a fork drawn at random. */
static void judge_history(struct tally *tally, const double *forks, size_t iterations)
{
    size_t step = HISTORY_RUNS / 4 + random_below(&tally->random, HISTORY_RUNS / 2);

    tally->cases[HISTORIES]++;
    for (size_t i = 0; i < ARRAY_LEN(factors); i++) {
        double runs[HISTORY_RUNS], drawn[RUN_ITERATIONS];
        bool hit = false;

        for (size_t run = 0; run < HISTORY_RUNS; run++) {
            const double *fork = forks + iterations * random_below(&tally->random, FORKS);

            for (size_t j = 0; j < RUN_ITERATIONS; j++)
                drawn[j] = fork[random_below(&tally->random, iterations)];
            runs[run] = values_median(drawn, RUN_ITERATIONS) * (run >= step ? factors[i] : 1);
        }
        AUTO(changes) struct changes found = changes_find(runs, HISTORY_RUNS, THRESHOLD_DEFAULT);

        for (size_t j = 0; j < found.count; j++)
            hit |= !i || labs((long)found.items[j].index - (long)step) <= 2;
        tally->hits[HISTORIES][i] += hit;
    }
}

/* As one benchmark of a suite, with its forks in a random order. */
static void judge_in_suites(struct tally *tally, double *forks, size_t each, struct random *random)
{
    for (size_t fork = FORKS; fork > 1; fork--) {
        double *last = forks + (fork - 1) * each,
               *drawn = forks + random_below(random, fork) * each;

        for (size_t i = 0; i < each; i++) {
            double value = last[i];

            last[i] = drawn[i];
            drawn[i] = value;
        }
    }
    tally->dealt++;
    for (size_t i = 0; suite_designs[i].name; i++) {
        enum verdict verdict = simulated_suite_verdict(&suite_designs[i], forks, each, 1);

        tally->suite_alarms[i] += verdict == VERDICT_WORSE || verdict == VERDICT_BETTER;
        tally->suite_doublings[i] +=
            simulated_suite_verdict(&suite_designs[i], forks, each, 2) == VERDICT_WORSE;
    }
}

static void judge_forks(struct tally *tally, const json_t *forks)
{
    AUTO(numbers) struct numbers all = {0};

    for (size_t i = 0; i < json_array_size(forks); i++)
        numbers_add(&all, json_array_get(forks, i));
    size_t each = all.count / FORKS;

    if (json_array_size(forks) != FORKS || !each)
        return;
    judge(tally, FIVE_FORKS, all.items, all.items + 5 * each, 5 * each, each);
    judge(tally, TWO_FORKS, all.items, all.items + 2 * each, 2 * each, each);
    judge(tally, ONE_FORK, all.items, all.items + each, each, each);
    judge_history(tally, all.items, each);
    struct random random = {tally->dealt};

    for (int i = 0; i < SHUFFLES; i++)
        judge_in_suites(tally, all.items, each, &random);
}

static void judge_reruns(struct tally *tally, const json_t *row)
{
    AUTO(numbers) struct numbers first = {0};
    AUTO(numbers) struct numbers second = {0};

    numbers_add(&first, json_object_get(row, "first"));
    numbers_add(&second, json_object_get(row, "second"));
    if (!first.count || first.count != second.count)
        return;
    judge(tally, RERUNS, first.items, second.items, first.count, 1);
    for (size_t start = 0; start + SHORT_RUN <= first.count; start += SHORT_RUN)
        judge(tally, SHORT_RERUNS, first.items + start, second.items + start, SHORT_RUN, 1);
    for (size_t start = 0; start + BRIEF_RUN <= first.count; start += BRIEF_RUN)
        for (enum design design = BRIEF_RERUNS; design <= VIRTUAL_RERUNS; design++)
            judge(tally, design, first.items + start, second.items + start, BRIEF_RUN, 1);
}

static void judge_settling(struct tally *tally, const json_t *row)
{
    AUTO(numbers) struct numbers series = {0};
    AUTO(numbers) struct numbers labels = {0};

    numbers_add(&series, json_object_get(row, "series"));
    numbers_add(&labels, json_object_get(row, "judges"));
    if (!series.count || !labels.count)
        return;
    int64_t ours = warmup_judge(series.items, series.count, THRESHOLD_DEFAULT).steady_from;
    double theirs = values_median(labels.items, labels.count);

    tally->labelled++;
    tally->agreed += ours >= 0 && fabs((double)ours - theirs) <= AGREEMENT_ITERATIONS;
}

static bool judge_file(struct tally *tally, const char *path)
{
    AUTO_FREE char *line = xmalloc(LINE_BYTES_MAX);
    gzFile file = gzopen(path, "r");
    bool valid = file != NULL;

    while (valid && gzgets(file, line, LINE_BYTES_MAX)) {
        json_t *row = json_loads(line, 0, NULL);

        valid = json_is_object(row);
        judge_forks(tally, json_object_get(row, "forks"));
        judge_reruns(tally, row);
        judge_settling(tally, row);
        json_decref(row);
    }
    return gzclose(file) == Z_OK && valid;
}

static void print_tally(const struct tally *tally)
{
    puts("| Design | Cases | False alarms | +3% found | +10% found | +50% found |\n"
         "|---|---|---|---|---|---|");
    for (size_t design = 0; design < DESIGN_COUNT; design++) {
        if (!tally->cases[design])
            continue;
        printf("| %s | %zu |", design_names[design], tally->cases[design]);
        for (size_t i = 0; i < ARRAY_LEN(factors); i++)
            printf(" %.*f%% |", i ? 0 : 1,
                   100.0 * (double)tally->hits[design][i] / (double)tally->cases[design]);
        putchar('\n');
    }
    if (tally->dealt)
        puts("\n| 50 benchmarks | False alarms | A doubling found |\n|---|---|---|");
    for (size_t i = 0; tally->dealt && suite_designs[i].name; i++)
        printf("| %s | %.1f%% | %.0f%% |\n", suite_designs[i].name,
               100 - 100 * pow(1 - (double)tally->suite_alarms[i] / (double)tally->dealt,
                               SUITE_BENCHMARKS),
               100 * (double)tally->suite_doublings[i] / (double)tally->dealt);
    if (tally->labelled)
        printf("\nsettling point within %d iterations of the median label: %.0f%% of %zu\n",
               AGREEMENT_ITERATIONS, 100.0 * (double)tally->agreed / (double)tally->labelled,
               tally->labelled);
}

int main(int argc, char **argv)
{
    struct tally tally = {.random = {1}};

    if (argc < 2) {
        fprintf(stderr, "usage: %s FILE.jsonl[.gz]...\n", argv[0]);
        return 2;
    }
    for (int i = 1; i < argc; i++) {
        if (!judge_file(&tally, argv[i])) {
            fprintf(stderr, "%s: cannot read it as one JSON object a line\n", argv[i]);
            return 2;
        }
    }
    print_tally(&tally);
    return 0;
}
