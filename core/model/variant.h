/* A variant: one thing that a run measured, with its value on each axis. */
#pragma once

#include "core/model/facts.h"

/* The axes that benchvet names itself. Parameters and conditions are axes by their own names. */
#define AXIS_COMMAND "command"
#define AXIS_BENCHMARK "benchmark"
#define AXIS_ALLOCATOR "allocator"
#define AXIS_REVISION "revision"
#define AXIS_SERVER "server"

enum tristate {
    TRISTATE_UNKNOWN,
    TRISTATE_NO,
    TRISTATE_YES,
};

/* Text that is not known is NULL. */
struct variant {
    size_t position; /* in its run */
    char *name;      /* unique within its run */
    char *command;
    /* Its value on the command axis: the name or command as written, with {PARAMETER} left in. */
    char *command_name;
    struct pairs parameters; /* its value on every other axis */
    bool base;               /* the others are compared with it, unless an axis is chosen */
    char *directory;         /* NULL: the run's */
    char *commit;            /* NULL: the run's */
    enum tristate dirty;     /* of `commit` */
    char *same_code_as;      /* a variant at another revision that used identical files; or NULL */
    struct facts *facts;     /* of its program and its conditions; never NULL */
};

void variant_free(struct variant *variant);

/* NULL if it has no such axis. */
const char *variant_value(const struct variant *variant, const char *axis);

/* Its values on all axes but one: equal for the variants that differ only on that axis. */
char *variant_name_apart(const struct variant *variant, const char *axis);
