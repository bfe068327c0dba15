/*
 * What benchvet and its launcher say to each other, over a stream socket. The launcher is started
 * as `benchvet-launcher SOCKET_FD LOG_FD LINKS`, and first sends LAUNCHER_PROTOCOL as an int32_t.
 * With a LOG_FD other than -1 it watches its commands, and records their links in the folder LINKS.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#define LAUNCHER_NAME "benchvet-launcher"

/* Queued to end an execution early. Its value is launch_abort_value(). */
#define LAUNCHER_ABORT_SIGNAL SIGUSR1

enum {
    LAUNCHER_PROTOCOL = 5,
    LAUNCH_STREAMS = 3, /* stdin, stdout, stderr */
    LAUNCH_COMMANDS_MAX = 16,
    LAUNCH_SERIAL_MASK = 0xffffff,
    LAUNCH_SIGNAL_BITS = 7,
};

/*
 * Comes with the three streams as SCM_RIGHTS, and is followed by its commands. They are executed in
 * order, until one does anything but end quickly and quietly with status 0. Then a `launch_answer`
 * goes back.
 */
struct launch_request {
    int64_t timeout_ns; /* of each command; 0: none */
    uint32_t serial;    /* from 1, so that a late abort cannot hit the next request */
    uint32_t commands;  /* 1 to LAUNCH_COMMANDS_MAX */
    bool keep_strays;
    bool times_wakeup; /* which costs the timed span a few microseconds */
};

enum launch_switch {
    LAUNCH_ASLR,
    LAUNCH_THP,
    LAUNCH_SSBD,
    LAUNCH_STIBP,
    LAUNCH_SWITCH_COUNT,
};

/* The launcher takes these on before the timed span, and the command inherits them. */
struct launch_conditions {
    uint32_t first_cpu, cpu_count; /* a count of 0 leaves the affinity */
    bool set[LAUNCH_SWITCH_COUNT]; /* the others are left */
    bool on[LAUNCH_SWITCH_COUNT];
};

/* Followed by strings, each ending in NUL: directory or "", path, arguments, environment. */
struct launch_command {
    uint32_t argument_count;
    uint32_t variable_count;
    uint32_t text_bytes;
    struct launch_conditions conditions;
};

struct launch_result {
    int64_t wall_ns;
    int64_t runqueue_wait_ns; /* of the main thread; -1 if the kernel does not say */
    int64_t main_cpu_ns;      /* likewise */
    int64_t migrations;       /* likewise */
    int64_t orphan_cpu_ns;    /* used by descendants that the command did not wait for */
    int64_t
        wakeup_ns; /* of `wall_ns`: the launcher's own wait for a CPU afterwards, if asked for */
    struct rusage usage;
    int32_t wait_status;
    int32_t exec_errno; /* why it did not start, or 0 */
    bool timed_out;
    bool aborted;
    bool stopped;    /* it or a descendant stayed stopped, and all were killed for that */
    uint32_t strays; /* descendants that outlived it */
    char stray_name[16];
};

/* `signal` is forwarded to the command's tree before the KILL; 0 forwards nothing. */
static inline int launch_abort_value(uint32_t serial, int signal)
{
    return (int)((serial & LAUNCH_SERIAL_MASK) << LAUNCH_SIGNAL_BITS) | signal;
}

struct launch_answer {
    uint32_t count;
    struct launch_result results[LAUNCH_COMMANDS_MAX];
};
