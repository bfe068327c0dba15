/* The daemon as a process: its lock file, its socket, and the loop that drives the monitor. */
#pragma once

#include <sys/types.h>

#include "daemon/monitor.h"

/* Runs until SIGTERM, SIGINT or SIGHUP. -EEXIST if another daemon keeps that history. */
int daemon_run(const struct monitor_config *config, struct error *err);

/* The same in the background. Returns when it is answering, or with the error that stopped it. */
int daemon_start(const struct monitor_config *config, pid_t *out_pid, struct error *err);
