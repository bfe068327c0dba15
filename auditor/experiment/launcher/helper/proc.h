/* The launcher's reading of /proc. */
#pragma once

#include <sys/types.h>

#include "auditor/experiment/launcher/protocol.h"

/* Sends `signal` (0: none) to every living descendant. Gives their number, and the name of one. */
uint32_t proc_signal_descendants(int signal, char name[static 16]);

/* Fills in the scheduler's figures for a process that has exited and is not yet reaped. */
void proc_read_scheduling(pid_t pid, struct launch_result *result);
