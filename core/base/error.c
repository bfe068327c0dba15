#include "core/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* The arguments may point into the old message. */
PRINTF_LIKE(3, 0)
static void compose(struct error *err, const char *suffix, const char *format, va_list args)
{
    struct error composed;
    const int length = vsnprintf(composed.message, sizeof composed.message, format, args);

    if (suffix && length >= 0 && (size_t)length < sizeof composed.message)
        snprintf(composed.message + length, sizeof composed.message - (size_t)length, ": %s",
                 suffix);
    *err = composed;
}

void error_format(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (err)
        compose(err, NULL, format, args);
    va_end(args);
}

int error_format_errno(struct error *err, const char *format, ...)
{
    int code = errno;
    va_list args;

    va_start(args, format);
    if (err)
        compose(err, strerror(code), format, args);
    va_end(args);
    return code;
}

void error_prefix(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (err)
        compose(err, err->message, format, args);
    va_end(args);
}
