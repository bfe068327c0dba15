#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Tries the hidden allocator, without counting. */
bool malloc_would_succeed(size_t size);
