/* The living descendants of a process, taken together. The process itself is not among them. */
#pragma once

#include "probes/machine/sysroot.h"

/* User and system time so far, that of descendants which ended and were waited for included. */
int64_t tree_cpu_ns(const struct sysroot *root, int top);

/* The sum of their peaks of resident memory, with the pages that they share counted once. */
int64_t tree_peak_bytes(const struct sysroot *root, int top);

/* Whether each of these, such as "socket:[1234]", is open in one of them. */
bool tree_holds(const struct sysroot *root, int top, const struct strlist *files);
