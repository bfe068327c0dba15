/* Allocation that cannot fail, and variables that clean up when they leave their scope. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

/* These abort without memory, so bound any size that comes from input. None returns NULL. */
__attribute__((returns_nonnull)) void *xmalloc(size_t bytes);
__attribute__((returns_nonnull)) void *xcalloc(size_t count, size_t size);
__attribute__((returns_nonnull)) void *xreallocarray(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) char *xstrndup(const char *text, size_t length);
__attribute__((returns_nonnull)) PRINTF_LIKE(1, 2) char *xasprintf(const char *format, ...);

/* The copy of NULL is NULL. */
char *xstrdup(const char *text);

/*
 * Makes room for one more item in an array of `count`, and zeroes it. The capacity is implied by
 * the count, so the array must only ever have been sized by this function.
 */
__attribute__((returns_nonnull)) void *array_grow(void *items, size_t count, size_t size);

/* Appends a zeroed item to a growing array, and gives its address. Earlier addresses go stale. */
#define ARRAY_PUSH(items, count) \
    ((items) = array_grow((items), (count), sizeof(*(items))), &(items)[(count)++])

/* `SCOPED(run) x = run_new();` calls run_free at the end of the scope. */
#define SCOPED(type) __attribute__((cleanup(type##_drop))) struct type *
#define DEFINE_SCOPED(type)                           \
    static inline void type##_drop(struct type **ref) \
    {                                                 \
        type##_free(*ref);                            \
    }                                                 \
    struct type

/* `AUTO(strbuf) struct strbuf x = {0};` calls strbuf_clear(&x): for types held by value. */
#define AUTO(type) __attribute__((cleanup(type##_clear)))

#define AUTO_FREE __attribute__((cleanup(pointer_drop)))
#define AUTO_CLOSE __attribute__((cleanup(descriptor_drop)))
void pointer_drop(void *ref);
void descriptor_drop(int *ref); /* ignores -1, leaves -1, keeps errno */

/* Moves a pointer out of a scoped variable, leaving NULL. */
#define TAKE(variable) ((__typeof__(variable))pointer_take(&(variable)))
void *pointer_take(void *ref);

/* Moves a descriptor out of a scoped variable, leaving -1. */
int descriptor_take(int *ref);
