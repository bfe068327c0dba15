/* Whether a run's numbers can be believed: its findings and its warmup. */
#include "reports/documents/result/page.h"

#include "auditor/rules/rule.h"
#include "core/base/text.h"

enum {
    REPEATS_BRIEF = 3, /* findings of one rule, in a run of many benchmarks */
    REPEATS_FULL = 10,
};

/* A standing finding is about the machine, and so the same from one run to the next. */
static bool is_standing(const struct finding *finding)
{
    for (const struct rule_topic *topic = rule_topics; topic->rules; topic++)
        for (const struct rule *rule = topic->rules; rule->id; rule++)
            if (text_equal(rule->id, finding->id))
                return topic->machine;
    return false;
}

static bool is_incident(const struct finding *finding)
{
    if (finding->status == FINDING_INFO)
        return text_starts(finding->id, "run.");
    return finding->status >= FINDING_WARN && !is_standing(finding);
}

static bool is_notable(const struct finding *finding)
{
    return finding->status != FINDING_PASS && finding->status != FINDING_UNKNOWN;
}

static bool is_publishable(const struct finding *finding)
{
    return is_notable(finding) &&
           !(finding->status == FINDING_INFO && text_starts(finding->id, "program."));
}

static bool same_rule(const struct finding *a, const struct finding *b)
{
    return a->status == b->status && text_equal(a->id, b->id);
}

/* The findings like `first`, of which only the first explains and only a new fix is shown. */
static void add_rule(struct document *document, const struct finding *first,
                     const struct finding *end, enum finding_detail detail, size_t limit)
{
    const bool brief = detail == DETAIL_SUMMARY;
    const struct finding *last = first;
    size_t count = 0;

    for (const struct finding *finding = first; finding < end; finding++)
        count += same_rule(finding, first);

    /* A line that says "and 1 more" saves nothing. */
    size_t shown = count > limit ? limit - 1 : count, left = shown;
    for (const struct finding *finding = first; finding < end && left; finding++) {
        if (!same_rule(finding, first))
            continue;
        if (finding != first)
            detail = brief || text_equal(finding->fix, last->fix) ? DETAIL_SUMMARY : DETAIL_FIX;
        document_finding(document, finding, detail);
        last = finding;
        left--;
    }
    if (shown < count)
        document_findings(document, first->status, first->id, "and %zu more like these",
                          count - shown);
}

static void add_findings(struct document *document, const struct findings *findings,
                         bool wanted(const struct finding *), enum finding_detail detail,
                         size_t limit)
{
    for (int status = FINDING_FAIL; status >= 0; status--) {
        AUTO(strlist) struct strlist done = {0};

        for (size_t i = 0; i < findings->count; i++) {
            const struct finding *finding = &findings->items[i];

            if ((int)finding->status != status || strlist_contains(&done, finding->id) ||
                !wanted(finding))
                continue;
            strlist_add(&done, finding->id);
            add_rule(document, finding, findings->items + findings->count,
                     status >= FINDING_WARN ? detail : DETAIL_SUMMARY, limit);
        }
    }
}

void hygiene_incidents(struct document *document, const struct run *run)
{
    add_findings(document, &run->findings, is_incident, DETAIL_FIX, REPEATS_BRIEF);
}

/* The distinct ids of the findings with that status. */
static void list_rules(const struct findings *findings, enum finding_status status,
                       bool standing_only, struct strlist *out)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];

        if (finding->status == status && (!standing_only || is_standing(finding)))
            strlist_add_once(out, finding->id);
    }
}

static void add_unknowns(struct document *document, const struct findings *findings)
{
    AUTO(strlist) struct strlist done = {0};

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *first = &findings->items[i];
        AUTO(strlist) struct strlist ids = {0};

        if (first->status != FINDING_UNKNOWN || strlist_contains(&done, first->id))
            continue;
        for (const struct finding *other = first; other < findings->items + findings->count;
             other++)
            if (other->status == FINDING_UNKNOWN && text_equal(other->summary, first->summary))
                strlist_add_once(&ids, other->id);
        strlist_extend(&done, &ids);

        struct finding group = *first;
        AUTO_FREE char *list = strlist_join(&ids, ", ");
        group.id = list;
        document_finding(document, &group, DETAIL_SUMMARY);
    }
}

