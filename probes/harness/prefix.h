/* What CI systems and build tools put before each line of a command's output. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* How many bytes of `line` are such prefixes. Sets `stamp_ns` if they hold a date and time. */
size_t prefix_length(const char *line, int64_t *stamp_ns);
