/* The dashboard. */
#pragma once

#include "auditor/rules/policy.h"

struct tui_request {
    const char *history; /* its path; it need not exist */
    const char *project;
    bool all_projects;
    const char *sysroot; /* NULL: the live machine */
    const struct policy *policy;
    bool unicode, color;
};

/* Takes over the terminal until the user quits. */
int tui_run(const struct tui_request *request, struct error *err);
