/* hyperfine 2's --metrics NAME[:UNIT],...: what is shown, and with the first, what is compared. */
#pragma once

#include "auditor/experiment/spec.h"
#include "reports/documents/result/result.h"

enum {
    CHOSEN_METRICS_MAX = 16 /* none twice, and the catalogue has ten names of hyperfine's */
};

struct chosen_metrics {
    struct shown_metric items[CHOSEN_METRICS_MAX];
    size_t count;
};

option_parser option_metrics; /* struct chosen_metrics */

/* Has the spec count them, and judge by the first unless --by says. It then borrows `counters`. */
void chosen_metrics_apply(const struct chosen_metrics *chosen, struct spec *spec,
                          struct strlist *counters);
