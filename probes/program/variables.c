#include "probes/program/variables.h"

#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/program/allocator.h"
#include "probes/program/secrets.h"
#include "probes/program/shell.h"

/* Patterns are those of text_matches. */
struct variable {
    const char *names;
    const char *allocator;
    const char *words; /* where the value can hold anything: the only words of it to keep */
};

static const struct variable variables[] = {
    {"?(JE_|_RJEM_)MALLOC_CONF", .allocator = "jemalloc"},
    {"MALLOC_@(ARENA_MAX|ARENA_TEST|*_)", .allocator = ALLOCATOR_GLIBC},
    {"GLIBC_TUNABLES", .allocator = ALLOCATOR_GLIBC},
    {"MIMALLOC_*", .allocator = "mimalloc"},
    {"TCMALLOC_*", .allocator = "tcmalloc"},
    {"GO@(GC|MEMLIMIT|MAXPROCS|DEBUG)", .allocator = ALLOCATOR_GO},
    {.names = "GO@(AMD64|ARM64|EXPERIMENT)"},
    {.names = "LD_@(PRELOAD|LIBRARY_PATH|BIND_NOW|BIND_NOT|AUDIT|PROFILE)"},
    {.names = "@(LANG|LC_ALL|LC_COLLATE|LC_CTYPE)"},
    {.names = "*_NUM_THREADS"},
    {.names = "OMP_@(PROC_BIND|PLACES|SCHEDULE|DYNAMIC|WAIT_POLICY|THREAD_LIMIT)"},
    {.names = "@(GOMP_CPU_AFFINITY|GOMP_SPINCOUNT|KMP_AFFINITY|KMP_BLOCKTIME|OPENBLAS_CORETYPE)"},
    {.names = "@(TOKIO_WORKER_THREADS|UV_THREADPOOL_SIZE|CUDA_VISIBLE_DEVICES|OCAMLRUNPARAM)"},
    {.names = "PYTHON@(MALLOC|HASHSEED|OPTIMIZE|DEVMODE|TRACEMALLOC|UNBUFFERED|_GIL|_JIT)"},
    {.names = "PYTHONDONTWRITEBYTECODE"},
    {.names = "RUBY_@(GC_*|YJIT_ENABLE)"},
    {.names = "DOTNET_@(gcServer|gcConcurrent|Tiered*|ReadyToRun)"},
    {.names = "CARGO_PROFILE_*_@(OPT_LEVEL|LTO|CODEGEN_UNITS|DEBUG_ASSERTIONS|OVERFLOW_CHECKS)"},
    {"RUSTFLAGS", .words = "?(-C)@(opt-level|target-cpu|target-feature|lto|codegen-units)*"},
    {"@(JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|JDK_JAVA_OPTIONS|JAVA_OPTS)",
     .words = "-X@(m[nsx][0-9]*|ss[0-9]*|int|comp|X:[-+]+([[:alnum:]])|X:+([[:alnum:]])=[0-9]*)"},
    {"NODE_OPTIONS", .words = "--@(max[-_]*[-_]size=*|jitless|stack-size=*)"},
};

static const struct variable *find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(variables); i++)
        if (text_matches(name, variables[i].names))
            return secret_is_named(name) ? NULL : &variables[i];
    return NULL;
}

static char *keep_words(const char *value, const char *pattern)
{
    AUTO(strlist) struct strlist words = {0};
    struct strbuf kept = {0};

    strlist_split(&words, value, " \t\n");
    for (size_t i = 0; i < words.count; i++)
        if (text_matches(words.items[i], pattern))
            strbuf_item(&kept, " ", "%s", words.items[i]);
    return strbuf_take(&kept);
}

void variables_observe(const struct pairs *environment, struct facts *out)
{
    for (size_t i = 0; i < environment->count; i++) {
        const struct pair *pair = &environment->items[i];
        const struct variable *variable = pair->value ? find(pair->key) : NULL;

        if (!variable)
            continue;
        AUTO_FREE char *value =
            variable->words ? keep_words(pair->value, variable->words) : xstrdup(pair->value);
        if (strstr(value, SHELL_UNKNOWN))
            facts_mark_member(out, FACT_ENV, pair->key, FACT_ABSENT, "the shell computes it");
        else if (value[0])
            facts_set_member(out, FACT_ENV, pair->key, value);
    }
}

const char *variable_allocator(const char *name)
{
    const struct variable *variable = find(name);

    return variable ? variable->allocator : NULL;
}
