#include "reports/export/prometheus.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/unicode.h"

static const struct {
    const char *label;
    enum fact_id fact;
} machine_labels[] = {
    {"cpu", FACT_CPU_MODEL},
    {"kernel", FACT_KERNEL_RELEASE},
    {"governor", FACT_CPU_FREQ_GOVERNORS},
    {"turbo", FACT_CPU_TURBO},
    {"smt", FACT_CPU_SMT},
    {"isolated", FACT_CPU_ISOLATED},
};

static void begin_gauge(struct strbuf *out, const char *name, const char *help)
{
    strbuf_printf(out, "# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
}

static void add_label(struct strbuf *labels, const char *name, const char *value)
{
    AUTO_FREE char *valid = text_utf8(value);

    strbuf_item(labels, ",", "%s=\"", name);
    /* The format has an escape for a line end, but none for the other control characters. */
    for (char *rest = valid; rest;) {
        AUTO_FREE char *line = text_printable(strsep(&rest, "\n"));

        for (const char *c = line; *c; c++) {
            if (*c == '"' || *c == '\\')
                strbuf_add_char(labels, '\\');
            strbuf_add_char(labels, *c);
        }
        strbuf_add(labels, rest ? "\\n" : "");
    }
    strbuf_add_char(labels, '"');
}

static void add_counts(struct strbuf *out, const struct findings *findings)
{
    begin_gauge(out, "benchvet_findings", "Number of findings with each status.");
    for (enum finding_status status = 0; status < FINDING_STATUS_COUNT; status++)
        strbuf_printf(out, "benchvet_findings{status=\"%s\"} %zu\n", finding_status_names[status],
                      findings_count(findings, status));
}

/* A series may occur only once, so a rule with several findings gives its worst. */
static void add_rules(struct strbuf *out, const struct findings *findings)
{
    begin_gauge(out, "benchvet_rule_status", "The status of each rule, as a label. Always 1.");
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        AUTO(strbuf) struct strbuf labels = {0};

        if (findings_find(findings, finding->id) != finding)
            continue;
        add_label(&labels, "rule", finding->id);
        add_label(&labels, "status", finding_status_names[finding->status]);
        strbuf_printf(out, "benchvet_rule_status{%s} 1\n", strbuf_text(&labels));
    }
}

static void add_fingerprints(struct strbuf *out, const struct facts *facts)
{
    begin_gauge(out, "benchvet_fingerprint_info", "The machine's fingerprints. Always 1.");
    strbuf_printf(out, "benchvet_fingerprint_info{hardware=\"%s\",settings=\"%s\"} 1\n",
                  facts_fingerprint(facts, CLASS_HARDWARE).hex,
                  facts_fingerprint(facts, CLASS_SETTINGS).hex);
}

static void add_machine(struct strbuf *out, const struct facts *facts)
{
    AUTO(strbuf) struct strbuf labels = {0};

    for (size_t i = 0; i < ARRAY_LEN(machine_labels); i++) {
        const char *value = facts_text(facts, machine_labels[i].fact);

        add_label(&labels, machine_labels[i].label, value ? value : "unknown");
    }
    begin_gauge(out, "benchvet_machine_info", "The CPU and its main settings. Always 1.");
    strbuf_printf(out, "benchvet_machine_info{%s} 1\n", strbuf_text(&labels));
}

int prometheus_write(const char *path, const struct facts *facts, const struct findings *findings,
                     int64_t time_ns, struct error *err)
{
    AUTO(strbuf) struct strbuf out = {0};

    add_counts(&out, findings);
    add_rules(&out, findings);
    add_fingerprints(&out, facts);
    add_machine(&out, facts);
    begin_gauge(&out, "benchvet_audit_timestamp_seconds", "When the audit was made.");
    strbuf_printf(&out, "benchvet_audit_timestamp_seconds %" PRId64 "\n", time_ns / NS_PER_S);
    return file_replace(path, out.data, out.length, err);
}
