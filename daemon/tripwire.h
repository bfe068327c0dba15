/*
 * A cheap way to notice that a setting changed: the few kernel files that tools and people switch.
 * A program's write to one wakes the daemon at once; what the kernel or the firmware changes by
 * itself is found by reading them again.
 */
#pragma once

#include "probes/machine/sysroot.h"

struct tripwire;

/* Finds the files that this machine has, and notes their contents. `root` must outlive it. */
struct tripwire *tripwire_new(const struct sysroot *root);
void tripwire_free(struct tripwire *tripwire);
DEFINE_SCOPED(tripwire);

/* Finds them again, as CPUs and power supplies come and go. */
void tripwire_renew(struct tripwire *tripwire);

/* Readable once one of them was written to; -1 without inotify. */
int tripwire_descriptor(const struct tripwire *tripwire);

/* Reads them all, and tells whether any differs from the last time. */
bool tripwire_tripped(struct tripwire *tripwire);
