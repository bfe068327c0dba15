/* The libraries that a dynamic program would load, as the dynamic loader itself lists them. */
#pragma once

#include "probes/program/binary.h"
#include "probes/program/target.h"

struct library {
    char *path;
    bool preloaded; /* by LD_PRELOAD or /etc/ld.so.preload */
};

struct libraries {
    struct library *items; /* in the order in which symbols are looked up */
    size_t count;
    char *failure;         /* why the list is incomplete; or NULL */
    char *preload_failure; /* names an entry of LD_PRELOAD that does not load, and why; or NULL */
};

/* Runs no code of the program or its libraries. `binary` is the target's, with an interpreter. */
struct libraries libraries_list(const struct target *target, const struct binary *binary);
void libraries_clear(struct libraries *libraries);
