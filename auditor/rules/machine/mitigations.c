/* Who pays for the mitigations of a machine. */
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"

enum payer {
    PAYER_PROGRAM,      /* every program, in its own code */
    PAYER_INSTRUCTIONS, /* only the few that a microcode fix concerns */
    PAYER_KERNEL,       /* system calls, faults and interrupts */
    PAYER_SWITCH,       /* context switches */
    PAYER_UNKNOWN,      /* a mitigation that is newer than this table */
    /* These do not slow the benchmark, and are not named. */
    PAYER_OPT_IN, /* only programs that ask for it */
    PAYER_GUEST,  /* only virtual machines that run here */
    PAYER_COUNT,
};

static const char *const payer_names[] = {
    [PAYER_PROGRAM] = "all code",
    [PAYER_INSTRUCTIONS] = "some instructions",
    [PAYER_KERNEL] = "system calls",
    [PAYER_SWITCH] = "context switches",
    [PAYER_UNKNOWN] = "code unknown to benchvet",
};

/* `{0}` is empty. */
struct mitigation_bill {
    struct strlist items[PAYER_COUNT]; /* short names of mechanisms: "retpolines", "PTI" */
    size_t known;                      /* vulnerabilities that the kernel reports on */
    size_t open;                       /* of those, how many it calls vulnerable */
    size_t undecided;                  /* and of how many it cannot tell */
};

struct mechanism {
    const char *words; /* in a clause of the kernel's line, in any case */
    const char *name;  /* NULL: it costs nothing that a benchmark could see */
    enum payer payer;
};

/* The first row that matches a clause counts. */
static const struct mechanism mechanisms[] = {
    {"Bypass disabled via prctl", "SSBD", PAYER_OPT_IN},
    {"Bypass disabled", "SSBD", PAYER_PROGRAM},
    {"AVX disabled", "no AVX", PAYER_PROGRAM},
    {"disabled", NULL, 0},
    {"Not affected", NULL, 0},
    {"vulnerable", NULL, 0},
    {"unknown", NULL, 0},
    {"not BHB", NULL, 0},
    {"no microcode", NULL, 0},
    {"no safe RET", NULL, 0},
    {"barriers only", NULL, 0}, /* compiled in, so there even with mitigations=off */
    {"no swapgs", NULL, 0},
    {"unsupported", NULL, 0},
    {"SMT", NULL, 0},
    {"PTE Inversion", NULL, 0},
    {"IBRS_FW", NULL, 0},
    {"CSV2", NULL, 0},
    {"KVM", "VM exit flushes", PAYER_GUEST},
    {"VMX", "VM exit flushes", PAYER_GUEST},
    {"VMEXIT", "VM exit flushes", PAYER_GUEST},
    {"exit to userspace", "VM exit flushes", PAYER_GUEST},
    {"PBRSB", "VM exit flushes", PAYER_GUEST},
    {"Clear CPU buffers: VM", "VM entry flushes", PAYER_GUEST},
    {"Reduced Speculation", "reduced speculation", PAYER_GUEST},
    {"Split huge pages", "split huge pages", PAYER_GUEST},
    {"STIBP: conditional", "STIBP", PAYER_OPT_IN},
    {"STIBP", "STIBP", PAYER_PROGRAM},
    {"Enhanced", "eIBRS", PAYER_KERNEL},
    {"BHI", "BHI clearing", PAYER_KERNEL},
    {"BHB", "BHB clearing", PAYER_KERNEL},
    {"retpoline", "retpolines", PAYER_KERNEL},
    {"IBRS", "IBRS", PAYER_KERNEL},
    {"IBPB", "IBPB", PAYER_SWITCH},
    {"RSB", "RSB filling", PAYER_SWITCH},
    {"count cache flush", "count cache flush", PAYER_SWITCH},
    {"link stack flush", "link stack flush", PAYER_SWITCH},
    {"hardening", "predictor hardening", PAYER_SWITCH},
    {"thunk", "return thunks", PAYER_KERNEL},
    {"Safe RET", "return thunks", PAYER_KERNEL},
    {"Stuffing", "call depth tracking", PAYER_KERNEL},
    {"PTI", "PTI", PAYER_KERNEL},
    {"RFI Flush", "L1 flush", PAYER_KERNEL},
    {"Clear CPU buffers", "buffer clearing", PAYER_KERNEL},
    {"Clear Register File", "buffer clearing", PAYER_KERNEL},
    {"sanitization", "barriers", PAYER_KERNEL},
    {"barrier", "barriers", PAYER_KERNEL},
    {"fence", "barriers", PAYER_KERNEL},
    {"etokens", "etokens", PAYER_KERNEL},
    {"trampolines", "expolines", PAYER_KERNEL},
};

static bool charge_clause(struct mitigation_bill *bill, const char *clause)
{
    for (const struct mechanism *row = mechanisms; row < mechanisms + ARRAY_LEN(mechanisms);
         row++) {
        if (!strcasestr(clause, row->words))
            continue;
        if (row->name)
            strlist_add_once(&bill->items[row->payer], row->name);
        return true;
    }
    return false;
}

