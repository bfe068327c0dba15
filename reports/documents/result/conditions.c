/* The "measured on" block, and the ending of a report around it. */
#include "reports/documents/result/origin.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "reports/documents/result/page.h"

static void add_fact(struct document *document, const char *key, const struct facts *facts,
                     enum fact_id id)
{
    const struct fact *fact = facts_get(facts, id);

    if (fact && fact->value)
        document_field(document, key, TONE_PLAIN, "%s", *fact->value ? fact->value : "none");
    else if (fact && fact->reason)
        document_field(document, key, TONE_DIM, "unknown (%s)", fact->reason);
    else
        document_field(document, key, TONE_DIM, "not recorded");
}

/* Continues a field with a fact, if that is known and not empty. */
static void append_fact(struct document *document, const char *before, const struct facts *facts,
                        enum fact_id id, const char *after)
{
    const char *value = facts_text(facts, id);

    if (value && *value)
        document_append(document, TONE_PLAIN, "%s%s%s", before, value, after);
}

static void add_mitigations(struct document *document, const struct facts *facts)
{
    AUTO(strlist) struct strlist on = {0}, off = {0}, unknown = {0};
    const struct {
        const char *words;
        const struct strlist *names;
    } parts[] = {{"on for", &on}, {"vulnerable to", &off}, {"unknown for", &unknown}};
    size_t known = 0, said = 0;

    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];
        const char *name = text_after(fact->key, fact_catalogue[FACT_MITIGATION].key);

        known += name && fact->value;
        if (!name || !*name || (fact->value && text_starts(fact->value, "Not affected")))
            continue;
        if (fact->value && strstr(fact->value, "Mitigation"))
            strlist_add(&on, name);
        else
            strlist_add(fact->value && strcasestr(fact->value, "vulnerable") ? &off : &unknown,
                        name);
    }
    document_field(document, "mitigations", TONE_DIM, "%s", known ? "" : "not recorded");
    for (size_t i = 0; known && i < ARRAY_LEN(parts); i++) {
        AUTO_FREE char *names = strlist_join(parts[i].names, ", ");

        if (parts[i].names->count)
            document_append(document, TONE_PLAIN, "%s%s %s", said++ ? "; " : "", parts[i].words,
                            names);
    }
    if (known && !said)
        document_append(document, TONE_PLAIN, "none needed");
}

static char *allocators_of(const struct run *run)
{
    AUTO(strlist) struct strlist names = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *name = facts_text(run->benchmarks[i]->workload, FACT_PROGRAM_ALLOCATOR);

        strlist_add_once(&names, name ? name : "unknown");
    }
    return names.count ? strlist_join(&names, ", ") : xstrdup("unknown");
}

/* "10 to 12 runs each, interleaved"; NULL if nothing was measured. */
static char *runs_of(const struct run *run)
{
    const struct metric *fewest = NULL, *most = NULL;
    struct strbuf text = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(run->benchmarks[i]);

        if (!primary || !primary->summary.n)
            continue;
        if (!fewest || primary->summary.n < fewest->summary.n)
            fewest = primary;
        if (!most || primary->summary.n > most->summary.n)
            most = primary;
    }
    if (!fewest || !most)
        return NULL;
    if (fewest->summary.n < most->summary.n)
        strbuf_printf(&text, "%zu to ", fewest->summary.n);
    strbuf_printf(&text, "%s%s", wording_samples(run, most).text,
                  run->benchmark_count > 1 ? " each" : "");
    if (run->benchmark_count > 1 && run->order != ORDER_NONE)
        strbuf_printf(&text, ", %s%s", run->order == ORDER_BLOCKS ? "in " : "",
                      run_order_names[run->order]);
    return strbuf_take(&text);
}

