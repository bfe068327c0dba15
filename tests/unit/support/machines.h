/* Small /sys and /proc trees for the audit's tests. */
#pragma once

#include "core/model/facts.h"
#include "core/model/findings.h"
#include "probes/machine/sysroot.h"
#include "tests/unit/support/unit.h"

#define CPU_DIR SYS_CPU "/"
#define POLICIES SYS_CPU "/cpufreq/policy#/"

/*
 * Applies edits, which end with NULL. "PATH=CONTENT" writes a file, and "-PATH" removes a file or a
 * folder. A "#" in the path stands for each of the CPUs 0 to 3.
 */
void tree_edit(const struct scratch *tree, const char *const *edits);

/* Four CPUs on two cores (0 and 2, 1 and 3), on which no rule warns and none is unknown. */
struct scratch *tree_quiet(void);

/* The same CPUs, of which nothing else is known. */
struct scratch *tree_bare(void);

/* Has scratch folders made in memory where it can: thousands of files are slow on a disk. */
void trees_in_memory(void);

/* Audits the tree, for a benchmark on `cpus` unless that is NULL. `findings` may be NULL. */
struct facts *tree_audit(const struct scratch *tree, const char *cpus, struct findings *findings);

/* A /proc/PID/stat edit for a task in `state` that last ran on `cpu`. */
#define TASK(path, id, name, state, threads, cpu)                                               \
    path "/stat=" id " (" name ") " state " 1 1 1 0 -1 0 0 0 0 0 5 5 0 0 20 0 " threads " 0 9 " \
         "0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 17 " cpu " 0 0"
