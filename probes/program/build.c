#include "probes/program/build.h"

#include <elf.h>
#include <string.h>

#include "core/base/text.h"

/* Those that replace malloc. Some runtimes contain later ones, so the first match counts. */
static const struct {
    const char *name, *symbol, *go_setting;
} allocating_sanitizers[] = {
    {"hwaddress", "__hwasan_init", NULL},
    {"address", "__asan_init", "\t-asan=true"},
    {"thread", "__tsan_init", "\t-race=true"},
    {"memory", "__msan_init", "\t-msan=true"},
    {"leak", "__lsan_init", NULL},
};

static const struct {
    const char *prefix, *evidence;
} debug_symbols[] = {
    {"__gcov_init", "it counts its branches for coverage or profile-guided optimisation"},
    {"__llvm_profile_write_file",
     "it counts its branches for coverage or profile-guided optimisation"},
    {"__monstartup", "it was built for gprof, with -pg"},
    {"_Py_NegativeRefcount", "it is a debug build of Python"},
    {"_ZNSt7__debug", "it uses the checked containers of _GLIBCXX_DEBUG"},
};

bool build_is_rust(const struct binary *binary)
{
    return binary_has_mark(binary, "RUST_|BACKTRACE") && binary_has_mark(binary, "std/|src/");
}

const char *build_allocating_sanitizer(const struct binary *binary)
{
    const struct bytes go_settings = binary_section(binary, ".go.buildinfo");

    for (size_t i = 0; i < ARRAY_LEN(allocating_sanitizers); i++) {
        const char *symbol = allocating_sanitizers[i].symbol;
        const char *setting = allocating_sanitizers[i].go_setting;

        if (binary_defines(binary, symbol) || binary_imports(binary, symbol) ||
            (setting && bytes_contain(go_settings, setting)))
            return allocating_sanitizers[i].name;
    }
    return NULL;
}

void build_sanitizers(const struct binary *binary, struct strlist *out)
{
    const char *allocating = build_allocating_sanitizer(binary);
    const struct symbol *handler = binary_symbol(binary, text_starts, "__ubsan_handle_");

    if (allocating)
        strlist_add(out, allocating);
    /* clang's other runtimes define these handlers whether or not they are used. */
    if (handler && (handler->defined ? !allocating : handler->global))
        strlist_add(out, "undefined");
}

/* gcc records its flags as "GNU C17 12.2.0 -g -O2", of which the last -O wins. */
static const char *unoptimised_level(const char *producer)
{
    const char *level = NULL;

    if (!text_starts(producer, "GNU C") && !text_starts(producer, "GNU Fortran"))
        return NULL;
    for (const char *at = producer; (at = strstr(at, " -O")); at++)
        level = at + 1;
    if (!level)
        return strstr(producer, " -g") ? "without -O" : NULL;
    return text_starts(level, "-O0") ? "with -O0" : text_starts(level, "-Og") ? "with -Og" : NULL;
}

static const char *find_unoptimised_level(const struct binary *binary)
{
    const struct bytes strings = binary_section(binary, ".debug_str");
    const char *level = NULL;

    for (size_t at = 0; at < strings.length && !level;) {
        const char *text = strings.data + at;

        at += strnlen(text, strings.length - at) + 1;
        if (at <= strings.length)
            level = unoptimised_level(text);
    }
    return level;
}

/* Moves past `bytes` and `operand_length` more, if the code starts with them. */
static bool skip_code(struct bytes *code, const char *bytes, size_t operand_length)
{
    const size_t length = strlen(bytes) + operand_length;

    if (code->length < length || memcmp(code->data, bytes, strlen(bytes)) != 0)
        return false;
    code->data += length;
    code->length -= length;
    return true;
}

struct prologues {
    size_t count, framed, spilling;
};

static void count_prologue(struct bytes code, struct prologues *seen)
{
    seen->count++;
    skip_code(&code, "\xf3\x0f\x1e\xfa", 0);      /* endbr64 */
    if (!skip_code(&code, "\x55\x48\x89\xe5", 0)) /* push %rbp; mov %rsp,%rbp */
        return;
    seen->framed++;
    if (!skip_code(&code, "\x48\x83\xec", 1)) /* sub $N,%rsp */
        skip_code(&code, "\x48\x81\xec", 4);
    skip_code(&code, "\xc7\x45\xfc", 4); /* clang's main clears its result first */
    skip_code(&code, "\x48", 0);
    seen->spilling += skip_code(&code, "\x89\x7d", 1) || /* mov %rdi,N(%rbp) */
                      skip_code(&code, "\x89\xbd", 4);
}

/*
 * Without optimisation every function builds a frame, and one with arguments stores the first at
 * once. Optimised code that keeps its frame pointers does the former, but hardly ever the latter.
 */
static bool code_is_unoptimised(const struct binary *binary)
{
    const struct bytes text = binary_section(binary, ".text");
    struct prologues seen = {0};

    for (size_t i = 0; binary->machine == EM_X86_64 && i < binary->symbol_count; i++) {
        const struct symbol *symbol = &binary->symbols[i];
        const uint64_t offset = symbol->address - text.address;
        const bool is_startup = symbol->name[0] == '_' && symbol->name[1] != 'Z';

        if (symbol->function && !symbol->dynamic && !is_startup && symbol->size > 0 &&
            offset < text.length)
            count_prologue((struct bytes){text.data + offset, text.length - offset, 0}, &seen);
    }
    return seen.count > 0 && seen.framed * 10 >= seen.count * 9 && seen.spilling * 3 >= seen.count;
}

static bool is_cargo_without_release(const struct target *target)
{
    const struct strlist *words = &target->arguments;

    if (!text_equal(target->launcher, "cargo") || !strlist_contains(words, "run"))
        return false;
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++)
        if (text_equal(words->items[i], "--release") || text_equal(words->items[i], "-r") ||
            text_starts(words->items[i], "--profile"))
            return false;
    return true;
}

static const char *language_evidence(const struct target *target, const struct binary *binary)
{
    const struct bytes go_settings = binary_section(binary, ".go.buildinfo");

    if (bytes_contain(go_settings, "-N -l") || bytes_contain(go_settings, "-l -N"))
        return "it was built with -gcflags '-N -l'";
    if (!build_is_rust(binary))
        return NULL;
    if (binary_has_mark(binary, "unsafe precondition(s)| violated: "))
        return "it has Rust's debug assertions";
    return strstr(target->path, "target/debug/") ? "it lies in cargo's debug folder" : NULL;
}

char *build_debug_evidence(const struct target *target, const struct binary *binary)
{
    if (target->launcher)
        return is_cargo_without_release(target) ? xstrdup("`cargo run` lacks --release") : NULL;

    const char *evidence = language_evidence(target, binary);
    for (size_t i = 0; !evidence && i < ARRAY_LEN(debug_symbols); i++)
        if (binary_symbol(binary, text_starts, debug_symbols[i].prefix))
            evidence = debug_symbols[i].evidence;
    if (evidence)
        return xstrdup(evidence);

    const char *level = find_unoptimised_level(binary);
    if (level)
        return xasprintf("its debug information shows code compiled %s", level);
    return code_is_unoptimised(binary) ? xstrdup("its machine code is that of -O0") : NULL;
}
