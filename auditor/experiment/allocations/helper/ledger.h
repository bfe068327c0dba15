/*
 * The books of the counting library. It runs inside malloc in any thread, and after fork: so it
 * takes no lock and never allocates.
 */
#pragma once

#include <stddef.h>

#include "auditor/experiment/allocations/tally.h"

#define EXPORTED __attribute__((visibility("default")))

/* Sets the function pointer `field` of `table` to the definition that ours hides. */
#define FIND_NEXT(table, field) ledger_find_next(&(table).field, #field)
void ledger_find_next(void *pointer, const char *name);

/* Where counts go: a tally of its own until ledger_attach has found the shared one. */
struct tally *ledger_tally(void);
void ledger_attach(void);

/* Counts an allocation, unless `block` is NULL. Returns `block`. */
void *ledger_add(void *block, size_t bytes);

/* Call it before the block is freed. Returns its size; 0 for one that the ledger never saw. */
size_t ledger_remove(const void *block);

/* Undoes ledger_remove. */
void ledger_restore(const void *block, size_t bytes);

/* Tries the hidden allocator, without counting. */
bool malloc_would_succeed(size_t size);
