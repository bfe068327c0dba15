/*
 * A cheap way to notice that a setting changed: the few kernel files that tools and people switch.
 * A program's write to one wakes the daemon at once; what the kernel or the firmware changes by
 * itself is found by reading them again.
 */
#pragma once

#include "probes/machine/sysroot.h"

struct tripwire {
    const struct sysroot *root;
    int inotify; /* readable once one of the files was written to; -1 if the kernel refuses it */
    struct pairs files; /* path to content */
};

/* Finds the files that the machine has, and notes their contents. CPUs and supplies come and go. */
void tripwire_renew(struct tripwire *tripwire);
void tripwire_clear(struct tripwire *tripwire);

/* Reads them all, and tells whether any differs from the last time. */
bool tripwire_tripped(struct tripwire *tripwire);
