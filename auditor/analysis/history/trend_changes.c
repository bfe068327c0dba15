/* The steps of a trend, and what else changed at each. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "auditor/analysis/history/trend.h"
#include "auditor/analysis/run/disturbance.h"
#include "auditor/stats/changes.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/verdict.h"
#include "core/base/strset.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    NEARBY_RUNS = 2,  /* noise can move the place of a step by this much */
    AUDITED_RUNS = 3, /* on each side of a step; no level has fewer */
    COMMIT_SHORT = 8,
};

static const struct run *run_at(const struct trend *trend, size_t index)
{
    return trend->runs.items[index].run;
}

static enum tristate differs(const struct fact_diff *diff)
{
    return diff->count ? TRISTATE_YES : diff->shared ? TRISTATE_NO : TRISTATE_UNKNOWN;
}

/* `workload` may be NULL. */
static int diff_runs(struct history *history, const struct trend *trend, size_t from, size_t to,
                     struct fact_diff *environment, struct fact_diff *workload, struct error *err)
{
    SCOPED(facts) old_machine = facts_new();
    SCOPED(facts) old_workload = facts_new();
    SCOPED(facts) new_machine = facts_new();
    SCOPED(facts) new_workload = facts_new();
    int rc = history_load_facts(history, run_at(trend, from)->id,
                                trend->runs.items[from].results->benchmark, old_machine,
                                old_workload, err);

    if (rc == 0)
        rc = history_load_facts(history, run_at(trend, to)->id,
                                trend->runs.items[to].results->benchmark, new_machine, new_workload,
                                err);
    fact_diff_add(environment, old_machine, new_machine, NULL);
    if (workload)
        fact_diff_add(workload, old_workload, new_workload, trend->benchmark);
    return rc;
}

/* Names the binary if it and its script are known to be the same from one run to the other. */
static int find_same_binary(struct history *history, const struct trend *trend, size_t from,
                            size_t to, char **out_name, struct error *err)
{
    SCOPED(facts) first = facts_new();

    for (size_t i = from; i <= to; i++) {
        SCOPED(facts) machine = facts_new();
        SCOPED(facts) other = facts_new();
        struct facts *workload = i == from ? first : other;
        int rc =
            history_load_facts(history, run_at(trend, i)->id,
                               trend->runs.items[i].results->benchmark, machine, workload, err);
        const char *hash = facts_text(workload, FACT_PROGRAM_SHA256);

        if (rc < 0 || !hash || !text_equal(hash, facts_text(first, FACT_PROGRAM_SHA256)) ||
            !text_equal(facts_text(workload, FACT_PROGRAM_SCRIPT_SHA256),
                        facts_text(first, FACT_PROGRAM_SCRIPT_SHA256)))
            return rc;
    }
    const char *path = facts_text(first, FACT_PROGRAM_PATH);

    *out_name = xstrdup(path ? basename(path) : "");
    return 0;
}

/* Counts those of the runs with a value, from `start` on by `step`, whose audit failed on load. */
static int count_loaded(struct history *history, const struct trend *trend, size_t start,
                        ptrdiff_t step, size_t *out_count, struct error *err)
{
    for (size_t i = start, seen = 0; i < trend->runs.count && seen < AUDITED_RUNS;
         i += (size_t)step) {
        AUTO(strlist) struct strlist rules = {0};
        bool loaded = false;

        if (isnan(trend->values[i]))
            continue;
        seen++;
        int rc = history_failed_rules(history, run_at(trend, i)->id, &rules, err);

        if (rc < 0)
            return rc;
        for (size_t j = 0; j < rules.count; j++)
            loaded |= rule_tells_of_load(rules.items[j]);
        *out_count += loaded;
    }
    return 0;
}

static int explain(struct history *history, const struct trend *trend, struct trend_change *change,
                   struct error *err)
{
    const char *old = run_at(trend, change->previous)->commit;
    const char *new = run_at(trend, change->index)->commit;
    size_t from = change->previous > NEARBY_RUNS ? change->previous - NEARBY_RUNS : 0;
    size_t to = change->index + NEARBY_RUNS < trend->runs.count ? change->index + NEARBY_RUNS
                                                                : trend->runs.count - 1;
    size_t loaded = 0;
    int rc = diff_runs(history, trend, change->previous, change->index, &change->environment,
                       &change->workload, err);

