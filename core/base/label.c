#include "core/base/label.h"

#include <stdarg.h>
#include <stdio.h>

struct label label_printf(const char *format, ...)
{
    struct label label;
    va_list args;

    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    return label;
}
