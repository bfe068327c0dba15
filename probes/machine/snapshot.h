/* A copy of what the probes read, fit to be shared. */
#pragma once

#include "probes/machine/sysroot.h"

/*
 * Adds each file's content under its path, and "" under "PATH/" for a folder: enough to audit any
 * choice of CPUs. Serial numbers and the names of hosts, disks, devices, cgroups and processes are
 * left out. `sysroot` is NULL for the live machine.
 */
int snapshot_take(const char *sysroot, struct pairs *files, struct error *err);