    if (rc == 0 && change->environment.count == 0) {
        rc = diff_runs(history, trend, from, to, &change->environment, NULL, err);
        change->machine_nearby = change->environment.count > 0;
    }
    if (rc == 0)
        rc = find_same_binary(history, trend, from, to, &change->same_binary, err);
    /* Other work on the machine makes nothing larger or more numerous. */
    if (rc == 0 && !unit_counts_things(trend->unit))
        rc = change->verdict == VERDICT_WORSE
                 ? count_loaded(history, trend, change->index, 1, &loaded, err)
                 : count_loaded(history, trend, change->previous, -1, &loaded, err);
    change->load_explains = 2 * loaded > AUDITED_RUNS;
    if (old && new)
        change->commit_changed = text_equal(old, new) ? TRISTATE_NO : TRISTATE_YES;
    change->machine_changed = differs(&change->environment);
    change->workload_changed = differs(&change->workload);
    return rc;
}

static struct interval ratios_of(const struct estimate *step, double alpha)
{
    const struct interval logs = interval_student(step, alpha);

    return (struct interval){exp(logs.center), exp(logs.low), exp(logs.high)};
}

/*
 * By date, a race that leads nowhere, and that a later one passes over, was of another branch. That
 * is not so if a later one has its commit too, or if it was held for the history.
 */
static bool *find_side_branches(const struct trend *trend)
{
    AUTO_FREE bool *continued = xcalloc(trend->runs.count, sizeof *continued);
    AUTO(strset) struct strset later = {0};
    bool *aside = xcalloc(trend->runs.count, sizeof *aside);

    for (size_t i = trend->runs.count, passed = i; !trend->runs.by_commit && i-- > 0;) {
        const size_t previous = trend->points[i].previous;
        const struct run *run = run_at(trend, i);

        aside[i] = passed < i && !continued[i] && !pairs_get(&run->tags, TAG_EACH) &&
                   !(run->commit && strset_find(&later, run->commit, NULL));
        if (previous != TREND_NONE && !aside[i]) {
            strset_add(&later, run->commit);
            continued[previous] = true;
            passed = previous < passed ? previous : passed;
        }
    }
    return aside;
}

/* All races share one error rate. Of several that span one step, the narrowest tells it. */
static void add_raced_steps(struct trend *trend, double threshold)
{
    AUTO_FREE bool *aside = find_side_branches(trend);
    size_t races = 0;

    for (size_t i = 0; i < trend->runs.count; i++)
        races += trend->points[i].previous != TREND_NONE && trend->points[i].step.variance > 0;
    for (size_t i = 0; i < trend->runs.count; i++) {
        const struct trend_point *point = &trend->points[i];

        if (point->previous == TREND_NONE || aside[i])
            continue;

        const struct interval strict = ratios_of(&point->step, ALPHA / fmax(1, (double)races));
        const enum verdict verdict = verdict_of(&strict, threshold, trend->higher_is_better);
        struct trend_change *last =
            trend->change_count ? &trend->changes[trend->change_count - 1] : NULL;
        const bool again = last && last->verdict == verdict && point->previous < last->index;
        if (!verdict_is_change(verdict) ||
            (again && (point->previous <= last->previous ||
                       !text_equal(run_at(trend, i)->commit, run_at(trend, last->index)->commit))))
            continue;
        *(again ? last : ARRAY_PUSH(trend->changes, trend->change_count)) =
            (struct trend_change){.index = i,
                                  .previous = point->previous,
                                  .before = trend->values[point->previous],
                                  .after = trend->values[i],
                                  .ratio = ratios_of(&point->step, ALPHA),
                                  .verdict = verdict,
                                  .commit_changed = TRISTATE_YES,
                                  .machine_changed = TRISTATE_NO};
    }
}

