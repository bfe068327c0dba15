#include "probes/program/runtime.h"

bool runtime_is_go(const struct binary *binary)
{
    return binary_section(binary, ".go.buildinfo").data ||
           binary_section(binary, ".note.go.buildid").data ||
           binary_section(binary, ".gopclntab").data;
}

bool runtime_is_rust(const struct binary *binary)
{
    return binary_has_mark(binary, "RUST_|BACKTRACE") && binary_has_mark(binary, "std/|src/");
}

/* Whether the symbol of the default allocator would be there, had it been used. */
static bool would_show_the_default(const struct binary *binary)
{
    const struct symbol *start = binary_symbol_ending(binary, "3std2rt19lang_start_internal");
    const struct symbol *entry = binary_symbol_ending(binary, "__rust_alloc");

    if (!start)
        start = binary_symbol_starting(binary, "_ZN3std2rt19lang_start_internal17h");
    /* Full LTO inlines it, and makes the rest of the standard library local. */
    if (!start || !start->global || !entry)
        return false;
    /* Thin LTO, which leaves such names, inlines it into a global __rust_alloc. */
    return !entry->global || !binary_symbol_holding(binary, ".llvm.");
}

enum tristate runtime_rust_has_own_allocator(const struct binary *binary)
{
    static const char *const default_needs[] = {"calloc", "posix_memalign", "realloc"};

    /* The global allocator is __rg_alloc up to Rust 1.70, and the default one __rdl_alloc. */
    if (binary_defines(binary, "__rg_alloc"))
        return TRISTATE_YES;
    if (binary_symbol_ending(binary, "__rdl_alloc"))
        return TRISTATE_NO;
    if (would_show_the_default(binary))
        return TRISTATE_YES;
    for (size_t i = 0; binary->interpreter && i < ARRAY_LEN(default_needs); i++)
        if (!binary_imports(binary, default_needs[i]))
            return TRISTATE_YES;
    return TRISTATE_UNKNOWN;
}
