#include "auditor/analysis/gate.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/base/strbuf.h"
#include "core/base/units.h"

const char *const gate_outcome_names[] = {"pass", "fail", "undecided"};
const char *const reproduction_answer_names[] = {"inconclusive", "reproduced", "not_reproduced"};

/* Keeps a long name from crowding out the rest of a reason. */
#define NAME "%.120s"

PRINTF_LIKE(2, 3) static struct gate decide(enum gate_outcome outcome, const char *format, ...)
{
    struct gate gate = {.outcome = outcome};
    va_list args;

    va_start(args, format);
    vsnprintf(gate.reason, sizeof gate.reason, format, args);
    va_end(args);
    return gate;
}

/* The primary comparisons that meet a condition. */
struct selection {
    const struct comparison *first;
    size_t count;
};

typedef bool condition(const struct comparison *comparison, double limit);

static struct selection select_primary(const struct comparisons *list, condition *meets,
                                       double limit)
{
    struct selection found = {0};

    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].primary && meets(&list->items[i], limit) && !found.count++)
            found.first = &list->items[i];
    return found;
}

static bool is_worse(const struct comparison *comparison, double limit)
{
    (void)limit;
    return comparison->verdict == VERDICT_WORSE;
}

static bool is_different(const struct comparison *comparison, double limit)
{
    return is_worse(comparison, limit) || comparison->verdict == VERDICT_BETTER;
}

static bool may_lose(const struct comparison *comparison, double tolerance)
{
    double loss = comparison->higher_is_better ? 1 - comparison->ci_low : comparison->ci_high - 1;

    return comparison->verdict != VERDICT_BETTER && !(loss <= tolerance);
}

static bool is_off(const struct comparison *comparison, double threshold)
{
    return !(fabs(comparison->ratio - 1) <= threshold) || isnan(comparison->ci_high);
}

static struct label and_more(size_t count)
{
    struct label label = {""};

    if (count > 1)
        snprintf(label.text, sizeof label.text, " (and %zu more)", count - 1);
    return label;
}

static struct label change_of(const struct comparison *comparison)
{
    return isnan(comparison->ratio) ? (struct label){"from 0"} : format_change(comparison->ratio);
}

static const struct run *first_run(const struct runs *runs, bool (*meets)(const struct run *))
{
    for (size_t i = 0; i < runs->count; i++)
        if (meets(runs->items[i]))
            return runs->items[i];
    return NULL;
}

/* A regression that is certain counts even though other benchmarks are missing or failed. */
static struct gate gate_numbers(const struct comparisons *list, const struct runs *candidate,
                                const struct strlist *missing, double tolerance)
{
    struct selection worse = select_primary(list, is_worse, 0);
    struct selection open = select_primary(list, may_lose, tolerance);
    const struct run *unfinished = first_run(candidate, run_is_unfinished);
    const struct run *failed = first_run(candidate, run_has_failure);

    if (unfinished)
        return decide(GATE_UNDECIDED, "run %.*s is incomplete (%s)", RUN_ID_SHORT, unfinished->id,
                      run_status_names[unfinished->status]);
    if (worse.count)
        return decide(GATE_FAIL, NAME " is worse: " NAME " %s%s", worse.first->candidate,
                      worse.first->metric, change_of(worse.first).text, and_more(worse.count).text);
    if (missing->count)
        return decide(GATE_UNDECIDED, "the candidate lacks " NAME "%s", missing->items[0],
                      and_more(missing->count).text);
    if (open.count && isnan(open.first->ci_high))
        return decide(GATE_UNDECIDED, "no verdict on " NAME "%s: %s", open.first->candidate,
                      and_more(open.count).text, open.first->reason);
    if (failed)
        return decide(GATE_UNDECIDED, "something failed in run %.*s", RUN_ID_SHORT, failed->id);
    if (open.count)
        return decide(GATE_UNDECIDED, "a loss beyond %s cannot be ruled out for " NAME "%s",
                      format_percent(tolerance).text, open.first->candidate,
                      and_more(open.count).text);
    if (!list->count)
        return decide(GATE_UNDECIDED, "there is nothing to compare");
    return decide(GATE_PASS, "nothing is worse, and a loss beyond %s is ruled out",
                  format_percent(tolerance).text);
}

struct gate gate_comparison(const struct run_comparison *comparison, double tolerance)
{
    const struct fact_change *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < comparison->environment.count; i++)
        if (!comparison->environment.items[i].allowed && !count++)
            first = &comparison->environment.items[i];
    if (first)
        return decide(GATE_UNDECIDED,
                      "the runs differ in " NAME "%s; if that is intended, add `--allow " NAME "`",
                      first->key, and_more(count).text, first->key);
    return gate_numbers(&comparison->comparisons, &comparison->candidate, &comparison->only_base,
                        tolerance);
}

struct gate gate_run(const struct run *run, double tolerance)
{
    const struct runs alone = {(struct run *[]){(struct run *)run}, 1};

    return gate_numbers(&run->comparisons, &alone, &(struct strlist){0}, tolerance);
}

/* A change is called one once it exceeds both the threshold and the arm of its interval. */
static double resolution_of(const struct comparisons *list, double threshold)
{
    double widest = NAN;

    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[i];

        if (!one->primary)
            continue;
        if (!(one->ci_low > 0))
            return NAN;
        widest = fmax(widest, fmax(threshold, one->ratio / one->ci_low - 1));
    }
    return widest;
}

PRINTF_LIKE(3, 4)
static struct reproduction conclude(enum reproduction_answer answer, double resolution,
                                    const char *format, ...)
{
    struct reproduction result = {.answer = answer, .resolution = resolution};
    AUTO(strbuf) struct strbuf reason = {0};

    STRBUF_ADD_ARGUMENTS(&reason, format);
    if (isnan(resolution))
        strbuf_add(&reason, "; there is no telling how small a change it could have seen");
    else
        strbuf_printf(&reason, "; the smallest change that it could have seen is %s",
                      format_percent(resolution).text);
    snprintf(result.reason, sizeof result.reason, "%s", strbuf_text(&reason));
    return result;
}

struct reproduction reproduction_judge(const struct run_comparison *comparison)
{
    const struct comparisons *list = &comparison->comparisons;
    struct selection different = select_primary(list, is_different, 0);
    struct selection off = select_primary(list, is_off, comparison->threshold);
    struct label threshold = format_percent(comparison->threshold);
    double resolution = resolution_of(list, comparison->threshold);

    if (first_run(&comparison->candidate, run_is_unfinished))
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun is incomplete");
    if (different.count)
        return conclude(REPRODUCTION_NOT_REPRODUCED, resolution, NAME " is %s: " NAME " %s%s",
                        different.first->candidate, verdict_names[different.first->verdict],
                        different.first->metric, change_of(different.first).text,
                        and_more(different.count).text);
    if (comparison->only_base.count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun lacks " NAME "%s",
                        comparison->only_base.items[0], and_more(comparison->only_base.count).text);
    if (first_run(&comparison->candidate, run_has_failure) || !list->count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun failed");
    if (off.count && isnan(off.first->ci_high))
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "no verdict on " NAME "%s: %s",
                        off.first->candidate, and_more(off.count).text, off.first->reason);
    if (off.count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution,
                        NAME " moved %s%s, which is beyond %s but may be noise",
                        off.first->candidate, change_of(off.first).text, and_more(off.count).text,
                        threshold.text);
    return conclude(REPRODUCTION_REPRODUCED, resolution, "every result is within %s",
                    threshold.text);
}
