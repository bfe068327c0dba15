#include "core/base/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *or_abort(void *block)
{
    if (!block) {
        fputs("benchvet: out of memory\n", stderr);
        abort();
    }
    return block;
}

void *xmalloc(size_t bytes)
{
    return or_abort(malloc(bytes ? bytes : 1));
}

void *xcalloc(size_t count, size_t size)
{
    return or_abort(calloc(count ? count : 1, size ? size : 1));
}

void *xreallocarray(void *block, size_t count, size_t size)
{
    return or_abort(reallocarray(block, count ? count : 1, size ? size : 1));
}

char *xstrdup(const char *text)
{
    return text ? or_abort(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return or_abort(strndup(text, length));
}

char *xasprintf(const char *format, ...)
{
    va_list args;
    char *text = NULL;

    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    return or_abort(length < 0 ? NULL : text);
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so the array is full when the count is one. */
    if ((count & (count - 1)) == 0)
        items = xreallocarray(items, count ? count * 2 : 1, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void *pointer_take(void *ref)
{
    void *pointer;
    void *const none = NULL;

    memcpy(&pointer, ref, sizeof pointer);
    memcpy(ref, &none, sizeof none);
    return pointer;
}

void pointer_drop(void *ref)
{
    free(pointer_take(ref));
}

int descriptor_take(int *ref)
{
    int fd = *ref;

    *ref = -1;
    return fd;
}

void descriptor_drop(int *ref)
{
    int saved = errno;

    if (*ref >= 0)
        close(descriptor_take(ref));
    errno = saved;
}
