/*
 * C++'s operators new and delete, under their mangled names. jemalloc, mimalloc and tcmalloc serve
 * these without calling malloc, so here they are put back on top of it.
 */
#include <stdlib.h>

#include "auditor/experiment/allocations/helper/ledger.h"

#if __SIZEOF_SIZE_T__ == 8
#define SIZE "m"
#else
#define SIZE "j"
#endif
#define ALIGNED "St11align_val_t"
#define NOTHROW "RKSt9nothrow_t"

/* Arguments that an operator does not need come last, and are left out. */
#define NAMED(mangled) __asm__(mangled) EXPORTED

void *new_object(size_t size) NAMED("_Znw" SIZE);
void *new_array(size_t size) NAMED("_Zna" SIZE);
void *new_aligned_object(size_t size, size_t alignment) NAMED("_Znw" SIZE ALIGNED);
void *new_aligned_array(size_t size, size_t alignment) NAMED("_Zna" SIZE ALIGNED);
void delete_object(void *block) NAMED("_ZdlPv");
void delete_aligned_object(void *block) NAMED("_ZdlPv" ALIGNED);

/*
 * A program may replace the operators for one object alone, and the standard then has the others
 * call those. These do the same, through the dynamic loader.
 */
#define DELETE(name, mangled, base)        \
    void name(void *block) NAMED(mangled); \
    void name(void *block)                 \
    {                                      \
        base(block);                       \
    }

DELETE(delete_sized_object, "_ZdlPv" SIZE, delete_object)
DELETE(delete_array, "_ZdaPv", delete_object)
DELETE(delete_sized_array, "_ZdaPv" SIZE, delete_array)
DELETE(delete_sized_aligned_object, "_ZdlPv" SIZE ALIGNED, delete_aligned_object)
DELETE(delete_aligned_array, "_ZdaPv" ALIGNED, delete_aligned_object)
DELETE(delete_sized_aligned_array, "_ZdaPv" SIZE ALIGNED, delete_aligned_array)

void *new_array(size_t size)
{
    return new_object(size);
}

void *new_aligned_array(size_t size, size_t alignment)
{
    return new_aligned_object(size, alignment);
}

/* Without memory, the hidden operator calls the new-handler or throws. */
static void *fail(const char *mangled, size_t size, size_t alignment)
{
    void *(*hidden)(size_t, size_t);

    ledger_find_next(&hidden, mangled);
    if (!hidden)
        abort();
    return hidden(size, alignment);
}

void *new_object(size_t size)
{
    void *block = malloc(size ? size : 1);

    return block ? block : fail("_Znw" SIZE, size, 0);
}

void *new_aligned_object(size_t size, size_t alignment)
{
    const size_t least = sizeof(void *);
    void *block;

    if (posix_memalign(&block, alignment < least ? least : alignment, size ? size : 1) == 0)
        return block;
    return fail("_Znw" SIZE ALIGNED, size, alignment);
}

void delete_object(void *block)
{
    free(block);
}

void delete_aligned_object(void *block)
{
    free(block);
}

/*
 * The operators that do not throw should catch what the others throw, which C cannot. So they ask
 * first whether the memory is there.
 */
#define ALIAS_OF(mangled) __attribute__((alias(mangled)))

void *try_object(size_t size) NAMED("_Znw" SIZE NOTHROW);
void *try_array(size_t size) NAMED("_Zna" SIZE NOTHROW) ALIAS_OF("_Znw" SIZE NOTHROW);
void *try_aligned_object(size_t size, size_t alignment) NAMED("_Znw" SIZE ALIGNED NOTHROW);
void *try_aligned_array(size_t size, size_t alignment) NAMED("_Zna" SIZE ALIGNED NOTHROW)
    ALIAS_OF("_Znw" SIZE ALIGNED NOTHROW);

void *try_object(size_t size)
{
    return malloc_would_succeed(size) ? new_object(size) : NULL;
}

void *try_aligned_object(size_t size, size_t alignment)
{
    return malloc_would_succeed(size) ? new_aligned_object(size, alignment) : NULL;
}
