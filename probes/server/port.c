#include "probes/server/port.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The columns of /proc/net/tcp. */
enum {
    COLUMN_LOCAL = 1, /* ADDRESS:PORT, in hexadecimal like the state */
    COLUMN_STATE = 3,
    COLUMN_INODE = 9,
};

static void read_line(const char *line, unsigned number, struct port *out)
{
    AUTO(strlist) struct strlist columns = {0};

    strlist_split(&columns, line, " ");

    const char *colon =
        columns.count > COLUMN_INODE ? strchr(columns.items[COLUMN_LOCAL], ':') : NULL;
    if (!colon || strtoul(colon + 1, NULL, 16) != number)
        return;
    if (strtol(columns.items[COLUMN_STATE], NULL, 16) == TCP_LISTEN)
        strlist_add_owned(&out->listeners, xasprintf("socket:[%s]", columns.items[COLUMN_INODE]));
    else
        out->lingering = true;
}

/* By lines: after a load test the table may hold a hundred thousand closed connections. */
static bool read_table(const struct sysroot *root, const char *name, unsigned number,
                       struct port *out)
{
    const int fd = sysroot_descriptor(root, O_RDONLY, "proc/net/%s", name);
    FILE *table = fd < 0 ? NULL : fdopen(fd, "r");
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    if (!table)
        return false;
    while (getline(&line, &size, table) > 0)
        read_line(line, number, out);
    fclose(table);
    return true;
}

int port_observe(const struct sysroot *root, unsigned number, struct port *out, struct error *err)
{
    if (!read_table(root, "tcp", number, out))
        return error_errno(err, "cannot read /proc/net/tcp, to see who listens on port %u", number);
    read_table(root, "tcp6", number, out); /* a kernel may have no IPv6 */
    return 0;
}

void port_clear(struct port *port)
{
    strlist_clear(&port->listeners);
    port->lingering = false;
}
