/* Short text that is held by value. */
#pragma once

#include "core/base/memory.h"

/* `.text` of a returned label lives to the end of the statement; keep the struct to keep it. */
struct label {
    char text[80];
};

/* What does not fit is cut off. */
PRINTF_LIKE(1, 2) struct label label_printf(const char *format, ...);
