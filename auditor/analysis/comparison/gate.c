#include "auditor/analysis/comparison/gate.h"

#include <math.h>

#include "core/base/label.h"
#include "core/base/strbuf.h"

#define NAME REASON_NAME

enum {
    METRICS_NAMED = 3
};

PRINTF_LIKE(2, 3) static struct gate decide(enum gate_outcome outcome, const char *format, ...)
{
    struct strbuf reason = {0};

    STRBUF_ADD_ARGUMENTS(&reason, format);
    return (struct gate){outcome, strbuf_take(&reason)};
}

bool comparison_is_gated(const struct comparison *comparison)
{
    return comparison->primary && !comparison->ignored;
}

static bool is_worse(const struct comparison *comparison)
{
    return comparison->verdict == VERDICT_WORSE;
}

bool comparison_holds_gate(const struct comparison *comparison)
{
    return is_worse(comparison) || !(comparison->loss_bound <= comparison->tolerance);
}

static bool has_no_interval(const struct comparison *comparison)
{
    return comparison_holds_gate(comparison) && isnan(comparison->ci_high);
}

struct selection comparisons_select(const struct comparisons *list,
                                    bool (*meets)(const struct comparison *))
{
    struct selection found = {0};

    for (size_t i = 0; i < list->count; i++)
        if (comparison_is_gated(&list->items[i]) && meets(&list->items[i]) && !found.count++)
            found.first = &list->items[i];
    return found;
}

struct label reason_more(size_t count)
{
    return count > 1 ? label_printf(" (and %zu more)", count - 1) : (struct label){""};
}

struct label reason_change(const struct comparison *comparison)
{
    return isnan(comparison->ratio) ? (struct label){"from 0"} : format_change(comparison->ratio);
}

/* It says what it judged, what that rules out, and what is worse although it was not judged. */
static struct gate pass(const struct comparisons *list)
{
    AUTO(strlist) struct strlist metrics = {0};
    struct selection unjudged = {0};
    struct strbuf reason = {0};
    double loss = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[i];

        if (!comparison_is_gated(one)) {
            unjudged.first = is_worse(one) && !unjudged.count++ ? one : unjudged.first;
            continue;
        }
        loss = fmax(loss, one->loss_bound);
        if (!strlist_contains(&metrics, one->metric))
            strlist_add(&metrics, one->metric);
    }
    if (!metrics.count)
        return decide(GATE_UNDECIDED, "there is nothing to compare");

    AUTO_FREE char *named = strlist_join(&metrics, ", ");
    strbuf_printf(&reason, "by %s, nothing is worse, and ",
                  metrics.count > METRICS_NAMED ? "their main metrics" : named);
    if (loss > 0)
        strbuf_printf(&reason, "a loss beyond %s is ruled out",
                      format_percent(ceil(loss * 1000) / 1000).text);
    else
        strbuf_add(&reason, "any loss is ruled out");
    if (unjudged.first)
        strbuf_printf(&reason, "; not judged, but worse: " NAME " %s of " NAME "%s",
                      unjudged.first->metric, reason_change(unjudged.first).text,
                      unjudged.first->candidate, reason_more(unjudged.count).text);
    return (struct gate){GATE_PASS, strbuf_take(&reason)};
}

/* A regression that is certain counts even though other benchmarks are missing or failed. */
static struct gate judge_numbers(const struct run_comparison *comparison)
{
    const struct comparisons *list = &comparison->comparisons;
    const struct selection worse = comparisons_select(list, is_worse);
    const struct selection blank = comparisons_select(list, has_no_interval);
    const struct selection open = comparisons_select(list, comparison_holds_gate);
    const struct run *unfinished = runs_find(&comparison->candidate, run_is_unfinished);
    const struct run *failed = runs_find(&comparison->candidate, run_has_failure);
    const struct strlist *missing = &comparison->missing;

    if (unfinished)
        return decide(GATE_UNDECIDED, "run %.*s is incomplete (%s)", RUN_ID_SHORT, unfinished->id,
                      run_status_names[unfinished->status]);
    if (worse.first)
        return decide(GATE_FAIL, NAME " is worse: " NAME " %s%s", worse.first->candidate,
                      worse.first->metric, reason_change(worse.first).text,
                      reason_more(worse.count).text);
    if (missing->count && !(failed && comparison->of_variants))
        return decide(GATE_UNDECIDED, "the candidate lacks " NAME "%s", missing->items[0],
                      reason_more(missing->count).text);
    if (blank.first)
        return decide(GATE_UNDECIDED, "no verdict on " NAME "%s: %s", blank.first->candidate,
                      reason_more(blank.count).text, blank.first->reason);
    if (failed)
        return decide(GATE_UNDECIDED, "something failed in run %.*s", RUN_ID_SHORT, failed->id);
    if (open.first)
        return decide(GATE_UNDECIDED, "a loss beyond %s cannot be ruled out for " NAME "%s",
                      format_percent(open.first->tolerance).text, open.first->candidate,
                      reason_more(open.count).text);
    return pass(list);
}

struct gate gate_judge(const struct run_comparison *comparison)
{
    const struct fact_change *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < comparison->environment.count; i++)
        if (!comparison->environment.items[i].allowed && !count++)
            first = &comparison->environment.items[i];
    if (first)
        return decide(GATE_UNDECIDED,
                      "the runs differ in " NAME "%s; if that is intended, add `--allow " NAME "`",
                      first->key, reason_more(count).text, first->key);
    return judge_numbers(comparison);
}
