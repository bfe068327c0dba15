/* `report --site`: writing a history's pages into a folder. */
#pragma once

#include "cli/verb.h"
#include "db/listing.h"

struct site_options {
    const char *folder;
    const char *commit_url; /* NULL: from git. "none": no links */
    bool name_hosts;
};

extern const struct option_row site_option_rows[];

struct site_request {
    const struct site_options *options;
    const char *title; /* NULL chooses one */
    struct run_filter filter;
    size_t limit; /* runs of each benchmark */
    double threshold;
};

/* Also removes the pages that an earlier call wrote for benchmarks that are not there now. */
int site_write(const struct invocation *call, struct history *history,
               const struct site_request *request, struct error *err);
