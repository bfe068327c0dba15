#include "reports/documents/machine/audit_view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/run.h"
#include "probes/noise/measure.h"
#include "reports/documents/result/differences.h"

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

static bool is_tune(const char *fix)
{
    return text_equal(fix, FIX_TUNE) || (text_starts(fix, FIX_TUNE_WITH) && text_ends(fix, "`"));
}

static bool share_fix(const struct finding *a, const struct finding *b)
{
    return a->status == b->status && a->fix && b->fix &&
           (text_equal(a->fix, b->fix) || (is_tune(a->fix) && is_tune(b->fix)));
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

/* The fix of a whole group, in which `tune` may get several --with topics. */
static char *joint_fix(const struct findings *group)
{
    AUTO(strbuf) struct strbuf topics = {0};

    if (group->count == 1)
        return xstrdup(group->items[0].fix);
    for (size_t i = 0; i < group->count; i++) {
        const char *topic = text_after(group->items[i].fix, FIX_TUNE_WITH);

        if (topic)
            strbuf_item(&topics, ",", "%.*s", (int)strcspn(topic, "`"), topic);
    }
    if (topics.length)
        return xasprintf(FIX_TUNE_WITH "%s` (for these %zu)", topics.data, group->count);
    return xasprintf("%s (for these %zu)", group->items[0].fix, group->count);
}

/* A fix that serves several findings is given once, after the last of them. */
static void list_flagged(struct document *document, const struct findings *findings,
                         enum finding_status status, enum finding_detail detail)
{
    for (size_t i = 0; i < findings->count; i++) {
        AUTO(findings) struct findings group = {0};

        if (findings->items[i].status == status)
            gather(findings, i, share_fix, &group);
        if (!group.count)
            continue;

        AUTO_FREE char *fix = joint_fix(&group);
        text_set(&group.items[group.count - 1].fix, fix);
        for (size_t member = 0; member < group.count; member++)
            document_finding(document, &group.items[member],
                             member + 1 == group.count ? detail : DETAIL_SUMMARY);
    }
}

static void add_ids(struct document *document, const struct findings *group, const char *lead)
{
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < group->count; i++)
        strbuf_item(&text, ", ", "%s", group->items[i].id);
    document_findings(document, group->items[0].status, "", "%s: %s", lead, text.data);
}

static void list_unknown(struct document *document, const struct findings *findings,
                         enum audit_detail detail)
{
    for (size_t i = 0; i < findings->count; i++) {
        AUTO(findings) struct findings group = {0};

        if (findings->items[i].status == FINDING_UNKNOWN)
            gather(findings, i, share_reason, &group);
        if (group.count > 1 && detail >= AUDIT_TERSE)
            document_findings(document, FINDING_UNKNOWN, "", "%s: %zu rules",
                              group.items[0].summary, group.count);
        else if (group.count)
            add_ids(document, &group, group.items[0].summary);
    }
}

static void list_choices(struct document *document, const struct findings *findings,
                         enum audit_detail detail)
{
    AUTO(findings) struct findings folded = {0};

    if (detail != AUDIT_FOLDED) {
        list_flagged(document, findings, FINDING_INFO,
                     detail == AUDIT_TERSE ? DETAIL_SUMMARY : DETAIL_FIX);
        return;
    }
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].status == FINDING_INFO)
            findings_put(&folded, &findings->items[i]);
    if (folded.count)
        add_ids(document, &folded, "choices");
}

