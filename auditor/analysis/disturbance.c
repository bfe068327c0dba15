#include "auditor/analysis/disturbance.h"

#include "core/base/text.h"

bool rule_tells_of_load(const char *id)
{
    return text_starts(id, "noise.") || text_equal(id, "system.load") ||
           text_equal(id, "system.pressure");
}
