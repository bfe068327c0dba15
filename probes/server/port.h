/* Who listens on a TCP port, from the kernel's tables: nothing is sent to it. */
#pragma once

#include "probes/machine/sysroot.h"

/* `{0}` is a free port. */
struct port {
    /* On any address of IPv4 or IPv6, named as under /proc/PID/fd: "socket:[1234]". */
    struct strlist listeners;
    bool lingering; /* closed connections still hold it */
};

int port_observe(const struct sysroot *root, unsigned number, struct port *out, struct error *err);
void port_clear(struct port *port);