static void add_machine(struct document *document, const struct facts *facts)
{
    add_fact(document, "CPU", facts, FACT_CPU_MODEL);
    append_fact(document, ", ", facts, FACT_CPU_ONLINE_COUNT, " online");
    append_fact(document, ", SMT ", facts, FACT_CPU_SMT, "");
    add_fact(document, "kernel", facts, FACT_KERNEL_RELEASE);
    append_fact(document, ", ", facts, FACT_CPU_ARCH, "");
    add_fact(document, "governor", facts, FACT_CPU_FREQ_GOVERNORS);
    append_fact(document, " (", facts, FACT_CPU_FREQ_DRIVER, ")");
    add_fact(document, "turbo", facts, FACT_CPU_TURBO);
    add_fact(document, "isolation", facts, FACT_CPU_ISOLATED);
    append_fact(document, "; tickless ", facts, FACT_CPU_NOHZ_FULL, "");
    append_fact(document, "; ran on CPUs ", facts, FACT_PROCESS_AFFINITY, "");
    add_mitigations(document, facts);
}

void origin_conditions(struct document *document, const struct run *run)
{
    AUTO_FREE char *allocators = allocators_of(run), *runs = runs_of(run);

    if (run->facts->count)
        add_machine(document, run->facts);
    else
        document_field(document, "machine", TONE_DIM, "not recorded");
    document_field(document, "allocator", TONE_PLAIN, "%s", allocators);
    hygiene_warmup(document, run);
    if (runs)
        document_field(document, "runs", TONE_PLAIN, "%s", runs);
    if (*run->hardware.hex && *run->settings.hex)
        document_field(document, "fingerprint", TONE_PLAIN, "hardware %.*s, settings %.*s",
                       DIGEST_SHORT, run->hardware.hex, DIGEST_SHORT, run->settings.hex);
}

void origin_caption(struct document *document, const struct run *run)
{
    static const struct {
        enum fact_id id;
        const char *before, *after;
    } parts[] = {
        {FACT_CPU_MODEL, "", ""},
        {FACT_CPU_ONLINE_COUNT, "", " CPUs"},
        {FACT_SYSTEM_HYPERVISOR, "virtual machine (", ")"},
        {FACT_KERNEL_RELEASE, "Linux ", ""},
        {FACT_CPU_FREQ_GOVERNORS, "governor ", ""},
        {FACT_CPU_TURBO, "turbo ", ""},
        {FACT_CPU_SMT, "SMT ", ""},
        {FACT_CPU_ISOLATED, "isolated CPUs ", ""},
    };
    AUTO(strbuf) struct strbuf machine = {0};
    AUTO_FREE char *summary = origin_summary(run);
    AUTO_FREE char *allocators = allocators_of(run), *runs = runs_of(run);

    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        const char *value = facts_text(run->facts, parts[i].id);

        if (value && *value && !text_equal(value, "none"))
            strbuf_item(&machine, " · ", "%s%s%s", parts[i].before, value, parts[i].after);
    }
    document_line(document, TONE_DIM, "%s",
                  machine.length ? machine.data : "the machine was not recorded");
    document_line(document, TONE_DIM, "benchvet run %s%s%s · allocator %s", summary,
                  runs ? " · " : "", runs ? runs : "", allocators);
    hygiene_caveat(document, run, false);
}

static void add_findings(struct document *document, const struct run *run, const char *whose,
                         bool open)
{
    if (!run->findings.count)
        return;
    document_add(document, open ? BLOCK_HEADING : BLOCK_FOLD, TONE_PLAIN, "findings%s%s",
                 whose ? " of " : "", whose ? whose : "");
    hygiene_findings(document, run, open ? DETAIL_WHY_AND_FIX : DETAIL_FIX, false);
    if (!open)
        document_fold_end(document);
}

void origin_ending(struct document *document, const struct run *run, const char *whose,
                   const struct run *base, bool open)
{
    add_findings(document, run, whose, open);
    if (base)
        add_findings(document, base, "the base", false);
    document_heading(document, "%s%smeasured on", whose ? whose : "", whose ? " was " : "");
    origin_conditions(document, run);
    document_heading(document, "how to reproduce");
    if (base) {
        document_subheading(document, "base");
        origin_reproduce(document, base);
        document_subheading(document, "candidate");
    }
    origin_reproduce(document, run);
}
