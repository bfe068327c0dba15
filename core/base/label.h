/* Making a label of one's own. */
#pragma once

#include "core/base/memory.h"
#include "core/base/units.h"

/* What does not fit is cut off. */
PRINTF_LIKE(1, 2) struct label label_printf(const char *format, ...);
