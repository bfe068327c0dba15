/* A bisection as JSON. */
#pragma once

#include "auditor/campaign/bisection.h"
#include "reports/export/json.h"

/* A whole document. */
json_t *json_from_bisection(const struct bisection *bisection);
