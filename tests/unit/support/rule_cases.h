/* For each machine rule, small machines on which it passes, is flagged, and is unknown. */
#pragma once

#include "tests/unit/support/machines.h"

struct rule_case {
    const char *rule;
    enum finding_status status;
    const char *says;     /* a part of the summary or of the fix */
    const char *cpus;     /* the benchmark's; NULL for the default */
    bool bare;            /* start from tree_bare instead of tree_quiet */
    const char *edits[6]; /* for tree_edit */
};

/* Ends with `{0}`. */
extern const struct rule_case rule_cases[];
