/* Parameters: each combination of their values makes a variant of every command. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

enum {
    VARIANTS_MAX = 10000
};

struct parameter {
    char *name;
    struct strlist values;
};

/* `{0}` is none, which has one combination. */
struct parameters {
    struct parameter *items;
    size_t count;
};

/* `list` is "a,b,c"; a value may be empty, and "\," is a comma within one. */
int parameters_add_list(struct parameters *parameters, const char *name, const char *list,
                        struct error *err);

/* From `min` to `max` by `step` (NULL: 1), in exact decimal arithmetic. */
int parameters_add_scan(struct parameters *parameters, const char *name, const char *min,
                        const char *max, const char *step, struct error *err);

/* Any number above VARIANTS_MAX means too many. */
size_t parameters_combinations(const struct parameters *parameters);

/* The values of one combination. The first parameter varies fastest. */
void parameters_combination(const struct parameters *parameters, size_t index, struct pairs *out);

/* `text` with each {NAME} replaced. Other braces stay, values are not searched, NULL gives NULL. */
char *parameters_substitute(const char *text, const struct pairs *values);

void parameters_clear(struct parameters *parameters);
