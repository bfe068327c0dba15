#include "core/base/strbuf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(struct strbuf *buf, size_t extra)
{
    size_t needed = buf->length + extra + 1;

    if (buf->data && needed <= buf->capacity)
        return;
    buf->capacity = needed + needed / 2 + 32;
    buf->data = xreallocarray(buf->data, buf->capacity, 1);
}

void strbuf_add_bytes(struct strbuf *buf, const void *bytes, size_t length)
{
    reserve(buf, length);
    if (length)
        memcpy(buf->data + buf->length, bytes, length);
    buf->length += length;
    buf->data[buf->length] = '\0';
}

void strbuf_add(struct strbuf *buf, const char *text)
{
    strbuf_add_bytes(buf, text, strlen(text));
}

void strbuf_add_char(struct strbuf *buf, char c)
{
    strbuf_add_bytes(buf, &c, 1);
}

void strbuf_repeat(struct strbuf *buf, const char *text, size_t times)
{
    while (times--)
        strbuf_add(buf, text);
}

void strbuf_vprintf(struct strbuf *buf, const char *format, va_list args)
{
    va_list again;

    va_copy(again, args);
    reserve(buf, 0);
    size_t room = buf->capacity - buf->length;
    int length = vsnprintf(buf->data + buf->length, room, format, args);
    if (length >= 0 && (size_t)length >= room) {
        reserve(buf, (size_t)length);
        vsnprintf(buf->data + buf->length, (size_t)length + 1, format, again);
    }
    va_end(again);
    buf->length += length > 0 ? (size_t)length : 0;
    buf->data[buf->length] = '\0';
}

void strbuf_printf(struct strbuf *buf, const char *format, ...)
{
    STRBUF_ADD_ARGUMENTS(buf, format);
}

void strbuf_separate(struct strbuf *buf, const char *separator)
{
    if (buf->length)
        strbuf_add(buf, separator);
}

void strbuf_item(struct strbuf *buf, const char *separator, const char *format, ...)
{
    strbuf_separate(buf, separator);
    STRBUF_ADD_ARGUMENTS(buf, format);
}

void strbuf_truncate(struct strbuf *buf, size_t length)
{
    if (length < buf->length) {
        buf->length = length;
        buf->data[length] = '\0';
    }
}

const char *strbuf_text(const struct strbuf *buf)
{
    return buf->data ? buf->data : "";
}

char *strbuf_take(struct strbuf *buf)
{
    char *text = buf->data ? buf->data : xstrdup("");

    *buf = (struct strbuf){0};
    return text;
}

void strbuf_clear(struct strbuf *buf)
{
    free(buf->data);
    *buf = (struct strbuf){0};
}
