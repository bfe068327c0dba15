/* A growing string. `{0}` is empty. It may hold NUL bytes, and always ends in one more. */
#pragma once

#include <stdarg.h>

#include "core/base/memory.h"

struct strbuf {
    char *data; /* NULL until something is added */
    size_t length;
    size_t capacity;
};

void strbuf_add(struct strbuf *buf, const char *text);
void strbuf_add_bytes(struct strbuf *buf, const void *bytes, size_t length);
void strbuf_add_char(struct strbuf *buf, char c);
void strbuf_repeat(struct strbuf *buf, const char *text, size_t times);
PRINTF_LIKE(2, 3) void strbuf_printf(struct strbuf *buf, const char *format, ...);
PRINTF_LIKE(2, 0) void strbuf_vprintf(struct strbuf *buf, const char *format, va_list args);

/* Within a printf-like function: adds what its `format` and the arguments after that give. */
#define STRBUF_ADD_ARGUMENTS(buf, format)    \
    do {                                     \
        va_list args;                        \
        va_start(args, format);              \
        strbuf_vprintf((buf), format, args); \
        va_end(args);                        \
    } while (0)

/* Adds `separator` unless the buffer is empty: call it before each item of a list. */
void strbuf_separate(struct strbuf *buf, const char *separator);

/* The same, and then the item. */
PRINTF_LIKE(3, 4)
void strbuf_item(struct strbuf *buf, const char *separator, const char *format, ...);

void strbuf_truncate(struct strbuf *buf, size_t length);

/* Never NULL. Valid until the next change. */
const char *strbuf_text(const struct strbuf *buf);

/* Hands the text to the caller, and leaves the buffer empty. */
char *strbuf_take(struct strbuf *buf);

void strbuf_clear(struct strbuf *buf);
