#include "probes/server/server.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/noise/processes.h"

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
static bool read_table(const char *path, unsigned number, struct port *out)
{
    FILE *table = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    size_t size = 0;

    if (!table)
        return false;
    while (getline(&line, &size, table) > 0)
        read_line(line, number, out);
    fclose(table);
    return true;
}

int port_observe(unsigned number, struct port *out, struct error *err)
{
    if (!read_table("/proc/net/tcp", number, out))
        return error_errno(err, "cannot read /proc/net/tcp, to see who listens on port %u", number);
    read_table("/proc/net/tcp6", number, out); /* a kernel may have no IPv6 */
    return 0;
}

void port_clear(struct port *port)
{
    strlist_clear(&port->listeners);
    port->lingering = false;
}

static bool is_below(const struct process_table *table, const struct task_stat *entry, int top)
{
    return entry->pid != top && process_is_within(table, entry, top);
}

/* The table counts in ticks of 10 ms, and a process's clock in nanoseconds. */
static int64_t own_cpu_ns(const struct task_stat *entry)
{
    struct timespec used;
    clockid_t clock;

    if (clock_getcpuclockid(entry->pid, &clock) != 0 || clock_gettime(clock, &used) < 0)
        return entry->cpu_ns;
    return used.tv_sec * NS_PER_S + used.tv_nsec;
}

int64_t tree_cpu_ns(int top)
{
    AUTO(process_table) struct process_table table = process_table_read(&sysroot_live);
    int64_t cpu_ns = 0;

    for (size_t i = 0; i < table.count; i++) {
        const struct task_stat *entry = &table.items[i];

        if (entry->ignores_children && is_below(&table, entry, top))
            return -1;
        if (process_is_within(&table, entry, top))
            cpu_ns += entry->children_ns + (entry->pid == top ? 0 : own_cpu_ns(entry));
    }
    return cpu_ns;
}

/*
 * Forked workers share their parent's heap, so each has only its proportional part of that. Parts
 * of mapped files would depend on what else runs; the workers map the same ones, so the largest
 * total stands for all.
 */
int64_t tree_peak_bytes(int top)
{
    AUTO(process_table) struct process_table table = process_table_read(&sysroot_live);
    int64_t own_bytes = 0, file_bytes = 0;

    for (size_t i = 0; i < table.count; i++) {
        if (!is_below(&table, &table.items[i], top))
            continue;

        AUTO_FREE char *status = sysroot_text(&sysroot_live, "proc/%d/status", table.items[i].pid);
        AUTO_FREE char *parts =
            sysroot_text(&sysroot_live, "proc/%d/smaps_rollup", table.items[i].pid);
        const int64_t mapped_bytes = field_bytes(status, "RssFile", 0);

        own_bytes += field_bytes(status, "VmHWM", 0) - field_bytes(status, "VmRSS", 0) +
                     field_bytes(parts, "Pss_Anon", field_bytes(status, "RssAnon", 0)) +
                     field_bytes(parts, "Pss_Shmem", field_bytes(status, "RssShmem", 0));
        file_bytes = mapped_bytes > file_bytes ? mapped_bytes : file_bytes;
    }
    return own_bytes + file_bytes;
}

static void list_open_files(int pid, struct strlist *out)
{
    const struct label folder = label_printf("/proc/%d/fd", pid);
    AUTO(strlist) struct strlist numbers = {0};

    folder_list(folder.text, &numbers, NULL);
    for (size_t i = 0; i < numbers.count; i++) {
        AUTO_FREE char *link = path_from(folder.text, numbers.items[i]);
        char name[64] = "";

        if (readlink(link, name, sizeof name - 1) > 0)
            strlist_add(out, name);
    }
}

bool tree_holds(int top, const struct strlist *files)
{
    AUTO(process_table) struct process_table table = process_table_read(&sysroot_live);
    AUTO(strlist) struct strlist held = {0};

    for (size_t i = 0; i < table.count; i++)
        if (is_below(&table, &table.items[i], top))
            list_open_files(table.items[i].pid, &held);
    for (size_t i = 0; i < files->count; i++)
        if (!strlist_contains(&held, files->items[i]))
            return false;
    return true;
}
