#include "auditor/analysis/comparison/conditions.h"

#include "core/base/text.h"
#include "db/timeline.h"

/* Whether `word` is the key, or its start up to a dot. */
static bool key_within(const char *key, const char *word)
{
    const char *rest = text_after(key, word);

    return *word && rest && (!*rest || *rest == '.' || text_ends(word, "."));
}

/* The label counts too, as that is what the comparison shows. */
static bool names_fact(const char *word, const char *key)
{
    const struct fact_spec *spec = fact_spec_find(key);
    AUTO_FREE char *label = fact_label(key);

    return key_within(key, word) || text_equal(word, label) ||
           (spec && text_equal(word, spec->label));
}

int conditions_check_allowed(const char *word, struct error *err)
{
    struct suggestion suggestion = {.typed = word};

    if (fact_spec_find(word))
        return 0;
    for (size_t i = 0; i < FACT_ID_COUNT; i++) {
        const struct fact_spec *spec = &fact_catalogue[i];

        if (names_fact(word, spec->key) ||
            (text_ends(spec->key, ".") && text_starts(word, spec->label)))
            return 0;
        suggestion_offer(&suggestion, spec->key);
        suggestion_offer(&suggestion, spec->label);
    }
    if (suggestion.best)
        return error_set(err, EINVAL, "--allow: there is no fact '%s'; did you mean '%s'?", word,
                         suggestion.best);
    return error_set(err, EINVAL,
                     "--allow: there is no fact '%s'; `benchvet check --json` lists their keys",
                     word);
}

static void mark_allowed(struct fact_diff *diff, const struct strlist *allow)
{
    for (size_t i = 0; i < diff->count; i++)
        for (size_t j = 0; j < allow->count; j++)
            diff->items[i].allowed |= names_fact(allow->items[j], diff->items[i].key);
}

/* Each run is held against the first of the other side, which also exposes a mixed side. */
static void diff_machines(struct run_comparison *comparison)
{
    const struct runs *base = &comparison->base, *candidate = &comparison->candidate;
    struct fact_diff *diff = &comparison->environment;

    for (size_t i = 0; i < base->count; i++)
        fact_diff_add(diff, base->items[i]->facts, candidate->items[0]->facts, NULL);
    for (size_t i = 1; i < candidate->count; i++)
        fact_diff_add(diff, base->items[0]->facts, candidate->items[i]->facts, NULL);
    comparison->comparable = diff->count    ? TRISTATE_NO
                             : diff->shared ? TRISTATE_YES
                                            : TRISTATE_UNKNOWN;
}

static void diff_workloads(const struct matchup *matchup, struct fact_diff *diff)
{
    const struct contender *base = &matchup->base, *candidate = &matchup->candidate;

    for (size_t i = 0; i < base->count; i++)
        fact_diff_add(diff, base->items[i]->workload, candidate->items[0]->workload, matchup->name);
    for (size_t i = 1; i < candidate->count; i++)
        fact_diff_add(diff, base->items[0]->workload, candidate->items[i]->workload, matchup->name);
}

static void widen_span(const struct runs *runs, struct timeline_filter *filter)
{
    for (size_t i = 0; i < runs->count; i++) {
        int64_t started_ns = runs->items[i]->started_ns;

        if (!filter->since_ns || started_ns < filter->since_ns)
            filter->since_ns = started_ns;
        if (started_ns > filter->until_ns)
            filter->until_ns = started_ns;
    }
}

/* The last time between the runs at which the daemon saw each differing fact change. */
static int date_changes(struct run_comparison *comparison, struct history *history,
                        struct error *err)
{
    struct timeline_filter filter = {.host = comparison->base.items[0]->host};
    AUTO(events) struct events events = {0};

    if (!history || !comparison->environment.count || !filter.host ||
        !text_equal(filter.host, comparison->candidate.items[0]->host))
        return 0;
    widen_span(&comparison->base, &filter);
    widen_span(&comparison->candidate, &filter);
    int rc = timeline_events(history, &filter, &events, err);