/* Whether races have the answer to a step in what was measured: the first `raced` changes. */
static bool is_answered(const struct trend *trend, size_t raced, const struct trend_change *step)
{
    for (const struct trend_change *one = trend->changes; raced--; one++)
        if (one->verdict == step->verdict && step->index + NEARBY_RUNS > one->previous &&
            step->previous < one->index + NEARBY_RUNS)
            return true;
    return trend->points[step->previous].first == trend->points[step->index].first;
}

static int by_index(const void *left, const void *right)
{
    const struct trend_change *a = left, *b = right;

    return (a->index > b->index) - (a->index < b->index);
}

int trend_find_changes(struct history *history, struct trend *trend, double threshold,
                       struct error *err)
{
    AUTO_FREE double *values = xcalloc(trend->runs.count, sizeof *values);
    AUTO_FREE size_t *places = xcalloc(trend->runs.count, sizeof *places);
    size_t count = 0;
    int rc = 0;

    for (size_t i = 0; i < trend->runs.count; i++)
        if (!isnan(trend->points[i].measured)) {
            values[count] = trend->points[i].measured;
            places[count++] = i;
        }
    add_raced_steps(trend, threshold);

    const size_t raced = trend->change_count;
    AUTO(changes) struct changes steps = changes_find(values, count, threshold);
    for (size_t i = 0; i < steps.count && rc == 0; i++) {
        const struct change_point *step = &steps.items[i];
        const bool better = (step->after > step->before) == trend->higher_is_better;
        struct trend_change change = {.index = places[step->index],
                                      .previous = places[step->index - 1],
                                      .before = step->before,
                                      .after = step->after,
                                      .ratio = {step->ratio, NAN, NAN},
                                      .verdict = better ? VERDICT_BETTER : VERDICT_WORSE};

        if (is_answered(trend, raced, &change))
            continue;
        rc = explain(history, trend, &change, err);
        *ARRAY_PUSH(trend->changes, trend->change_count) = change;
    }
    if (raced)
        qsort(trend->changes, trend->change_count, sizeof *trend->changes, by_index);
    return rc;
}

/* "WORDS (turbo: on → off, and 2 more)". */
static char *with_first_fact(const char *words, const struct fact_diff *diff)
{
    AUTO_FREE char *first = fact_change_describe(diff->items);

    return diff->count > 1 ? xasprintf("%s (%s, and %zu more)", words, first, diff->count - 1)
                           : xasprintf("%s (%s)", words, first);
}

char *trend_change_cause(const struct trend *trend, const struct trend_change *change)
{
    const struct run *old = run_at(trend, change->previous), *new = run_at(trend, change->index);
    const bool by_commit = change->commit_changed == TRISTATE_YES && !change->same_binary;

    if (interval_is_bounded(change->ratio))
        return xstrdup("the code changed");
    if (change->machine_changed == TRISTATE_YES)
        return with_first_fact(change->machine_nearby ? "the machine changed around then"
                               : by_commit            ? "the commit and the machine changed"
                                                      : "the machine changed",
                               &change->environment);
    if (change->load_explains)
        return xasprintf("%sthe machine's load %s", by_commit ? "the commit changed as " : "",
                         change->verdict == VERDICT_WORSE ? "rose" : "fell");
    if (by_commit)
        return xasprintf("the commit changed (%.*s → %.*s)", COMMIT_SHORT, old->commit,
                         COMMIT_SHORT, new->commit);
    if (change->workload_changed == TRISTATE_YES)
        return with_first_fact("the workload changed", &change->workload);
    /* Unnamed, as these words go into reports. */
    if (old->host && new->host && !text_equal(old->host, new->host))
        return xstrdup("the host changed");
    /* By name, as it may be only an interpreter. */
    if (change->commit_changed == TRISTATE_YES)
        return xasprintf("the commit changed, but not the binary%s%s",
                         *change->same_binary ? " " : "", change->same_binary);
    if (old->dirty == TRISTATE_YES || new->dirty == TRISTATE_YES)
        return xstrdup("there were uncommitted changes");
    return xstrdup("nothing that was recorded changed");
}
