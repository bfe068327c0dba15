/* The launcher's reading of /proc. */
#pragma once

#include <sys/types.h>

#include "auditor/experiment/launcher/protocol.h"

/* Sends `signal` (0: none) to every living descendant. Gives their number, and the name of one. */
uint32_t proc_signal_descendants(int signal, char name[static 16]);

/* What the descendants are doing. */
struct activity {
    uint64_t ticks; /* of the CPU, so far */
    bool stopped;   /* one of them is */
    bool works;     /* one of them runs, or waits for a disk */
    bool may_wake;  /* one of their threads may be waiting for a time, or for something outside */
};

/* Reads only their own files, as a command may be being timed. */
struct activity proc_read_activity(void);

/* Fills in the scheduler's figures for a process that has exited and is not yet reaped. */
void proc_read_scheduling(pid_t pid, struct launch_result *result);

/* The time that its first thread has waited for a CPU, and had one; -1 if that is not known. */
int64_t proc_queued_ns(pid_t pid, int64_t *out_cpu_ns);
