/* The steps of a trend, and what else changed at each. */
#include <math.h>
#include <string.h>

#include "auditor/analysis/history/trend.h"
#include "auditor/analysis/run/disturbance.h"
#include "auditor/stats/changes.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "db/lookup.h"

enum {
    NEARBY_RUNS = 2,  /* noise can move the place of a step by this much */
    AUDITED_RUNS = 3, /* on each side of a step; no level has fewer */
    COMMIT_SHORT = 8,
    FACTS_NAMED = 3,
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
    int rc = diff_runs(history, trend, change->previous, change->index, &change->environment,
                       &change->workload, err);

    if (rc == 0 && change->environment.count == 0) {
        rc = diff_runs(history, trend, from, to, &change->environment, NULL, err);
        change->machine_nearby = change->environment.count > 0;
    }
    if (rc == 0)
        rc = find_same_binary(history, trend, from, to, &change->same_binary, err);
    if (rc == 0)
        rc = count_loaded(history, trend, change->previous, -1, &change->loaded_before, err);
    if (rc == 0)
        rc = count_loaded(history, trend, change->index, 1, &change->loaded_after, err);
    change->load_explains =
        2 * (change->verdict == VERDICT_WORSE ? change->loaded_after : change->loaded_before) >
        AUDITED_RUNS;
    if (old && new)
        change->commit_changed = text_equal(old, new) ? TRISTATE_NO : TRISTATE_YES;
    change->machine_changed = differs(&change->environment);
    change->workload_changed = differs(&change->workload);
    return rc;
}

int trend_find_changes(struct history *history, struct trend *trend, double threshold,
                       struct error *err)
{
    AUTO_FREE double *values = xcalloc(trend->runs.count, sizeof *values);
    AUTO_FREE size_t *places = xcalloc(trend->runs.count, sizeof *places);
    size_t count = 0;
    int rc = 0;

    for (size_t i = 0; i < trend->runs.count; i++)
        if (!isnan(trend->values[i])) {
            values[count] = trend->values[i];
            places[count++] = i;
        }

    AUTO(changes) struct changes steps = changes_find(values, count, threshold);
    for (size_t i = 0; i < steps.count && rc == 0; i++) {
        const struct change_point *step = &steps.items[i];
        struct trend_change *change = ARRAY_PUSH(trend->changes, trend->change_count);
        bool better = (step->after > step->before) == trend->higher_is_better;

        *change = (struct trend_change){.index = places[step->index],
                                        .previous = places[step->index - 1],
                                        .before = step->before,
                                        .after = step->after,
                                        .ratio = step->ratio,
                                        .verdict = better ? VERDICT_BETTER : VERDICT_WORSE};
        rc = explain(history, trend, change, err);
    }
    return rc;
}

static void add_differences(struct strbuf *text, const struct fact_diff *diff)
{
    for (size_t i = 0; i < diff->count && i < FACTS_NAMED; i++) {
        AUTO_FREE char *described = fact_change_describe(&diff->items[i]);

        strbuf_printf(text, "%s%s", i ? ", " : " (", described);
    }
    if (diff->count > FACTS_NAMED)
        strbuf_printf(text, ", and %zu more", diff->count - FACTS_NAMED);
    strbuf_add(text, ")");
}

static void add_commit(struct strbuf *text, const struct trend_change *change,
                       const struct run *old, const struct run *new)
{
    if (change->commit_changed == TRISTATE_YES)
        strbuf_printf(text, "the commit changed (%.*s → %.*s)", COMMIT_SHORT, old->commit,
                      COMMIT_SHORT, new->commit);
    else if (change->commit_changed == TRISTATE_UNKNOWN)
        strbuf_add(text, "the commit is unknown");
    else if (old->dirty == TRISTATE_YES || new->dirty == TRISTATE_YES)
        strbuf_add(text, "the commit is the same, but with uncommitted changes");
    else
        strbuf_add(text, "the commit is the same");
}

static void add_machine(struct strbuf *text, const struct trend_change *change,
                        const struct run *old, const struct run *new)
{
    if (change->machine_changed == TRISTATE_YES) {
        strbuf_add(text, "the machine changed");
        if (change->machine_nearby)
            strbuf_printf(text, " within %d runs of it", NEARBY_RUNS);
        add_differences(text, &change->environment);
    } else if (old->host && new->host && !text_equal(old->host, new->host)) {
        /* Unnamed, as these words go into reports. */
        strbuf_add(text, "the host changed, with no known difference");
    } else if (change->machine_changed == TRISTATE_NO) {
        strbuf_add(text, change->load_explains ? "the machine's settings are the same"
                                               : "the machine is the same");
    } else {
        strbuf_add(text, "the machine is unknown");
    }
}

char *trend_change_cause(const struct trend *trend, const struct trend_change *change)
{
    const struct run *old = run_at(trend, change->previous), *new = run_at(trend, change->index);
    struct strbuf text = {0};

    if (change->load_explains)
        strbuf_printf(
            &text,
            "the audit failed on load in %zu of the %d runs before and %zu of the %d after; ",
            change->loaded_before, AUDITED_RUNS, change->loaded_after, AUDITED_RUNS);
    add_commit(&text, change, old, new);
    /* By name, as it may be only an interpreter. */
    if (change->same_binary && change->commit_changed == TRISTATE_YES)
        strbuf_printf(&text, ", but the binary %s%sis identical", change->same_binary,
                      *change->same_binary ? " " : "");
    strbuf_add(&text, "; ");
    add_machine(&text, change, old, new);
    if (change->workload_changed == TRISTATE_YES) {
        strbuf_add(&text, "; the workload changed");
        add_differences(&text, &change->workload);
    }
    return strbuf_take(&text);
}
