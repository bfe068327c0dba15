/* What a reading could not take at face value. Each kind becomes a finding of its run. */
#pragma once

#include "probes/harness/reading.h"

/*
 * Counts something that looks like a result and is not stored. `what` names it; NULL stands for the
 * current line. `remedy` is a constant, or NULL for the general one.
 */
void doubt_unread(struct reading *reading, const char *what, const char *remedy);

/* Refuses with the first of those, if there is one: for an input that gave nothing else. */
void doubt_refuse_unread(struct reading *reading, int code);

/*
 * The benchmark for a result whose name only its position can tell from an earlier one in `names`,
 * a table of names.h. The second becomes "NAME #2", and neither gets a verdict.
 */
struct benchmark *doubt_namesake(struct reading *reading, json_t *names, const char *name);

/* Bars the benchmark from a verdict if its last two results are many times apart. */
void doubt_if_apart(struct reading *reading, struct benchmark *benchmark, bool across_processes);

/* What a file says of the samples of one benchmark. NaN is what it does not say. */
struct claim {
    double count, median;
    const char *unit;
};

/* Bars the benchmark from a verdict if its last `added` primary samples contradict the claim. */
void doubt_if_contradicted(struct reading *reading, struct benchmark *benchmark, size_t added,
                           struct claim claim);

/* For names that people type: warns if two differ only in letter case or a final full stop. */
void doubt_spellings(struct run *run);

/* Adds the findings that concern the whole input to each of its runs. */
void doubts_report(struct reading *reading);
