#include "auditor/rules/rule.h"

#include "core/base/text.h"
#include "probes/program/variables.h"

static void add_tuning(const struct facts *facts, const char *allocator, struct strbuf *summary)
{
    const char *conf = facts_text(facts, FACT_PROGRAM_MALLOC_CONF);
    AUTO(strbuf) struct strbuf tuning = {0};

    if (conf)
        strbuf_printf(&tuning, "/etc/malloc.conf (%s)", conf);
    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];
        const char *name = text_after(fact->key, fact_catalogue[FACT_ENV].key);

        if (!name || !fact->value || !text_equal(variable_allocator(name), allocator))
            continue;
        strbuf_item(&tuning, " ", "%s=%s", name, fact->value);
    }
    if (tuning.length > 0)
        strbuf_printf(summary, ", tuned by %s", tuning.data);
}

static enum finding_status judge_allocator(const struct facts *facts, struct ruling *out)
{
    const struct fact *allocator = facts_get(facts, FACT_PROGRAM_ALLOCATOR);
    const char *evidence = facts_text(facts, FACT_PROGRAM_ALLOCATOR_EVIDENCE);

    if (!allocator)
        return judge_skip(out);
    if (!allocator->value)
        return judge_say(out, FINDING_UNKNOWN, "the allocator is unknown: %s", allocator->reason);
    strbuf_printf(&out->summary, "the allocator is %s", allocator->value);
    add_tuning(facts, allocator->value, &out->summary);
    if (evidence)
        strbuf_printf(&out->summary, " (%s)", evidence);
    return FINDING_INFO;
}

/* Warns with `lead` and the fact's value, and is silent without one. */
static enum finding_status warn_of(const struct facts *facts, enum fact_id id, const char *lead,
                                   struct ruling *out)
{
    const char *value = facts_text(facts, id);

    return value && *value ? judge_say(out, FINDING_WARN, "%s%s", lead, value) : judge_skip(out);
}

static enum finding_status judge_sanitizer(const struct facts *facts, struct ruling *out)
{
    return warn_of(facts, FACT_PROGRAM_SANITIZERS, "the program was built with -fsanitize=", out);
}

static enum finding_status judge_debug_build(const struct facts *facts, struct ruling *out)
{
    return warn_of(facts, FACT_PROGRAM_DEBUG_EVIDENCE, "the program is a debug build: ", out);
}

static enum finding_status judge_preload(const struct facts *facts, struct ruling *out)
{
    return warn_of(facts, FACT_PROGRAM_PRELOAD_PROBLEM, "", out);
}

const struct rule rules_program[] = {
    {
        .id = "program.allocator",
        .title = "memory allocator",
        .why = "A program that allocates much can change its speed and memory use severalfold with "
               "the allocator and its tuning, so a result holds only for the one it was measured "
               "with. Any allocator is a valid choice.",
        .reads = "the program's symbols and constants, the libraries that the dynamic loader lists "
                 "for it, LD_PRELOAD and the allocator's own variables",
        .fix = "benchvet run --allocator glibc,jemalloc,mimalloc COMMAND",
        .judge = judge_allocator,
    },
    {
        .id = "program.sanitizer",
        .title = "sanitizer build",
        .why = "A sanitizer checks memory accesses or arithmetic as the program runs, and most "
               "replace its allocator. That slows some code far more than other code, so even the "
               "ranking of two variants can change.",
        .reads = "the program's symbols, and the build settings of a Go program",
        .fix = "build it without -fsanitize (Go: without -race)",
        .judge = judge_sanitizer,
    },
    {
        .id = "program.debug_build",
        .title = "debug build",
        .why = "Unoptimised or instrumented code spends its time in other places than the code "
               "that you ship. Only a build that gives itself away is flagged: no finding is no "
               "proof of optimisation.",
        .reads = "compiler flags in the debug information, function prologues on x86-64, Rust's "
                 "debug assertions, Go's build settings, and symbols of coverage and profiling",
        .fix = "build it as you ship it: -O2, `cargo build --release`, -DCMAKE_BUILD_TYPE=Release",
        .judge = judge_debug_build,
    },
    {
        .id = "program.preload",
        .title = "preload without effect",
        .why = "The loader skips a preload that it cannot find, and a static program or one with "
               "its own allocator ignores it. The program still runs, so the result would be "
               "credited to a library that played no part.",
        .reads = "LD_PRELOAD, and the libraries that the dynamic loader lists for the program",
        .fix = "correct LD_PRELOAD, or unset it",
        .judge = judge_preload,
    },
    {0},
};
