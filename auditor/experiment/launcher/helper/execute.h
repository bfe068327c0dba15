/* Starting, timing and ending one command. */
#pragma once

#include "auditor/experiment/launcher/protocol.h"

/* Ends the execution, and allows no other. It also comes when benchvet is gone. */
#define GIVE_UP_SIGNAL SIGUSR2

/* Once, before the first execution. */
void execute_prepare(void);

/* The command gets the launcher's own standard streams. */
struct launch_result execute(const struct launch_request *request, const char *path,
                             char *const *arguments, char *const *variables);

/*
 * Reaps the processes that were left running as they end, until none is left or `socket` is
 * readable: a hook may be waiting for one to be gone. Returns the CPU time that they used.
 */
int64_t execute_tend_strays(int socket);
