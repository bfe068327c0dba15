/* A function that can fail returns 0 or a negative errno, and says why in a `struct error`. */
#pragma once

#include <errno.h>

#include "core/base/memory.h"

struct error {
    char message[1024]; /* the cause, then the remedy; no final full stop or newline */
};

PRINTF_LIKE(2, 3) void error_format(struct error *err, const char *format, ...);
PRINTF_LIKE(2, 3) int error_format_errno(struct error *err, const char *format, ...);

/* Puts "TEXT: " before the message, to name the file or the step. */
PRINTF_LIKE(2, 3) void error_prefix(struct error *err, const char *format, ...);

/* Sets the message and gives -code. `err` may be NULL here and in all of the above. */
#define error_set(err, code, ...) (error_format((err), __VA_ARGS__), error_negative(code))

/* The same for the current errno, whose description follows the message. */
#define error_errno(err, ...) error_negative(error_format_errno((err), __VA_ARGS__))

/* Inline, so that compilers and analysers see that a failure is never 0. */
static inline int error_negative(int code)
{
    int negated = -code;

    return negated < 0 ? negated : -EIO;
}
