#include "auditor/analysis/comparison/witness.h"

#include <stdlib.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/metric.h"

/* A change just below the threshold is "same", and can still be most of one just above it. */
#define EXPLAINING_PART 0.5

static bool disagrees(const struct comparison *time, const struct comparison *count)
{
    return text_equal(time->unit, UNIT_NS) && verdict_is_change(time->verdict) &&
           text_equal(count->metric, METRIC_INSTRUCTIONS) && count->verdict == VERDICT_SAME &&
           (count->ratio - 1) / (time->ratio - 1) < EXPLAINING_PART;
}

void witness_instructions(struct comparisons *comparisons, size_t first)
{
    struct comparison *time = NULL;

    for (size_t i = first; i < comparisons->count; i++) {
        struct comparison *one = &comparisons->items[i];

        if (one->primary) {
            time = one;
        } else if (time && disagrees(time, one)) {
            AUTO_FREE char *before = time->reason;

            time->reason = xasprintf("%s; %s, with the same instructions: look at the layout of "
                                     "code and data, caches, the kernel or waiting",
                                     before, time->ratio > 1 ? "slower" : "faster");
        }
    }
}
