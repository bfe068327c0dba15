/*
 * A server under test, from the kernel's tables: nothing is sent to it. Its tree is the living
 * descendants of the process `top`, which is not among them itself.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* `{0}` is a free port. */
struct port {
    /* On any address of IPv4 or IPv6, named as under /proc/PID/fd: "socket:[1234]". */
    struct strlist listeners;
    bool lingering; /* closed connections still hold it */
};

/* Who listens on a TCP port. */
int port_observe(unsigned number, struct port *out, struct error *err);
void port_clear(struct port *port);

/* User and system time so far, also of those that ended; -1 if the kernel forgets such times. */
int64_t tree_cpu_ns(int top);

/* The sum of their peaks of resident memory, with the pages that they share counted once. */
int64_t tree_peak_bytes(int top);

/* Whether each of these, such as "socket:[1234]", is open in one of them. */
bool tree_holds(int top, const struct strlist *files);
