/* C's allocation functions: each counts, and leaves the work to the allocator that it hides. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "auditor/experiment/allocations/helper/ledger.h"

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
} next;

/* While set, our malloc only notes that it was reached. */
static volatile bool probing, reached;

/* The first call comes before any thread exists, as starting one allocates. */
static bool ready(void)
{
    static volatile bool searching;

    /* Before glibc 2.34 dlsym calls calloc, and copes when that fails. */
    if (next.free || searching)
        return next.free != NULL;
    searching = true;
    FIND_NEXT(next, malloc);
    FIND_NEXT(next, calloc);
    FIND_NEXT(next, realloc);
    FIND_NEXT(next, aligned_alloc);
    FIND_NEXT(next, memalign);
    FIND_NEXT(next, valloc);
    FIND_NEXT(next, pvalloc);
    FIND_NEXT(next, posix_memalign);
    FIND_NEXT(next, free);
    return true;
}

/* A program with a malloc of its own loads this library too, and must not pass for counted. */
__attribute__((constructor)) static void attach_if_in_use(void)
{
    void *(*volatile in_use)(size_t) = malloc;
    const int saved_errno = errno;

    probing = true;
    free(in_use(1));
    probing = false;
    if (reached)
        ledger_attach();
    errno = saved_errno;
}

bool malloc_would_succeed(size_t size)
{
    void *block = ready() ? next.malloc(size ? size : 1) : NULL;

    if (!block)
        return false;
    next.free(block);
    return true;
}

EXPORTED void *malloc(size_t size)
{
    if (probing && syscall(SYS_gettid) == getpid()) {
        reached = true;
        return NULL;
    }
    return ready() ? ledger_add(next.malloc(size), size) : NULL;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    return ready() ? ledger_add(next.calloc(nmemb, size), nmemb * size) : NULL;
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!ready())
        return NULL;
    const size_t old_size = ledger_remove(ptr);
    void *block = next.realloc(ptr, size);
    if (!block && size > 0)
        ledger_restore(ptr, old_size);
    return ledger_add(block, size);
}

EXPORTED void free(void *ptr)
{
    if (!ptr || !ready())
        return;
    ledger_remove(ptr);
    next.free(ptr);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return ready() ? ledger_add(next.aligned_alloc(alignment, size), size) : NULL;
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    return ready() ? ledger_add(next.memalign(alignment, size), size) : NULL;
}

EXPORTED void *valloc(size_t size)
{
    return ready() ? ledger_add(next.valloc(size), size) : NULL;
}

EXPORTED void *pvalloc(size_t size)
{
    return ready() ? ledger_add(next.pvalloc(size), size) : NULL;
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    const int rc = ready() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;

    if (rc == 0)
        ledger_add(*memptr, size);
    return rc;
}

/* glibc builds the rest on the above, but mimalloc has its own, which would go uncounted. */

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    size_t bytes;

    if (!__builtin_mul_overflow(nmemb, size, &bytes))
        return realloc(ptr, bytes);
    errno = ENOMEM;
    return NULL;
}

EXPORTED char *strndup(const char *string, size_t n)
{
    const size_t length = strnlen(string, n);
    char *copy = malloc(length + 1);

    if (!copy)
        return NULL;
    copy[length] = '\0';
    return memcpy(copy, string, length);
}

EXPORTED char *strdup(const char *s)
{
    return strndup(s, strlen(s));
}
