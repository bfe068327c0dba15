/* The options that choose among stored runs, shared by the verbs of the history. */
#pragma once

#include "cli/verb.h"
#include "db/listing.h"

struct filter_options {
    struct run_filter filter; /* without its project */
    bool all_projects;
    const char *along;
};

extern const struct option_row filter_option_rows[];
extern const struct option_row along_option_rows[]; /* for the verbs that show runs in order */

/* Under --along it asks git for `lineage`. The filter borrows from all three. */
int filter_options_apply(const struct filter_options *options, const char *project,
                         struct lineage *lineage, struct run_filter *out, struct error *err);

/* Whether anything but the project narrows the choice. */
bool filter_options_given(const struct filter_options *options);

/* Adds the ids of the runs that the operands name or, without any, of those that match. */
int filter_options_choose(const struct filter_options *options, const struct invocation *call,
                          struct history *history, struct strlist *out_ids, struct error *err);