void hygiene_findings(struct document *document, const struct run *run, enum finding_detail detail,
                      bool local)
{
    AUTO(strlist) struct strlist passed = {0};

    add_findings(document, &run->findings, local ? is_notable : is_publishable, detail,
                 REPEATS_FULL);
    add_unknowns(document, &run->findings);
    list_rules(&run->findings, FINDING_PASS, false, &passed);

    AUTO_FREE char *ids = strlist_join(&passed, ", ");
    if (passed.count)
        document_findings(document, FINDING_PASS, ids, "%zu rule%s", passed.count,
                          text_plural(passed.count));
}

void hygiene_machine(struct document *document, const struct run *run)
{
    AUTO(strlist) struct strlist failed = {0}, warned = {0}, unknown = {0}, passed = {0};

    list_rules(&run->findings, FINDING_FAIL, true, &failed);
    list_rules(&run->findings, FINDING_WARN, true, &warned);
    list_rules(&run->findings, FINDING_UNKNOWN, true, &unknown);
    list_rules(&run->findings, FINDING_PASS, true, &passed);
    if (!failed.count && !warned.count) {
        if (passed.count || unknown.count)
            document_field(document, "machine", TONE_PLAIN, "no warnings");
        if (unknown.count)
            document_append(document, TONE_DIM, ", but %zu rule%s could not be judged",
                            unknown.count, text_plural(unknown.count));
        return;
    }

    AUTO_FREE char *failures = strlist_join(&failed, ", "), *warnings = strlist_join(&warned, ", ");
    document_field(document, "machine", TONE_BAD, "%s", failed.count ? "fail: " : "");
    document_append(document, TONE_PLAIN, "%s%s", failures, failed.count ? "; " : "");
    document_append(document, TONE_WARN, "%s", warned.count ? "warn: " : "");
    document_append(document, TONE_PLAIN, "%s%s", warnings, warned.count ? "; " : "");
    document_append(document, TONE_DIM, "see `benchvet check`");
}

void hygiene_warmup(struct document *document, const struct run *run)
{
    static const enum warmup_verdict order[] = {WARMUP_INADEQUATE, WARMUP_UNSTEADY, WARMUP_ADEQUATE,
                                                WARMUP_UNKNOWN};
    static const enum tone tones[WARMUP_VERDICT_COUNT] = {[WARMUP_UNKNOWN] = TONE_DIM,
                                                          [WARMUP_ADEQUATE] = TONE_GOOD,
                                                          [WARMUP_INADEQUATE] = TONE_WARN,
                                                          [WARMUP_UNSTEADY] = TONE_WARN};
    size_t counts[WARMUP_VERDICT_COUNT] = {0}, measured = 0;
    const char *separator = "";

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(run->benchmarks[i]);

        if (primary && primary->summary.n) {
            counts[run->benchmarks[i]->warmup.verdict]++;
            measured++;
        }
    }
    if (measured)
        document_field(document, "warmup", TONE_PLAIN, "%s", "");
    for (size_t i = 0; i < ARRAY_LEN(order); i++) {
        size_t count = counts[order[i]];

        if (!count)
            continue;
        document_append(document, TONE_PLAIN, "%s", separator);
        document_append(document, tones[order[i]], "%s", warmup_verdict_names[order[i]]);
        if (count < measured)
            document_append(document, TONE_PLAIN, " for %zu", count);
        if (order[i] == WARMUP_UNKNOWN)
            document_append(document, TONE_DIM, " (too few samples to judge)");
        separator = ", ";
    }
}

void hygiene_caveat(struct document *document, const struct run *run, bool listed)
{
    AUTO(strlist) struct strlist ids = {0};

    list_rules(&run->findings, FINDING_FAIL, false, &ids);

    bool spoilt = ids.count > 0;
    list_rules(&run->findings, FINDING_WARN, false, &ids);
    if (!ids.count)
        return;

    AUTO_FREE char *list = strlist_join(&ids, ", ");
    document_paragraph(document, spoilt ? TONE_BAD : TONE_WARN, "%s",
                       spoilt ? "measured under conditions that spoil results" : "with warnings");
    document_append(document, TONE_PLAIN, ": %s%s", list, listed ? "; see the findings" : "");
}

void hygiene_status(struct document *document, const struct run *run)
{
    if (run->status == RUN_RUNNING)
        document_paragraph(document, TONE_WARN, "still running: these are its samples so far");
    else if (run->status == RUN_INTERRUPTED && run->kind == KIND_IMPORT)
        document_paragraph(document, TONE_WARN,
                           "incomplete: the log ends early, and these are its finished results");
    else if (run->status == RUN_INTERRUPTED)
        document_paragraph(document, TONE_WARN, "interrupted: these are the samples until then");
    else if (run->status == RUN_FAILED)
        document_paragraph(document, TONE_BAD, "the run failed");
}
