/* What a harness's name says: "sort/stable/size=10" has a first part, a word and a parameter. */
#pragma once

#include "core/model/benchmark.h"

struct name_part {
    char *key; /* of a parameter, "" for a bare number; NULL for a word */
    char *value;
};

struct name_parts {
    struct name_part *items; /* the first is a word */
    size_t count;
};

/* Parameters that the harness reported beside the name, and not in it, come last. */
struct name_parts name_parts_of(const char *name, const struct benchmark *benchmark);

void name_parts_add(struct name_parts *parts, const char *key, const char *value);
void name_parts_clear(struct name_parts *parts);

/* Reads a parameter's value: "1000", "1e6", "1_000", "64k", "4KiB". */
bool parameter_number(const char *text, double *out);
