/* Profilers: programs that execute a command, and leave in a folder what its functions cost. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"
#include "core/model/profile.h"
#include "probes/profile/costs.h"
#include "probes/profile/dumps.h"

/* One execution under a profiler. */
struct recording {
    const char *folder; /* absolute, and empty before it */
    int64_t wall_ns;    /* about how long the command takes; 0 if unknown */
};

struct profiler {
    enum profile_tool tool;
    const char *name; /* in a sentence */

    /* Whether it works here; if not, why, and the remedy. `folder` is for a trial. */
    int (*check)(const char *folder, struct error *err);

    /* Adds the words that go before the command. The first is a program to search for. */
    void (*prefix)(const struct recording *recording, struct strlist *words);

    /* Adds variables to lay over `environment`, a list of NAME=value. May be NULL. */
    void (*pin)(const struct strlist *environment, struct pairs *variables);

    /* Before the execution, if what it writes has to be kept meanwhile. May be NULL. */
    int (*keep)(const char *folder, struct dumps **out, struct error *err);

    /*
     * After the execution: adds merged costs to `out`. ENOTSUP: the profiler was at fault. EAGAIN:
     * likewise, but by chance.
     */
    int (*read)(const char *folder, struct costs *out, struct error *err);
};

extern const struct profiler profiler_perf, profiler_valgrind;

/* The readers behind them. `report` is what `perf report` prints for profiler_perf. */
int perf_parse_report(const char *report, struct costs *out, struct error *err);
int callgrind_read_file(const char *path, struct costs *out, struct error *err);
