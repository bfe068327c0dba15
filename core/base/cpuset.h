/* A set of CPU numbers, held by value. `{0}` is empty. */
#pragma once

#include "core/base/memory.h"

enum {
    CPUSET_MAX = 8192 /* the kernel's largest NR_CPUS */
};

/* Laid out like the mask of sched_setaffinity. */
struct cpuset {
    unsigned long words[CPUSET_MAX / (8 * sizeof(unsigned long))];
};

#define CPUSET_FOREACH(cpu, set) \
    for (int cpu = cpuset_next((set), -1); cpu >= 0; cpu = cpuset_next((set), cpu))

void cpuset_add(struct cpuset *set, int cpu); /* ignores a number out of range */
void cpuset_remove(struct cpuset *set, int cpu);
bool cpuset_has(const struct cpuset *set, int cpu);
int cpuset_count(const struct cpuset *set);
int cpuset_next(const struct cpuset *set, int after); /* -1 past the last; start from -1 */
int cpuset_last(const struct cpuset *set);            /* -1 if empty */
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
bool cpuset_overlap(const struct cpuset *a, const struct cpuset *b);
bool cpuset_within(const struct cpuset *part, const struct cpuset *whole);
struct cpuset cpuset_and(const struct cpuset *a, const struct cpuset *b);
struct cpuset cpuset_or(const struct cpuset *a, const struct cpuset *b);
struct cpuset cpuset_minus(const struct cpuset *a, const struct cpuset *b);

/*
 * Reads the kernel's list syntax: "1,4-7", "0-7:2/4", and "" for none. `last_cpu` is what "N" and
 * "all" refer to, and the highest number allowed; pass -1 if unknown, which refuses those words.
 */
bool cpuset_parse(const char *text, int last_cpu, struct cpuset *out);

/* Reads a hexadecimal mask in comma-separated groups of 32 bits: "00000001,0000000f". */
bool cpuset_parse_mask(const char *text, struct cpuset *out);

/* "0-3,8"; "" when empty. */
char *cpuset_format(const struct cpuset *set);

/* The calling thread's affinity. The kernel silently cuts a request to the cpuset: read it back. */
bool cpuset_get_affinity(struct cpuset *out);
bool cpuset_set_affinity(const struct cpuset *set);
