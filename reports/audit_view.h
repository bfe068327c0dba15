/* An audit, as `check` prints it. */
#pragma once

#include "auditor/rules/policy.h"
#include "core/fact_diff.h"
#include "reports/document.h"

/*
 * The machine, then its findings from the worst down, each with its fix, then the unknown ones by
 * their reason. What passes is only counted, unless `full`, which also adds every fact.
 */
void audit_view(struct document *document, const struct facts *facts,
                const struct findings *findings, bool full);

/* Names the policy's file and the rules that it ignores, so that nothing is hidden unawares. */
void audit_view_policy(struct document *document, const struct policy *policy);

/* What differs from a stored run. */
void audit_view_changes(struct document *document, const char *run_id,
                        const struct fact_diff *environment, const struct fact_diff *workload);

/* The closing line: whether to benchmark here. */
void audit_view_verdict(struct document *document, const struct findings *findings);
