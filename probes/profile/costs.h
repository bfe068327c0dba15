/*
 * What each function cost in one execution, children included: samples, or instructions. Functions
 * go by the name under which those of one build are found in another.
 */
#pragma once

#include "core/base/memory.h"

struct cost {
    char *function; /* as function_name gives it; "[FILE]" if unnamed */
    char *file;     /* without its folder; of several with such a function, the costliest */
    bool unnamed;
    double amount;
};

/* `{0}` is empty. */
struct costs {
    struct cost *items; /* after costs_merge: sorted by function, each once */
    size_t count;
    double total;
    bool with_kernel; /* the kernel's work was seen too, as FUNCTION_KERNEL */
};

/*
 * A demangled symbol without what changes from build to build: the suffixes of a compiler's
 * clones, Rust's hash, a symbol version. Parameters go too, as perf never prints them, so overloads
 * are one function. For the caller to free.
 */
char *function_name(const char *symbol);

/* `symbol` is as a profiler printed it; an address counts for `path` as a whole. */
void costs_add(struct costs *costs, const char *symbol, const char *path, double amount);

void costs_merge(struct costs *costs);

/* Adds copies of `more`, and merges. */
void costs_extend(struct costs *costs, const struct costs *more);

/* Of merged costs; NULL if there is none. */
const struct cost *costs_find(const struct costs *costs, const char *function);

void costs_clear(struct costs *costs);
