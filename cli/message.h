/* Messages for the user, on stderr. */
#pragma once

#include "core/base/memory.h"

/* Prints "benchvet: TEXT" and a newline. Control characters other than newlines are spelt out. */
PRINTF_LIKE(1, 2) void message(const char *format, ...);
