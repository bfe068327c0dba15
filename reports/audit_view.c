#include "reports/audit_view.h"

#include <inttypes.h>

#include "core/run.h"
#include "core/strbuf.h"
#include "core/text.h"
#include "core/units.h"
#include "reports/comparison_view.h"

static void describe_machine(struct document *document, const struct facts *facts)
{
    const char *model = facts_text(facts, FACT_CPU_MODEL);
    const char *affinity = facts_text(facts, FACT_PROCESS_AFFINITY);
    const struct digest hardware = facts_fingerprint(facts, CLASS_HARDWARE);
    const struct digest settings = facts_fingerprint(facts, CLASS_SETTINGS);
    int64_t cpus, memory;

    document_line(document, TONE_STRONG, "%s", model ? model : "an unnamed processor");
    if (facts_integer(facts, FACT_CPU_ONLINE_COUNT, &cpus))
        document_append(document, TONE_PLAIN, ", %" PRId64 " CPU%s", cpus, text_plural(cpus));
    if (facts_integer(facts, FACT_MEMORY_SIZE, &memory)) {
        const struct scale scale = scale_for((double)memory, UNIT_BYTE);

        document_append(document, TONE_PLAIN, ", %g %s", (double)memory / scale.divisor,
                        scale.suffix.text);
    }
    if (facts_text(facts, FACT_KERNEL_RELEASE))
        document_append(document, TONE_PLAIN, ", Linux %s", facts_text(facts, FACT_KERNEL_RELEASE));
    document_line(document, TONE_DIM, "hardware %.*s, settings %.*s", DIGEST_SHORT,
                  *hardware.hex ? hardware.hex : "unknown", DIGEST_SHORT,
                  *settings.hex ? settings.hex : "unknown");
    if (affinity && !text_equal(affinity, facts_text(facts, FACT_CPU_ONLINE)))
        document_append(document, TONE_DIM, ", for a benchmark on %s", affinity);
}

static bool share_fix(const struct finding *a, const struct finding *b)
{
    return a->status == b->status && a->fix && text_equal(a->fix, b->fix);
}

static bool share_reason(const struct finding *a, const struct finding *b)
{
    return a->status == b->status && text_equal(a->summary, b->summary);
}

typedef bool finding_relation(const struct finding *a, const struct finding *b);

/* The finding at `index` and those related to it; nothing if an earlier one has gathered it. */
static void gather(const struct findings *findings, size_t index, finding_relation *related,
                   struct findings *group)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (i != index && !related(&findings->items[i], &findings->items[index]))
            continue;
        if (i < index)
            return;
        findings_put(group, &findings->items[i]);
    }
}

/* A fix that serves several findings is given once, after the last of them. */
static void list_flagged(struct document *document, const struct findings *findings,
                         enum finding_status status)
{
    for (size_t i = 0; i < findings->count; i++) {
        AUTO(findings) struct findings group = {0};

        if (findings->items[i].status == status)
            gather(findings, i, share_fix, &group);
        for (size_t member = 0; member < group.count; member++) {
            struct finding shown = group.items[member];
            const bool last = member + 1 == group.count;
            AUTO_FREE char *joint =
                last && member ? xasprintf("%s (for these %zu)", shown.fix, group.count) : NULL;

            shown.fix = joint ? joint : shown.fix;
            document_finding(document, &shown, last ? DETAIL_FIX : DETAIL_SUMMARY);
        }
    }
}

/* A line of the list that stands for several findings. */
static void add_digest(struct document *document, enum finding_status status, const char *text)
{
    AUTO(findings) struct findings line = {0};

    document_finding(document, findings_add(&line, "", status, text, NULL, NULL), DETAIL_SUMMARY);
}

static void list_unknown(struct document *document, const struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        AUTO(findings) struct findings group = {0};
        AUTO(strbuf) struct strbuf text = {0};

        if (findings->items[i].status == FINDING_UNKNOWN)
            gather(findings, i, share_reason, &group);
        if (!group.count)
            continue;
        strbuf_printf(&text, "%s:", group.items[0].summary);
        for (size_t member = 0; member < group.count; member++)
            strbuf_printf(&text, "%s %s", member ? "," : "", group.items[member].id);
        add_digest(document, FINDING_UNKNOWN, text.data);
    }
}

