#include "probes/program/allocator.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/run.h"
#include "probes/program/build.h"
#include "probes/program/loader.h"

const struct known_allocator known_allocators[] = {
    {.name = "jemalloc",
     .package = "libjemalloc2",
     .sonames = {"libjemalloc.so.2", "libjemalloc.so.1", "libjemalloc.so"},
     .entries = {"mallocx", "je_malloc", "je_mallocx", "_rjem_malloc", "_rjem_mallocx"},
     .marks = {"<jemalloc>|: %s: %.*s:%.*s", "<jemalloc>|: Error in munmap"}},
    {.name = "mimalloc",
     .package = "libmimalloc-dev",
     .sonames = {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1", "libmimalloc.so"},
     .entries = {"mi_malloc", "mi_malloc_aligned", "mi_new"},
     .marks = {"mimalloc|: warning: ", "mimalloc|: error: "}},
    {.name = "tcmalloc",
     .package = "libtcmalloc-minimal4",
     .sonames = {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4", "libtcmalloc.so"},
     .entries = {"tc_malloc", "tc_new", "TCMallocInternalMalloc"},
     .marks = {"Bytes in central| cache freelist", "TCMALLOC_|SKIP_SBRK"}},
    {0},
};

static bool is_go(const struct binary *binary)
{
    return binary_section(binary, ".go.buildinfo").data ||
           binary_section(binary, ".note.go.buildid").data ||
           binary_section(binary, ".gopclntab").data;
}

/* Whether the symbol of the default allocator would be there, had it been used. */
static bool would_show_the_default(const struct binary *binary)
{
    const struct symbol *start = binary_symbol(binary, text_ends, "3std2rt19lang_start_internal");
    const struct symbol *entry = binary_symbol(binary, text_ends, "__rust_alloc");

    if (!start)
        start = binary_symbol(binary, text_starts, "_ZN3std2rt19lang_start_internal17h");
    /* Full LTO inlines it, and makes the rest of the standard library local. */
    if (!start || !start->global || !entry)
        return false;
    /* Thin LTO, which leaves such names, inlines it into a global __rust_alloc. */
    return !entry->global || !binary_symbol(binary, text_has, ".llvm.");
}

/* Whether a Rust program sets its #[global_allocator]. Unknown if it looks like the default. */
static enum tristate rust_has_own_allocator(const struct binary *binary)
{
    static const char *const default_needs[] = {"calloc", "posix_memalign", "realloc"};

    /* The global allocator is __rg_alloc up to Rust 1.70, and the default one __rdl_alloc. */
    if (binary_defines(binary, "__rg_alloc"))
        return TRISTATE_YES;
    if (binary_symbol(binary, text_ends, "__rdl_alloc"))
        return TRISTATE_NO;
    if (would_show_the_default(binary))
        return TRISTATE_YES;
    for (size_t i = 0; binary->interpreter && i < ARRAY_LEN(default_needs); i++)
        if (!binary_imports(binary, default_needs[i]))
            return TRISTATE_YES;
    return TRISTATE_UNKNOWN;
}

/* The first allocator for which one of its `entries` passes the test; or NULL. */
static const char *find_by_entry(const struct binary *binary,
                                 bool (*test)(const struct binary *, const char *),
                                 const char **out_entry)
{
    for (const struct known_allocator *known = known_allocators; known->name; known++)
        for (const char *const *entry = known->entries; *entry; entry++)
            if (test(binary, *entry)) {
                *out_entry = *entry;
                return known->name;
            }
    return NULL;
}

static const char *find_by_mark(const struct binary *binary)
{
    for (const struct known_allocator *known = known_allocators; known->name; known++)
        for (const char *const *mark = known->marks; *mark; mark++)
            if (binary_has_mark(binary, *mark))
                return known->name;
    return NULL;
}

/* The rest is the evidence. Returns true, so that a step of the search can end with it. */
PRINTF_LIKE(3, 4)
static bool conclude(struct allocator *out, const char *name, const char *format, ...)
{
    struct strbuf evidence = {0};

    STRBUF_ADD_ARGUMENTS(&evidence, format);
    out->name = name;
    free(out->evidence);
    out->evidence = strbuf_take(&evidence);
    return true;
}

static bool find_embedded(const struct binary *binary, struct allocator *out)
{
    const char *entry = NULL;
    const char *name;

    /* Python carries mimalloc, but as a rule allocates through its own pools and malloc. */
    if (binary_defines(binary, "Py_Initialize") && !binary_defines(binary, "malloc"))
        return false;
    if ((name = find_by_entry(binary, binary_defines, &entry)))
        return conclude(out, name, "built in: the binary defines %s", entry);
    if ((name = find_by_mark(binary)))
        return conclude(out, name, "built in: the binary holds its messages");
    if ((name = find_by_entry(binary, binary_imports, &entry)))
        return conclude(out, name, "linked: the binary calls %s", entry);
    return false;
}

/* Finds an allocator that the program uses whatever libraries are loaded. */
static bool find_own(const struct binary *binary, struct allocator *out)
{
    const char *sanitizer = build_allocating_sanitizer(binary);

    if (is_go(binary))
        return conclude(out, ALLOCATOR_GO, "a Go program allocates through its runtime");
    if (sanitizer)
        return conclude(out, ALLOCATOR_CUSTOM, "the %s sanitizer replaces malloc", sanitizer);
    if (find_embedded(binary, out))
        return true;
    if (build_is_rust(binary) && rust_has_own_allocator(binary) == TRISTATE_YES)
        return conclude(out, ALLOCATOR_CUSTOM, "a Rust program that sets its #[global_allocator]");
    if (binary->interpreter && binary_defines(binary, "malloc"))
        return conclude(out, ALLOCATOR_CUSTOM, "the binary defines malloc itself");
    return false;
}

static void find_static(const struct binary *binary, struct allocator *out)
{
    const char *name = NULL;

    if (binary_has_mark(binary, "free(): invalid| next size"))
        name = ALLOCATOR_GLIBC;
    else if (binary_defines(binary, "__malloc_context") || binary_defines(binary, "__bin_chunk") ||
             binary_defines(binary, "__simple_malloc"))
        name = ALLOCATOR_MUSL;
    else if (binary_defines(binary, "malloc") || binary_has_mark(binary, "GLIBC_|TUNABLES"))
        name = ALLOCATOR_CUSTOM; /* static glibc always has a malloc, and this is not its own */
    conclude(out, name, "%s",
             name               ? "statically linked"
             : binary->stripped ? "static and stripped, with no mark of a known allocator"
                                : "static, and without malloc");
}

/* The allocator in a library that exports malloc; NULL for any other library. */
static const char *library_allocator(const char *path)
{
    SCOPED(binary) library = NULL;
    const char *entry;

    if (binary_open(path, &library, NULL) < 0 || !binary_exports(library, "malloc"))
        return NULL;
    if (binary_exports(library, "gnu_get_libc_version"))
        return ALLOCATOR_GLIBC;
    if (binary_exports(library, "__dls3"))
        return ALLOCATOR_MUSL;
    const char *name = find_by_entry(library, binary_defines, &entry);
    if (!name)
        name = find_by_mark(library);
    return name ? name : ALLOCATOR_CUSTOM;
}

/* Why no preloaded allocator would serve it, given what find_own found. */
static char *find_obstacle(const struct target *target, const struct binary *binary,
                           const struct allocator *own)
{
    if (text_equal(own->name, ALLOCATOR_GO))
        return xasprintf("%s is a %sGo program, which allocates through its runtime", target->path,
                         binary->interpreter ? "" : "static ");
    if (!binary->interpreter)
        return xasprintf("%s is statically linked", target->path);
    if (own->name)
        return xasprintf("%s has its own allocator (%s; %s)", target->path, own->name,
                         own->evidence);
    if (binary->changes_user)
        return xasprintf("%s is setuid or setgid", target->path);
    return NULL;
}

static void ignore_preload(struct allocator *out, const char *entry)
{
    out->preload_ignored = xasprintf("preloading %s has no effect: %s", entry, out->obstacle);
}

/* Some builds must preload the run-time part of a sanitizer. */
static bool is_sanitizer_runtime(const char *path)
{
    const char *name = path_name(path);

    return strstr(name, "san.so") || text_starts(name, "libclang_rt.");
}

static void identify_dynamic(const struct target *target, const struct binary *binary,
                             struct allocator *out)
{
    AUTO(libraries) struct libraries libraries = libraries_list(target, binary);
    const char *name = NULL;
    const struct library *provider = NULL;

    /* The first library in the loader's order that has a malloc. */
    for (size_t i = 0; i < libraries.count && !provider; i++)
        if ((name = library_allocator(libraries.items[i].path)))
            provider = &libraries.items[i];

    const bool in_vain = provider && provider->preloaded && out->obstacle;
    out->preload_failure = TAKE(libraries.preload_failure);
    if (in_vain && !is_sanitizer_runtime(provider->path))
        ignore_preload(out, provider->path);
    if (out->name)
        return;
    if (libraries.failure || !provider || in_vain) {
        conclude(out, NULL, "%s",
                 libraries.failure ? libraries.failure
                 : in_vain         ? out->obstacle
                                   : "none of its libraries has a malloc");
        return;
    }
    conclude(out, name, "%s: malloc comes from %s", provider->preloaded ? "preloaded" : "linked",
             provider->path);
    if (provider->preloaded)
        out->preloaded = xstrdup(provider->path);
}

/*
 * What a launcher allocates with says nothing about the program that is measured. A preload is
 * inherited, though: try it on the system's shell, as an ordinary program.
 */
static void identify_behind_launcher(const struct target *target, struct allocator *out)
{
    char shell[] = "/bin/sh";
    const struct target stand_in = {.path = shell, .context = target->context};
    const char *launcher = target->launcher;
    SCOPED(binary) binary = NULL;

    if (target->drops_preload)
        out->obstacle = xasprintf("%s does not pass a preload on", launcher);
    else if (binary_open(shell, &binary, NULL) == 0 && binary->interpreter)
        identify_dynamic(&stand_in, binary, out);
    if (out->preloaded)
        conclude(out, out->name, "preloaded: %s, unless the program that %s starts has its own",
                 out->preloaded, launcher);
    else
        conclude(out, NULL, "%s starts the real program, so name that binary instead", launcher);
}

struct allocator allocator_identify(const struct target *target, const struct binary *binary)
{
    const char *preload = pairs_get(&target->context.environment, "LD_PRELOAD");
    struct allocator out = {0};

    /* The go command starts programs like itself. */
    if (target->launcher && !text_equal(target->launcher, "go")) {
        identify_behind_launcher(target, &out);
        return out;
    }
    const bool has_own = find_own(binary, &out);
    out.obstacle = find_obstacle(target, binary, &out);
    if (binary->interpreter)
        identify_dynamic(target, binary, &out);
    else if (!has_own)
        find_static(binary, &out);
    if (!binary->interpreter && preload && preload[0])
        ignore_preload(&out, preload);
    if (!has_own && out.name && build_is_rust(binary) &&
        rust_has_own_allocator(binary) == TRISTATE_UNKNOWN)
        conclude(&out, out.name, "%s, though stripping or LTO could hide a #[global_allocator]",
                 out.evidence);
    return out;
}

int allocator_of_target(const struct target *target, struct allocator *out, struct error *err)
{
    SCOPED(binary) binary = NULL;
    int rc = target_open(target, &binary, err);

    if (rc == 0)
        *out = allocator_identify(target, binary);
    return rc;
}

void allocator_clear(struct allocator *allocator)
{
    free(allocator->evidence);
    free(allocator->preloaded);
    free(allocator->obstacle);
    free(allocator->preload_failure);
    free(allocator->preload_ignored);
    *allocator = (struct allocator){0};
}