    for (size_t i = 0; i < comparison->environment.count; i++)
        for (size_t j = 0; j < events.count; j++)
            if (text_equal(events.items[j].fact, comparison->environment.items[i].key))
                comparison->environment.items[i].changed_at_ns = events.items[j].time_ns;
    return rc;
}

static void caution_about_runs(const struct runs *runs, const char *side, struct strlist *out)
{
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];

        if (run_is_unfinished(run))
            strlist_add_owned(out, xasprintf("run %.*s of the %s is incomplete (%s)", RUN_ID_SHORT,
                                             run->id, side, run_status_names[run->status]));
        for (size_t j = 0; j < run->findings.count; j++)
            if (run->findings.items[j].status == FINDING_FAIL)
                strlist_add_owned(out, xasprintf("run %.*s of the %s: %s", RUN_ID_SHORT, run->id,
                                                 side, run->findings.items[j].summary));
    }
}

static bool has_warmup(const struct contender *contender, enum warmup_verdict verdict)
{
    for (size_t i = 0; i < contender->count; i++)
        if (contender->items[i]->warmup.verdict == verdict)
            return true;
    return false;
}

static void caution_about_warmup(const struct matchups *matchups, enum warmup_verdict verdict,
                                 const char *trouble, struct strlist *out)
{
    bool in_base = false, in_candidate = false;
    const char *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < matchups->count; i++) {
        bool base = has_warmup(&matchups->items[i].base, verdict);
        bool candidate = has_warmup(&matchups->items[i].candidate, verdict);

        if ((base || candidate) && !count++)
            first = candidate ? matchups->items[i].name : matchups->items[i].base.items[0]->name;
        in_base |= base;
        in_candidate |= candidate;
    }
    if (!count)
        return;
    AUTO_FREE char *others = count > 1 ? xasprintf(" and %zu more", count - 1) : xstrdup("");
    const char *where = !in_base       ? "in the candidate"
                        : in_candidate ? "on both sides"
                                       : "in the base";

    strlist_add_owned(out, xasprintf("%s%s %s %s", first, others, trouble, where));
}

static void caution_about_overlap(const struct run_comparison *comparison,
                                  const struct matchups *matchups, struct strlist *out)
{
    for (size_t i = 0; i < comparison->base.count && matchups->count; i++) {
        const struct run *run = comparison->base.items[i];

        for (size_t j = 0; j < comparison->candidate.count; j++)
            if (text_equal(run->id, comparison->candidate.items[j]->id) &&
                run_find_benchmark(run, matchups->items[0].candidate.items[0]->name))
                strlist_add_owned(out,
                                  xasprintf("run %.*s is on both sides, and agrees with itself",
                                            RUN_ID_SHORT, run->id));
    }
}

int conditions_compare(struct run_comparison *comparison, const struct matchups *matchups,
                       const struct strlist *allow, struct history *history, struct error *err)
{
    struct strlist *cautions = &comparison->cautions;

    diff_machines(comparison);
    for (size_t i = 0; i < matchups->count; i++)
        diff_workloads(&matchups->items[i], &comparison->workload);
    mark_allowed(&comparison->environment, allow);
    mark_allowed(&comparison->workload, allow);
    caution_about_overlap(comparison, matchups, cautions);
    caution_about_runs(&comparison->base, "base", cautions);
    if (comparison->candidate.count > 1 ||
        !text_equal(comparison->base.items[0]->id, comparison->candidate.items[0]->id))
        caution_about_runs(&comparison->candidate, "candidate", cautions);
    caution_about_warmup(matchups, WARMUP_INADEQUATE, "had too little warmup", cautions);
    caution_about_warmup(matchups, WARMUP_UNSTEADY, "never settled", cautions);
    return date_changes(comparison, history, err);
}
