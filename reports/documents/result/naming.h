/* Short names for a run's benchmarks: their values on the axes, in place of the stored name. */
#pragma once

#include "auditor/analysis/ranking/answer.h"
#include "reports/documents/document.h"

struct naming {
    struct answer answer;
    struct strlist *labels; /* for each axis, of each of its values */
    struct strset names;    /* the stored ones, numbered by position */
    bool in_columns;        /* a stored name joins several things, which get a column each */
};

/* Borrows the run, which must have been analysed. */
struct naming naming_of(const struct run *run);
void naming_clear(struct naming *naming);

/* False if the run has no benchmark of that stored name. */
bool naming_position(const struct naming *naming, const char *name, size_t *out);

/* "" if it has no value there. */
const char *naming_label(const struct naming *naming, const struct axis *axis, size_t position);

/* What people call an axis. */
const char *naming_axis(const struct axis *axis);

/* Whether its values say nothing without its name, as "on" and "1000" do. */
bool naming_needs_key(const struct axis *axis);

/* "sort/stable (jemalloc, n = 1000)": its values on the axes that vary, but for `left_out`. */
char *naming_point(const struct naming *naming, size_t position, const struct axis *left_out);

/* A short name in place of a stored one, in one piece. `naming` may be NULL. */
char *naming_whole(const struct naming *naming, const char *name);

/* The first columns of a table of benchmarks, and one row's cells. `naming` may be NULL. */
void naming_columns(struct table *table, const struct naming *naming, const char *title);
void naming_cells(struct table *table, const struct naming *naming, const char *name);

/* The same cells for a row that continues the one above. */
void naming_continue(struct table *table, const struct naming *naming, const char *text);

/* Shortens the stored names that stand alone, as in a finding, in the blocks from `first` on. */
void naming_shorten(struct document *document, size_t first, const struct naming *naming);
