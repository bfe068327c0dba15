/* Seeded random numbers (SplitMix64): one seed gives one sequence on every machine and release. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct random {
    uint64_t state; /* any value is a good seed */
};

uint64_t random_next(struct random *random);
uint64_t random_below(struct random *random, uint64_t bound); /* 0 to bound - 1; bound > 0 */
double random_unit(struct random *random);                    /* in (0, 1) */
void random_shuffle(struct random *random, size_t *items, size_t count);

/* From the kernel, for seeds and ids. */
uint64_t random_entropy(void);
