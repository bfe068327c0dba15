/* The options that choose among stored runs, shared by `history`, `export` and `prune`. */
#pragma once

#include "cli/verb.h"
#include "db/listing.h"

struct filter_options {
    struct run_filter filter; /* without its project and tags */
    struct pairs tags;
    bool all_projects;
};

extern const struct option_row filter_option_rows[];

/* The filter borrows from both arguments. */
struct run_filter filter_options_apply(const struct filter_options *options, const char *project);

/* Whether anything but the project narrows the choice. */
bool filter_options_given(const struct filter_options *options);

/* Adds the ids of the runs that the operands name or, without any, of those that the filter lets
 * through. */
int filter_options_choose(const struct filter_options *options, const struct invocation *call,
                          struct history *history, struct strlist *out_ids, struct error *err);
