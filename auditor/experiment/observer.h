/* Whoever is told what an experiment does, only ever between executions. */
#pragma once

#include "auditor/experiment/loop/executor.h"

struct observer {
    void *context;
    void (*progress)(void *context, const struct progress *progress);
    void (*notice)(void *context, const char *text);
    /* May be NULL. As a build begins, with no `line`; then often, with its last line of output. */
    void (*building)(void *context, const char *label, int64_t elapsed_ns, const char *line);
};
