/* Which allocator serves a program, and whether a preload could change that. */
#pragma once

#include "probes/program/binary.h"
#include "probes/program/target.h"

#define ALLOCATOR_GLIBC "glibc"
#define ALLOCATOR_MUSL "musl"
#define ALLOCATOR_GO "go"
#define ALLOCATOR_CUSTOM "custom"

/* An allocator that comes as a library. Each list is NULL after its last item. */
struct known_allocator {
    const char *name;
    const char *package;    /* Debian's */
    const char *sonames[5]; /* in the order to try */
    const char *entries[6]; /* functions that only it has, and that allocate */
    const char *marks[3];   /* text that survives stripping, for binary_has_mark */
};

/* Ends with `{0}`. */
extern const struct known_allocator known_allocators[];

struct allocator {
    const char *name; /* NULL if unknown */
    char *evidence;   /* or why it is unknown */
    char *preloaded;  /* the path of the library, if it serves because it is preloaded */
    char *obstacle;   /* why no preloaded allocator would serve the program; NULL if one would */
    char *preload_failure; /* the entry of LD_PRELOAD that does not load; or NULL */
    char *preload_ignored; /* the entry that loads in vain; or NULL. Both with the cause */
};

/* `binary` is the target's. */
struct allocator allocator_identify(const struct target *target, const struct binary *binary);

/* The same, opening the binary. Fails, with the reason, if there is none. */
int allocator_of_target(const struct target *target, struct allocator *out, struct error *err);

void allocator_clear(struct allocator *allocator);