/*
 * "Vulnerable" and "Not affected" also occur within mitigated lines: only the start decides. A flaw
 * can be open and still be paid for: "Vulnerable: Safe RET, no microcode".
 */
static void charge_line(struct mitigation_bill *bill, const char *vulnerability, const char *line)
{
    const char *state = text_starts(line, "KVM: ") ? text_after(line, "KVM: ") : line;
    const char *measures = text_after(state, "Mitigation:");
    const bool open = TEXT_ANY(text_starts, state, "Vulnerable", "Processor vulnerable",
                               "Mitigation: Vulnerable");
    AUTO(strlist) struct strlist clauses = {0};

    bill->known++;
    if (open)
        bill->open++;
    else if (!measures && !text_starts(state, "Not affected"))
        bill->undecided++;
    if (!measures)
        measures = text_after(state, "Vulnerable:");
    strlist_split(&clauses, measures ? measures : "", ";,");
    for (size_t i = 0; i < clauses.count; i++) {
        if (charge_clause(bill, clauses.items[i]) || i > 0 || open)
            continue;
        /* Microcode slows the instructions concerned, such as gathers or RDRAND. */
        if (strcasestr(clauses.items[i], "microcode"))
            strlist_add_once(&bill->items[PAYER_INSTRUCTIONS], "microcode");
        else
            strlist_add_once(&bill->items[PAYER_UNKNOWN], vulnerability);
    }
}

static void mitigation_bill_make(const struct facts *facts, struct mitigation_bill *out)
{
    const char *store_bypass = facts_text(facts, FACT_PROCESS_STORE_BYPASS);
    const char *indirect_branch = facts_text(facts, FACT_PROCESS_INDIRECT_BRANCH);

    for (size_t i = 0; i < facts->count; i++) {
        const char *name = text_after(facts->items[i].key, fact_catalogue[FACT_MITIGATION].key);

        if (name && facts->items[i].value)
            charge_line(out, name, facts->items[i].value);
        else if (name && facts->items[i].state == FACT_DENIED)
            out->undecided++;
    }
    /* The benchmark inherits what this process opted in to. Here "disabled" means mitigated. */
    if (store_bypass && text_ends(store_bypass, "mitigated"))
        strlist_add_once(&out->items[PAYER_PROGRAM], "SSBD");
    if (indirect_branch && text_starts(indirect_branch, "conditional") &&
        text_ends(indirect_branch, "disabled") &&
        strlist_contains(&out->items[PAYER_OPT_IN], "STIBP"))
        strlist_add_once(&out->items[PAYER_PROGRAM], "STIBP");
}

static void mitigation_bill_clear(struct mitigation_bill *bill)
{
    for (size_t payer = 0; payer < PAYER_COUNT; payer++)
        strlist_clear(&bill->items[payer]);
}

static void describe_bill(const struct mitigation_bill *bill, struct strbuf *out)
{
    for (size_t payer = 0; payer < ARRAY_LEN(payer_names); payer++) {
        AUTO_FREE char *names = strlist_join(&bill->items[payer], ", ");

        if (*names)
            strbuf_printf(out, "%s %s (%s)", out->length ? "," : "security mitigations slow",
                          payer_names[payer], names);
    }
}

enum finding_status judge_mitigations(const struct facts *facts, struct ruling *out)
{
    const char *booted = facts_text(facts, FACT_BOOT_MITIGATIONS);
    AUTO(mitigation_bill) struct mitigation_bill bill = {0};

    mitigation_bill_make(facts, &bill);
    if (!bill.known) {
        const struct fact *missing = facts_find(facts, "mitigation.spectre_v2");

        return judge_say(out, FINDING_UNKNOWN, "%s", missing ? missing->reason : "not observed");
    }
    describe_bill(&bill, &out->summary);
    const bool costly = out->summary.length;
    if (!costly && !bill.open && !bill.undecided)
        return judge_say(out, FINDING_PASS, "this CPU needs no mitigation that slows a benchmark");
    if (!costly)
        strbuf_add(&out->summary, "no security mitigation is known to slow the benchmark");
    if (bill.open)
        strbuf_printf(&out->summary, "; %zu CPU flaw%s unmitigated", bill.open,
                      bill.open == 1 ? " is" : "s are");
    if (bill.undecided)
        strbuf_printf(&out->summary, "; the state of %zu CPU flaw%s is unknown", bill.undecided,
                      text_plural(bill.undecided));

    if (has_word(booted, "mitigations=off")) {
        strbuf_add(&out->summary, " (mitigations=off)");
        judge_fix(out, "to match a secured machine, boot without `mitigations=off`");
    } else if (costly) {
        judge_fix(out, "keep them: `mitigations=off` can let any program read all memory");
    }
    return FINDING_INFO;
}

struct label mitigation_words(const struct facts *facts)
{
    AUTO(mitigation_bill) struct mitigation_bill bill = {0};
    size_t charged = 0;

    mitigation_bill_make(facts, &bill);
    for (int payer = 0; payer < PAYER_COUNT; payer++)
        charged += bill.items[payer].count;
    if (bill.open)
        return label_printf("%s, %zu open", charged ? "on" : "off", bill.open);
    return label_printf("%s", charged ? "on" : bill.known ? "none" : "");
}
