#include "auditor/analysis/comparison/join.h"

#include "auditor/analysis/comparison/gate.h"
#include "auditor/analysis/comparison/geomean.h"
#include "core/base/text.h"

static bool same_suite(const struct run *a, const struct run *b)
{
    return text_equal(a->suite.id.hex, b->suite.id.hex);
}

/* `suite` is an id, or "" for a section of any suite. */
static void add_missing(const struct runs *runs, const struct strlist *sections, const char *suite,
                        struct strlist *out)
{
    AUTO(strlist) struct strlist present = {0};

    for (size_t i = 0; i < runs->count; i++)
        if (run_is_section(runs->items[i]) && text_starts(runs->items[i]->suite.id.hex, suite))
            strlist_add(&present, runs->items[i]->suite.section);
    for (size_t i = 0; i < sections->count; i++)
        if (!strlist_contains(&present, sections->items[i]))
            strlist_add_once(out, sections->items[i]);
}

static void add_each_once(struct strlist *list, const struct strlist *more)
{
    for (size_t i = 0; i < more->count; i++)
        strlist_add_once(list, more->items[i]);
}

static bool is_of_first_suite(const struct run *run)
{
    return run->suite.base == SECTION_BASE_NO_SUITE;
}

/* Where sections are missing, a run of another suite is the likelier cause. */
static struct gate gate_of_missing(const struct runs *runs, const struct judgement *judgement)
{
    const struct strlist *missing = &judgement->missing_sections,
                         *removed = &judgement->removed_sections;
    const struct run *first = runs_find(runs, run_is_section);

    for (size_t i = 0; missing->count && i < runs->count; i++)
        if (run_is_section(runs->items[i]) && !same_suite(first, runs->items[i]))
            return (struct gate){CAUSE_OTHER_SUITES, 1,
                                 .subject = xstrndup(runs->items[i]->id, RUN_ID_SHORT)};
    if (removed->count)
        return (struct gate){CAUSE_REMOVED, removed->count, .subject = xstrdup(*removed->items)};
    if (!missing->count)
        return (struct gate){0};
    return (struct gate){CAUSE_NO_SECTION, missing->count, .subject = xstrdup(*missing->items)};
}

/* Before its rows are added. A run that was not gated has the verdicts that a gate needs. */
static void join_gate(struct run *run, const struct judgement *part, struct judgement *out)
{
    struct judgement gated = *part;
    AUTO(gate) struct gate fresh = {0};

    if (!part->gate.cause) {
        gated.gate = fresh;
        gate_decide(&gated, &(struct runs){&run, 1});
        fresh = gated.gate;
    }
    if (gated.gate.cause == out->gate.cause)
        out->gate.count += gated.gate.count;
    if (out->gate.cause && gated.gate.cause >= out->gate.cause)
        return;
    gate_clear(&out->gate);
    out->gate = (struct gate){.cause = gated.gate.cause,
                              .count = gated.gate.count,
                              .row = out->comparisons.count + gated.gate.row,
                              .subject = xstrdup(gated.gate.subject)};
    /* The rows of all sections speak for a pass. */
    if (gated.gate.cause == CAUSE_CLEAR && run->suite.base == SECTION_BASE_VARIANT)
        return;
    out->gate.recorded = xstrdup(gated.gate.recorded);
    if (out->gate.recorded ||
        (run->suite.base == SECTION_BASE_EARLIER && gate_outcome(&out->gate) != GATE_PASS))
        out->gate.section = xstrdup(run->suite.section);
}

static void join_rows(const struct judgement *part, struct judgement *out)
{
    for (size_t i = 0; i < part->comparisons.count; i++)
        comparisons_add(&out->comparisons, comparison_copy(&part->comparisons.items[i]));
    strlist_extend(&out->only_base, &part->only_base);
    strlist_extend(&out->only_candidate, &part->only_candidate);
    strlist_extend(&out->missing, &part->missing);
}

void judgements_join(const struct runs *runs, const struct strlist *dealt, bool gated,
                     struct judgement *out)
{
    AUTO_FREE const struct judgement **parts = xcalloc(runs->count, sizeof *parts);
    const char *candidate = NULL;
    bool one_candidate = true;
    size_t count = 0;

    if (dealt)
        add_missing(runs, dealt, "", &out->missing_sections);
    for (size_t i = 0; !dealt && i < runs->count; i++)
        if (!i || !same_suite(runs->items[i - 1], runs->items[i]))
            add_missing(runs, &runs->items[i]->suite.sections, runs->items[i]->suite.id.hex,
                        &out->missing_sections);
    for (size_t i = 0; i < runs->count; i++) {
        add_each_once(&out->removed_sections, &runs->items[i]->suite.removed);
        add_each_once(&out->suite_changes, &runs->items[i]->suite.changes);
    }
    if (gated)
        out->gate = gate_of_missing(runs, out);
    out->comparable = TRISTATE_YES;
    for (size_t i = 0; i < runs->count; i++) {
        struct run *run = runs->items[i];
        const struct judgement *part = run_judgement(run);

        out->threshold = i ? out->threshold : part->threshold;
        strlist_add(&out->base_runs, run->id);
        strlist_add(&out->candidate_runs, run->id);
        if (gated)
            join_gate(run, part, out);
        if (run->suite.base == SECTION_BASE_IDLE)
            continue;
        if (run_lacks_base(run)) {
            strlist_add(&out->only_candidate, run->suite.section);
            continue;
        }
        join_rows(parts[count++] = part, out);
        one_candidate &=
            part != &run->judgement ||
            geomean_has_one_candidate(run, &part->comparisons, run->criteria.across, &candidate);
    }
    if (one_candidate)
        out->geomean = geomean_join(parts, count, out->threshold);
    /* One shard may have nothing to gate, and so may a project's first suite, but no other. */
    if (gated && (!out->gate.cause || out->gate.cause == CAUSE_EXEMPT))
        out->gate.cause =
            dealt || runs_find(runs, is_of_first_suite) ? CAUSE_EXEMPT : CAUSE_NOTHING;
}
