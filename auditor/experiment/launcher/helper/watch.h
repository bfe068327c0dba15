/*
 * Logs the files that this process's descendants open, execute, rename or link. A seccomp filter
 * holds each such call until a thread of ours has seen it. That needs no privilege, and unlike a
 * preload it sees static programs. A filter is never lifted, so this launcher is for one execution.
 */
#pragma once

/*
 * Where watching is impossible, or would take a program's privileges away, it logs why and sends
 * this process `give_up_signal`.
 */
void watch_start(int log_fd, int give_up_signal);