static void list_passed(struct document *document, const struct findings *findings, bool full)
{
    const size_t count = findings_count(findings, FINDING_PASS);

    for (size_t i = 0; full && i < findings->count; i++)
        if (findings->items[i].status == FINDING_PASS)
            document_finding(document, &findings->items[i], DETAIL_SUMMARY);
    if (!full && count)
        document_findings(document, FINDING_PASS, "", "%zu other rule%s; `--all` shows everything",
                          count, text_plural(count));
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

static void describe_program(struct document *document, const struct facts *facts,
                             const struct findings *findings)
{
    const char *path = facts_text(facts, FACT_PROGRAM_PATH);
    const char *hash = facts_text(facts, FACT_PROGRAM_SHA256);
    double size;

    document_heading(document, "%s", path ? path : "the program");
    if (hash && facts_real(facts, FACT_PROGRAM_SIZE, &size))
        document_append(document, TONE_DIM, " (%s, SHA-256 %.*s)",
                        format_value(size, UNIT_BYTE).text, DIGEST_SHORT, hash);
    for (size_t i = 0; i < findings->count; i++)
        document_finding(document, &findings->items[i], DETAIL_FIX);
    document_section_end(document);
}

/* Its file and the rules that it ignores, so that nothing is hidden unawares. */
static void describe_policy(struct document *document, const struct policy *policy)
{
    AUTO(strbuf) struct strbuf ignored = {0};

    for (size_t i = 0; i < policy->levels.count; i++)
        if (text_equal(policy->levels.items[i].value, POLICY_IGNORE))
            strbuf_item(&ignored, ", ", "%s", policy->levels.items[i].key);
    if (ignored.length)
        document_line(document, TONE_DIM, "ignored: %s", ignored.data);
    if (policy->path)
        document_line(document, TONE_DIM, "policy: %s", policy->path);
}

void audit_view(struct document *document, const struct facts *facts,
                const struct findings *findings, const struct policy *policy,
                enum audit_detail detail)
{
    const bool full = detail == AUDIT_FULL;
    AUTO(findings) struct findings machine = {0};
    AUTO(findings) struct findings program = {0};

    for (size_t i = 0; i < findings->count; i++)
        findings_put(text_starts(findings->items[i].id, "program.") ? &program : &machine,
                     &findings->items[i]);
    describe_machine(document, facts);
    list_flagged(document, &machine, FINDING_FAIL, DETAIL_FIX);
    list_flagged(document, &machine, FINDING_WARN, DETAIL_FIX);
    list_choices(document, &machine, detail);
    list_unknown(document, &machine, detail);
    list_passed(document, &machine, full);
    if (program.count)
        describe_program(document, facts, &program);
    if (full)
        list_facts(document, facts);
    describe_policy(document, policy);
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

static struct label time_of(const struct facts *facts, enum fact_id id)
{
    return format_value(fact_real(facts, id), UNIT_NS);
}

void audit_view_measured(struct document *document, const struct facts *facts)
{
    const char *list = facts_text(facts, FACT_MEASURE_CPUS);
    const char *busiest = facts_text(facts, FACT_NOISE_BUSIEST);
    const double resolution = fact_real(facts, FACT_MEASURE_RESOLUTION);
    struct cpuset cpus;

    if (!facts_get(facts, FACT_MEASURE_RESOLUTION))
        return;
    if (facts_cpus(facts, FACT_MEASURE_CPUS, &cpus)) {
        document_heading(document, "measured on CPU%s %s",
                         text_plural((uint64_t)cpuset_count(&cpus)), list);
        document_field(document, "jitter", TONE_PLAIN, "%s of the time lost, up to %s at once",
                       format_percent(fact_real(facts, FACT_MEASURE_JITTER)).text,
                       time_of(facts, FACT_MEASURE_GAP).text);
        document_field(document, "clock speed", TONE_PLAIN, "varies by %s",
                       format_percent(fact_real(facts, FACT_MEASURE_SPEED_SPREAD)).text);
        document_field(document, "busiest", TONE_PLAIN, "%s",
                       !busiest   ? "n/a"
                       : *busiest ? busiest
                                  : "no other process reached 1% of a CPU");
        document_field(document, "calls", TONE_PLAIN, "direct %s, indirect %s, system %s",
                       time_of(facts, FACT_MEASURE_DIRECT_CALL).text,
                       time_of(facts, FACT_MEASURE_INDIRECT_CALL).text,
                       time_of(facts, FACT_MEASURE_SYSTEM_CALL).text);
    }
    if (isnan(resolution))
        document_verdict(document, TONE_WARN, "the smallest resolvable difference is unknown: %s",
                         facts_get(facts, FACT_MEASURE_RESOLUTION)->reason);
    else
        document_verdict(document, TONE_STRONG,
                         "right now, %d interleaved rounds can resolve a difference of %s at best",
                         SPIN_RESOLUTION_ROUNDS, format_percent(resolution).text);
}