/* Whoever names a program wants to hear about it, whatever the answer. */
static void list_passed(struct document *document, const struct findings *findings, bool full)
{
    size_t unlisted = 0;

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];

        if (finding->status != FINDING_PASS)
            continue;
        if (full || text_starts(finding->id, "program."))
            document_finding(document, finding, DETAIL_SUMMARY);
        else
            unlisted++;
    }
    if (unlisted) {
        AUTO_FREE char *text = xasprintf("%zu other rule%s; `--all` lists them, with the facts",
                                         unlisted, text_plural(unlisted));

        add_digest(document, FINDING_PASS, text);
    }
}

static void list_facts(struct document *document, const struct facts *facts)
{
    document_heading(document, "Facts");
    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        if (fact->value)
            document_field(document, fact->key, TONE_PLAIN, "%s",
                           *fact->value ? fact->value : "none");
        else
            document_field(document, fact->key, TONE_DIM, "unknown: %s", fact->reason);
    }
    document_section_end(document);
}

void audit_view(struct document *document, const struct facts *facts,
                const struct findings *findings, bool full)
{
    describe_machine(document, facts);
    list_flagged(document, findings, FINDING_FAIL);
    list_flagged(document, findings, FINDING_WARN);
    list_flagged(document, findings, FINDING_INFO);
    list_unknown(document, findings);
    list_passed(document, findings, full);
    if (full)
        list_facts(document, facts);
}

void audit_view_policy(struct document *document, const struct policy *policy)
{
    AUTO(strbuf) struct strbuf ignored = {0};

    for (size_t i = 0; i < policy->levels.count; i++) {
        if (!text_equal(policy->levels.items[i].value, POLICY_IGNORE))
            continue;
        strbuf_separate(&ignored, ", ");
        strbuf_add(&ignored, policy->levels.items[i].key);
    }
    if (ignored.length)
        document_line(document, TONE_DIM, "ignored: %s", ignored.data);
    if (policy->path)
        document_line(document, TONE_DIM, "policy: %s", policy->path);
}

void audit_view_changes(struct document *document, const char *run_id,
                        const struct fact_diff *environment, const struct fact_diff *workload)
{
    if (environment->count || workload->count) {
        document_heading(document, "Changed since run %.*s", RUN_ID_SHORT, run_id);
        fact_diff_view(document, environment);
        fact_diff_view(document, workload);
        document_section_end(document);
    } else if (environment->shared) {
        document_paragraph(document, TONE_GOOD, "nothing has changed since run %.*s (%zu facts)",
                           RUN_ID_SHORT, run_id, environment->shared + workload->shared);
    } else {
        document_paragraph(document, TONE_WARN,
                           "run %.*s holds no facts about its machine to compare", RUN_ID_SHORT,
                           run_id);
    }
}

/* Without these, a clean audit would be faint praise. */
static bool clock_is_unknown(const struct findings *findings)
{
    const struct finding *governor = findings_find(findings, "cpu.governor");
    const struct finding *turbo = findings_find(findings, "cpu.turbo");

    return (governor && governor->status == FINDING_UNKNOWN) ||
           (turbo && turbo->status == FINDING_UNKNOWN);
}

void audit_view_verdict(struct document *document, const struct findings *findings)
{
    const size_t failures = findings_count(findings, FINDING_FAIL);
    const size_t warnings = findings_count(findings, FINDING_WARN);
    const size_t unknown = findings_count(findings, FINDING_UNKNOWN);

    if (failures)
        document_verdict(document, TONE_BAD,
                         "do not benchmark here yet: %zu failure%s would spoil the results",
                         failures, text_plural(failures));
    else if (warnings)
        document_verdict(document, TONE_WARN,
                         "benchmark here with care: %zu warning%s may hide small differences",
                         warnings, text_plural(warnings));
    else if (clock_is_unknown(findings))
        document_verdict(
            document, TONE_WARN,
            "benchmark here with care: no fault is visible, but the clock may move unseen");
    else if (unknown)
        document_verdict(document, TONE_GOOD,
                         "ready to benchmark, though %zu rule%s could not be checked", unknown,
                         text_plural(unknown));
    else
        document_verdict(document, TONE_GOOD, "ready to benchmark");
}
