/* Profilers: programs that execute a command, and leave in a folder what its functions cost. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"
#include "core/model/profile.h"
#include "probes/profile/costs.h"
#include "probes/profile/dumps.h"

/* One execution under a profiler. */
struct recording {
    const char *folder;  /* absolute, and empty before it */
    int64_t busy_ns;     /* about the longer of the command's wall and CPU time; 0 if unknown */
    bool with_callers;   /* they are wanted, even where they cost time */
    bool frame_pointers; /* the program has those and no unwind tables, as Go's have */
};

struct profiler {
    enum profile_tool tool;
    const char *name; /* in a sentence */

    /* Whether it works here; if not, why, and the remedy. */
    int (*check)(struct error *err);

    /* Adds the words that go before the command. The first is a program to search for. */
    void (*prefix)(const struct recording *recording, struct strlist *words);

    /* Adds to the `variables` that are laid over our environment. May be NULL. */
    void (*pin)(struct pairs *variables);

    /* Before the execution, if what it writes has to be kept meanwhile. May be NULL. */
    int (*keep)(const char *folder, struct dumps **out, struct error *err);

    /*
     * After the execution: adds costs to `out`. ENOTSUP: the profiler was at fault. EAGAIN:
     * likewise, but by chance.
     */
    int (*read)(const char *folder, struct costs *out, struct error *err);
};

extern const struct profiler profiler_perf, profiler_valgrind;

/*
 * The reader behind profiler_perf, which cuts up what `perf script` printed: once with the programs
 * of the frames, and once with their sources and inlined frames (or NULL). ENODATA: perf could not
 * unwind.
 */
int perf_parse_script(char *programs, char *sources, struct costs *out, struct error *err);
