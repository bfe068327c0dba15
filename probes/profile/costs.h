/*
 * What each stack of calls cost in one execution, children included: samples, or instructions.
 * Functions go by the name under which those of one build are found in another.
 */
#pragma once

#include "core/base/strset.h"
#include "core/model/profile.h"

/* A place in a program, as a profiler printed it. */
struct frame {
    const char *symbol; /* an address counts for `path` as a whole */
    const char *path;   /* of the program or library */
    const char *source; /* "" if unknown */
    unsigned line;
    bool inlined; /* into its caller */
};

/* A frame with its callers. */
struct cost {
    const struct cost *caller; /* NULL for the outermost that is known */
    struct frame frame;
    const char *function; /* as function_name gives it; "[FILE]" if unnamed */
    bool unnamed;
    double amount; /* without its callees */

    /* From costs_locate on. */
    bool own;              /* the project's, and not a library's or the language's */
    const char *source;    /* if own: from the project's top, or else without its folder; or NULL */
    const char *statement; /* that line's text, by which another revision's is found; or NULL */
};

/* `{0}` is empty. */
struct costs {
    struct cost **items; /* in no order */
    size_t count;
    void *index;
    struct strset texts; /* all of theirs */
    double total;
    bool with_kernel; /* the kernel's work was seen too, as FUNCTION_KERNEL */
};

#define FRAME_KERNEL                                              \
    {                                                             \
        .symbol = FUNCTION_KERNEL, .path = "kernel", .source = "" \
    }

/*
 * A demangled symbol without what changes from build to build: the suffixes of a compiler's
 * clones, Rust's hash, a symbol version. Parameters go too, as perf never prints them, so overloads
 * are one function. For the caller to free.
 */
char *function_name(const char *symbol);

/* Adds `amount`, which may be 0, to `frame` as called by `caller`, and gives that stack. */
const struct cost *costs_add(struct costs *costs, const struct cost *caller,
                             const struct frame *frame, double amount);

/* Once all are added: tells which are the code of the project in that folder, and where. */
void costs_locate(struct costs *costs, const char *project);

void costs_clear(struct costs *costs);
