#include "auditor/experiment/allocations/helper/ledger.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/*
 * The size of each live block lies in a table that shadows the address space, mapped a region at a
 * time and touched only where blocks are. A header before each block would need less memory, but
 * would break a program that asks its allocator about the block.
 */
enum {
    ADDRESS_BITS = 48,
    REGION_BITS = 28,
    GRAIN_BITS = 3, /* every allocator aligns to 8 bytes or more */
    REGION_COUNT = 1 << (ADDRESS_BITS - REGION_BITS),
    REGION_SLOTS = 1 << (REGION_BITS - GRAIN_BITS),
    LOW_BITS = 31,
};

/* In a slot: the size's higher bits are in the next one, which a block that large covers too. */
#define CONTINUED (UINT32_C(1) << LOW_BITS)

static uint32_t *_Atomic regions[REGION_COUNT];
static _Atomic uint64_t live_bytes;
static struct tally early;
static struct tally *_Atomic tally = &early;

void ledger_find_next(void *pointer, const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);

    memcpy(pointer, &function, sizeof(function));
}

struct tally *ledger_tally(void)
{
    return tally;
}

static void raise_peak(uint64_t bytes)
{
    uint64_t peak = tally->peak_live_bytes;

    while (bytes > peak && !atomic_compare_exchange_weak(&tally->peak_live_bytes, &peak, bytes))
        continue;
}

void ledger_attach(void)
{
    const char *path = getenv(TALLY_VARIABLE);
    const int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

    if (fd < 0)
        return;
    struct tally *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (shared == MAP_FAILED)
        return;
    tally = shared;
    shared->allocations += early.allocations;
    shared->bytes += early.bytes;
    shared->programs_counted++;
    raise_peak(early.peak_live_bytes);
}

static uint32_t *map_region(uint32_t *_Atomic *region)
{
    const size_t bytes = (REGION_SLOTS + 1) * sizeof(uint32_t);
    const int saved_errno = errno;
    uint32_t *slots = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    uint32_t *winner = NULL;

    errno = saved_errno;
    if (slots == MAP_FAILED) {
        tally->peak_is_partial = true;
        return NULL;
    }
    if (atomic_compare_exchange_strong(region, &winner, slots))
        return slots;
    munmap(slots, bytes);
    return winner;
}

static uint32_t *find_slot(const void *block)
{
    const uint64_t address = (uintptr_t)block;
    uint32_t *_Atomic *region = &regions[(address >> REGION_BITS) % REGION_COUNT];
    uint32_t *slots = *region;

    if (!slots)
        slots = map_region(region);
    return slots ? &slots[(address >> GRAIN_BITS) % REGION_SLOTS] : NULL;
}

void ledger_restore(const void *block, size_t bytes)
{
    uint32_t *slot = block ? find_slot(block) : NULL;

    if (!slot)
        return;
    slot[0] = bytes % CONTINUED;
    if (bytes >= CONTINUED) {
        slot[0] |= CONTINUED;
        slot[1] = (uint32_t)(bytes >> LOW_BITS);
    }
    raise_peak(atomic_fetch_add(&live_bytes, bytes) + bytes);
}

void *ledger_add(void *block, size_t bytes)
{
    if (!block)
        return NULL;
    /* The allocator may have released an earlier block here through a function of its own. */
    ledger_remove(block);
    ledger_restore(block, bytes);
    tally->allocations++;
    tally->bytes += bytes;
    return block;
}

size_t ledger_remove(const void *block)
{
    uint32_t *slot = block ? find_slot(block) : NULL;

    if (!slot || slot[0] == 0)
        return 0;
    size_t bytes = slot[0] % CONTINUED;
    if (slot[0] & CONTINUED) {
        bytes |= (size_t)slot[1] << LOW_BITS;
        slot[1] = 0;
    }
    slot[0] = 0;
    live_bytes -= bytes;
    return bytes;
}
