/* What `tune` did, or would do. */
#pragma once

#include "auditor/tune/steps.h"
#include "reports/documents/document.h"

struct tune_report {
    const struct tune_steps *steps;
    bool restoring;
    bool dry_run;
    bool failed; /* the error is the last word, so there is no closing line */
};

void tune_view(struct document *document, const struct tune_report *report);
