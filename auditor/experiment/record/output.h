/* The numbers that an execution printed or wrote: by --metric, or through a harness's reader. */
#pragma once

#include "auditor/experiment/subject.h"

/* An execution that has just ended. */
struct ended {
    const struct turn *turn;
    const struct launch_result *result;
    int captured_fd;    /* its output */
    int64_t started_ns; /* under `wrap`: from harness_start_ns */
    uint32_t flags;     /* for its samples */
};

/*
 * Adds them to the subject's benchmark or, from a harness, as benchmarks of their own. Output that
 * no reader knows is no error, unless --results or --format promised otherwise.
 */
int output_record(const struct experiment *experiment, struct subject *subject,
                  const struct ended *ended, struct run *run, struct error *err);
