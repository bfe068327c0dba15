/* An audit, as `check` prints it. */
#pragma once

#include "auditor/rules/policy.h"
#include "core/model/fact_diff.h"
#include "reports/documents/document.h"

/* From the longest view to the shortest. Failures and warnings always keep their fixes. */
enum audit_detail {
    AUDIT_FULL,   /* also what passes, and every fact */
    AUDIT_NORMAL, /* what passes is only counted */
    AUDIT_TERSE,  /* choices come without their fixes, and what is unknown is counted by reason */
    AUDIT_FOLDED, /* choices are only named */
};

/* The machine, its findings from the worst down, any program, and what the policy hides. */
void audit_view(struct document *document, const struct facts *facts,
                const struct findings *findings, const struct policy *policy,
                enum audit_detail detail);

/* What differs from a stored run. */
void audit_view_changes(struct document *document, const char *run_id,
                        const struct fact_diff *environment, const struct fact_diff *workload);

/* The closing line: whether to benchmark here. */
void audit_view_verdict(struct document *document, const struct findings *findings);

/* The figures of `check --measure`, if any, and the smallest difference that can be resolved. */
void audit_view_measured(struct document *document, const struct facts *facts);
