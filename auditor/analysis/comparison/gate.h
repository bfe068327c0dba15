/* The gate: comparisons boiled down to one answer, for variants and for separate runs alike. */
#pragma once

#include "auditor/analysis/comparison/compare.h"
#include "core/base/units.h"

/* Conditions that differ leave it undecided, whatever the numbers say. Clear the result. */
struct gate gate_judge(const struct run_comparison *comparison);

/* Whether a gate judges it. */
bool comparison_is_gated(const struct comparison *comparison);

/* Whether it keeps a gate from passing: it is worse, or a loss beyond its tolerance may be there.
 */
bool comparison_holds_gate(const struct comparison *comparison);

/* The gated comparisons that meet a condition, for a sentence that names the first. */
struct selection {
    const struct comparison *first;
    size_t count;
};
struct selection comparisons_select(const struct comparisons *list,
                                    bool (*meets)(const struct comparison *));

/* Keeps a long name from crowding out the rest of a reason. */
#define REASON_NAME "%.120s"

/* " (and 2 more)" for 3; and "+4.2%". */
struct label reason_more(size_t count);
struct label reason_change(const struct comparison *comparison);
