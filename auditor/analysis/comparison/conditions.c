#include "auditor/analysis/comparison/conditions.h"

#include "core/base/text.h"
#include "db/timeline.h"

static void mark_allowed(struct fact_diff *diff, const struct criteria *criteria)
{
    for (size_t i = 0; i < diff->count; i++)
        diff->items[i].allowed = criteria_allow(criteria, diff->items[i].key);
}

/* Each run is held against the first of the other side, which also exposes a mixed side. */
static void diff_machines(const struct inquiry *inquiry, struct judgement *out)
{
    const struct runs *base = inquiry->base, *candidate = inquiry->candidate;
    struct fact_diff *diff = &out->environment;

    for (size_t i = 0; i < base->count; i++)
        fact_diff_add(diff, base->items[i]->facts, candidate->items[0]->facts, NULL);
    for (size_t i = 1; i < candidate->count; i++)
        fact_diff_add(diff, base->items[0]->facts, candidate->items[i]->facts, NULL);
    out->comparable = diff->count ? TRISTATE_NO : diff->shared ? TRISTATE_YES : TRISTATE_UNKNOWN;
}

static void diff_workloads(const struct sides *sides, struct fact_diff *diff)
{
    const struct side *base = &sides->base, *candidate = &sides->candidate;

    for (size_t i = 0; i < base->count; i++)
        fact_diff_add(diff, base->items[i]->workload, candidate->items[0]->workload, sides->name);
    for (size_t i = 1; i < candidate->count; i++)
        fact_diff_add(diff, base->items[0]->workload, candidate->items[i]->workload, sides->name);
}

/* The last time between the runs at which the daemon saw each differing fact change. */
static int date_changes(const struct inquiry *inquiry, struct judgement *out)
{
    const struct period base = period_of(inquiry->base), candidate = period_of(inquiry->candidate);
    const struct timeline_filter filter = {
        .host = inquiry->base->items[0]->host,
        .since_ns = base.first_ns < candidate.first_ns ? base.first_ns : candidate.first_ns,
        .until_ns = base.last_ns > candidate.last_ns ? base.last_ns : candidate.last_ns};
    AUTO(events) struct events events = {0};

    if (!inquiry->history || !out->environment.count || !filter.host ||
        !text_equal(filter.host, inquiry->candidate->items[0]->host))
        return 0;
    int rc = timeline_events(inquiry->history, &filter, &events, inquiry->err);

    for (size_t i = 0; i < out->environment.count; i++)
        for (size_t j = 0; j < events.count; j++)
            if (text_equal(events.items[j].fact, out->environment.items[i].key))
                out->environment.items[i].changed_at_ns = events.items[j].time_ns;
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

static bool has_warmup(const struct side *side, enum warmup_verdict verdict)
{
    for (size_t i = 0; i < side->count; i++)
        if (side->items[i]->warmup.verdict == verdict)
            return true;
    return false;
}

static void caution_about_warmup(const struct matching *matching, enum warmup_verdict verdict,
                                 const char *words, struct strlist *out)
{
    bool in_base = false, in_candidate = false;
    const char *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < matching->count; i++) {
        bool base = has_warmup(&matching->items[i].base, verdict);
        bool candidate = has_warmup(&matching->items[i].candidate, verdict);

        if ((base || candidate) && !count++)
            first = candidate ? matching->items[i].name : matching->items[i].base.items[0]->name;
        in_base |= base;
        in_candidate |= candidate;
    }
    if (!count)
        return;
    AUTO_FREE char *others = count > 1 ? xasprintf(" and %zu more", count - 1) : xstrdup("");
    const char *where = !in_base       ? "in the candidate"
                        : in_candidate ? "on both sides"
                                       : "in the base";

    strlist_add_owned(out, xasprintf("%s%s %s %s", first, others, words, where));
}

static void caution_about_overlap(const struct inquiry *inquiry, const struct matching *matching,
                                  struct strlist *out)
{
    for (size_t i = 0; i < inquiry->base->count && matching->count; i++) {
        const struct run *run = inquiry->base->items[i];

        for (size_t j = 0; j < inquiry->candidate->count; j++)
            if (text_equal(run->id, inquiry->candidate->items[j]->id) &&
                run_find_benchmark(run, matching->items[0].candidate.items[0]->name))
                strlist_add_owned(out,
                                  xasprintf("run %.*s is on both sides, and agrees with itself",
                                            RUN_ID_SHORT, run->id));
    }
}

int conditions_compare(const struct inquiry *inquiry, const struct matching *matching,
                       const struct criteria *criteria, struct judgement *out)
{
    struct strlist *cautions = &out->cautions;

    diff_machines(inquiry, out);
    for (size_t i = 0; i < matching->count; i++)
        diff_workloads(&matching->items[i], &out->workload);
    mark_allowed(&out->environment, criteria);
    mark_allowed(&out->workload, criteria);
    caution_about_overlap(inquiry, matching, cautions);
    caution_about_runs(inquiry->base, "base", cautions);
    if (inquiry->candidate->count > 1 ||
        !text_equal(inquiry->base->items[0]->id, inquiry->candidate->items[0]->id))
        caution_about_runs(inquiry->candidate, "candidate", cautions);
    caution_about_warmup(matching, WARMUP_INADEQUATE, "had too little warmup", cautions);
    caution_about_warmup(matching, WARMUP_UNSTEADY, "never settled", cautions);
    return date_changes(inquiry, out);
}
