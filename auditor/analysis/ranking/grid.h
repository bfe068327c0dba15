/*
 * A run as a grid: each benchmark has a value on each axis, from its variant and from the name that
 * its harness gave it. A benchmark is known here by its position in the run.
 */
#pragma once

#include "auditor/analysis/run/disturbance.h"
#include "auditor/stats/effect.h"
#include "core/base/strset.h"
#include "core/model/run.h"

enum axis_kind {
    AXIS_OF_GROUPS,    /* what is left of a name without the next two */
    AXIS_OF_WORDS,     /* a part in which the names of a group differ */
    AXIS_OF_ARGUMENTS, /* a harness's own parameter */
    AXIS_OF_COMMANDS,
    AXIS_OF_PARAMETERS, /* any other of the variants' */
};

struct axis {
    char *name; /* unique in the grid */
    enum axis_kind kind;
    struct strset values; /* in the order of the run */
    size_t *places;       /* of each benchmark: 1 + the number of its value, or 0 for none */
    bool numeric;         /* every value is a quantity */
    bool varies;
};

struct grid {
    const struct run *run; /* borrowed */
    enum unrest unrest;    /* the run's, found once for all pairs */
    struct axis *axes;     /* by kind */
    size_t count;
};

struct grid grid_of(const struct run *run);
void grid_clear(struct grid *grid);

/* False for the whole process of a harness, which picks how much work it does. */
bool grid_holds(const struct grid *grid, size_t position);

/* NULL if there is none. */
const char *axis_value(const struct axis *axis, size_t position);
bool axis_is_of_variants(const struct axis *axis);

/* Reads a parameter's value: "1000", "1e6", "1_000", "64k", "4KiB". */
bool parameter_number(const char *text, double *out);

/* By its own name; NULL if there is none. */
struct axis *grid_find(const struct grid *grid, const char *name);

/* The axis that --across means, if any benchmarks differ in it alone; else NULL. */
const struct axis *grid_axis(const struct grid *grid, const char *name);

/* Equal for the benchmarks that differ at most on those two axes. Either may be NULL. */
char *grid_point(const struct grid *grid, size_t position, const struct axis *free_axis,
                 const struct axis *other_free_axis);

/* Two or more benchmarks that differ on one axis only, in the order of the run. */
struct grid_line {
    size_t *positions;
    size_t count;
};

struct grid_lines {
    struct grid_line *items;
    size_t count;
};

struct grid_lines grid_lines_along(const struct grid *grid, const struct axis *axis);

/* Adds to the line of that number, or starts it if it is the next. */
void grid_lines_add(struct grid_lines *lines, size_t number, size_t position);
void grid_lines_clear(struct grid_lines *lines);
