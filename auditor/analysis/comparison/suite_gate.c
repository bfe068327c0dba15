#include "auditor/analysis/comparison/suite_gate.h"

#include "core/base/text.h"

#define NAME REASON_NAME

static bool same_suite(const struct run *a, const struct run *b)
{
    return text_equal(a->suite.id.hex, b->suite.id.hex);
}

/* `id` may be empty, for a section of any suite. */
static void add_missing(const struct runs *runs, const struct strlist *sections, const char *id,
                        struct strlist *out)
{
    AUTO(strlist) struct strlist present = {0};

    for (size_t i = 0; i < runs->count; i++)
        if (run_is_section(runs->items[i]) &&
            (!*id || text_equal(id, runs->items[i]->suite.id.hex)))
            strlist_add(&present, runs->items[i]->suite.section);
    for (size_t i = 0; i < sections->count; i++)
        if (!strlist_contains(&present, sections->items[i]) &&
            !strlist_contains(out, sections->items[i]))
            strlist_add(out, sections->items[i]);
}

void suite_missing(const struct runs *runs, const struct strlist *dealt, struct strlist *out)
{
    if (dealt)
        add_missing(runs, dealt, "", out);
    for (size_t i = 0; !dealt && i < runs->count; i++)
        if (!i || !same_suite(runs->items[i - 1], runs->items[i]))
            add_missing(runs, &runs->items[i]->suite.sections, runs->items[i]->suite.id.hex, out);
}

/* A section of another suite than the first section's; NULL if there is none. */
static const struct run *find_stranger(const struct runs *runs)
{
    const struct run *first = runs_find(runs, run_is_section);

    for (size_t i = 0; i < runs->count; i++)
        if (run_is_section(runs->items[i]) && !same_suite(first, runs->items[i]))
            return runs->items[i];
    return NULL;
}

static bool rests_on_earlier(const struct run *run)
{
    return run_is_section(run) && run->suite.base == SECTION_BASE_EARLIER;
}

static bool failed_against_earlier(const struct run *run)
{
    return rests_on_earlier(run) && run->gate.outcome == GATE_FAIL;
}

static bool is_open_against_earlier(const struct run *run)
{
    return rests_on_earlier(run) && run->gate.outcome != GATE_PASS;
}

/* Whether anything may be wrong with it, as far as it has stored. */
static bool is_in_doubt(const struct run *run)
{
    return run->status != RUN_COMPLETE || run_has_failure(run) ||
           (run->suite.base != SECTION_BASE_NONE && run->gate.outcome != GATE_PASS);
}

static struct gate gate_of_section(const struct run *run, enum gate_outcome outcome)
{
    return (struct gate){
        outcome, xasprintf("section " NAME ": %s", run->suite.section,
                           run->gate.reason ? run->gate.reason : "it has no variants to compare")};
}

static bool compares_nothing(const struct run_comparison *comparison)
{
    for (size_t i = 0; i < comparison->comparisons.count; i++)
        if (comparison_is_gated(&comparison->comparisons.items[i]))
            return false;
    return !comparison->missing.count;
}

/* Where no variants are gated, the sections' own gates are all that there is. */
static bool passes_without_variants(const struct run_comparison *comparison, bool shard)
{
    const struct runs *runs = &comparison->candidate;

    return compares_nothing(comparison) && !runs_find(runs, is_in_doubt) &&
           (shard || runs_find(runs, rests_on_earlier));
}

struct gate suite_gate(const struct run_comparison *comparison, const struct strlist *dealt)
{
    const struct runs *runs = &comparison->candidate;

    if (!comparison->of_variants)
        return gate_judge(comparison);

    AUTO(strlist) struct strlist missing = {0};
    suite_missing(runs, dealt, &missing);

    const struct run *run = missing.count ? find_stranger(runs) : NULL;
    if (run)
        return (struct gate){
            GATE_UNDECIDED,
            xasprintf("runs %.*s and %.*s are parts of different suites: of another file, other "
                      "revisions or options, or another occasion",
                      RUN_ID_SHORT, runs_find(runs, run_is_section)->id, RUN_ID_SHORT, run->id)};

    struct gate variants = gate_judge(comparison);
    if (variants.outcome == GATE_FAIL || runs_find(runs, run_is_unfinished))
        return variants;

    struct gate whole = {0};
    if ((run = runs_find(runs, failed_against_earlier)))
        whole = gate_of_section(run, GATE_FAIL);
    else if (missing.count)
        whole = (struct gate){GATE_UNDECIDED,
                              xasprintf("there is no run of the section " NAME "%s",
                                        missing.items[0], reason_more(missing.count).text)};
    else if ((run = runs_find(runs, is_open_against_earlier)))
        whole = gate_of_section(run, GATE_UNDECIDED);
    else if (passes_without_variants(comparison, dealt))
        whole = (struct gate){GATE_PASS, xstrdup(runs_find(runs, rests_on_earlier)
                                                     ? "no section is worse than its earlier runs"
                                                     : "this shard has nothing to gate")};
    else
        return variants;
    gate_clear(&variants);
    return whole;
}
