/* Short names for a run's benchmarks: their values on the axes, in place of the stored name. */
#pragma once

#include "auditor/analysis/ranking/scaling.h"
#include "reports/documents/document.h"

struct naming {
    struct strset names;                            /* the stored ones that have a short one */
    struct strlist shorts;                          /* of each of them */
    const char *base_revision, *candidate_revision; /* of a suite that has one of each; or NULL */

    /* Of one run, whose benchmarks are the names, in their order. */
    struct grid grid;
    struct scalings scalings;
    struct strlist *labels; /* for each axis, of each of its values */
    bool in_columns;        /* a stored name joins several things, which get a column each */
    size_t package;         /* the bytes that every own name starts with, and is shown without */
    char *shared;           /* what the commands have in common and the names leave out; or NULL */
};

/* It borrows the runs. Unless it is `of_run`, a suite's are named by the rows of the judgement. If
 * the room is `narrow`, a run's names go without a package that all have. */
struct naming naming_of(const struct runs *runs, const struct judgement *judgement, bool of_run,
                        bool narrow);
void naming_clear(struct naming *naming);

/* The length of a harness's package or file in a name, as of "tests/a.py::"; or 0. */
size_t naming_package(const struct run *run, const char *name);

/* "" if it has no value there. */
const char *naming_label(const struct naming *naming, const struct axis *axis, size_t position);

/* What people call an axis. */
const char *naming_axis(const struct axis *axis);

/* Whether its values say nothing without its name, as "on" and "1000" do. */
bool naming_needs_key(const struct axis *axis);

/* "sort/stable (jemalloc, n = 1000)": its values on the axes that vary, but for `left_out`. */
char *naming_point(const struct naming *naming, size_t position, const struct axis *left_out);

/* A short name in place of a stored one, in one piece. */
const char *naming_short(const struct naming *naming, const char *name);

/* The names of a comparison's sides, with what they share apart. Each may be empty. */
struct side_names {
    char *shared, *base, *candidate;
};

struct side_names naming_sides(const struct naming *naming, const struct comparison *comparison);
void side_names_clear(struct side_names *names);

/* The first columns of a table of benchmarks, and one row's cells. */
void naming_columns(struct table *table, const struct naming *naming, const char *title);
void naming_cells(struct table *table, const struct naming *naming, const char *name);

/* Shortens the stored names that stand alone, as in a finding, in the blocks from `first` on. */
void naming_shorten(struct document *document, size_t first, const struct naming *naming);
