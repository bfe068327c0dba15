#include "probes/machine/task_stat.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/strbuf.h"

/* Thirty years of CPU time: a few of these still add up in nanoseconds. */
#define TICKS_MAX INT64_C(100000000000)

/* Numbered as in proc(5). */
enum field {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_CHILDREN_USER = 16,
    FIELD_CHILDREN_SYSTEM = 17,
    FIELD_THREADS = 20,
    FIELD_STARTED = 22,
    FIELD_IGNORED = 33,
    FIELD_CPU = 39,
};

int64_t tick_ns(void)
{
    return NS_PER_S / sysconf(_SC_CLK_TCK);
}

static int64_t number(const char *field, int64_t max)
{
    const int64_t value = strtoll(field, NULL, 10);

    return value > 0 && value <= max ? value : 0;
}

static int64_t time_ns(const char *field)
{
    return number(field, TICKS_MAX) * tick_ns();
}

/* The name may itself hold spaces and parentheses, so it ends at the last ")". */
bool task_stat_parse(const char *line, struct task_stat *out)
{
    const char *open = line ? strchr(line, '(') : NULL, *close = open ? strrchr(open, ')') : NULL;
    const char *fields[FIELD_CPU + 1], *at = close;

    if (!close)
        return false;
    for (int field = FIELD_STATE; field <= FIELD_CPU; field++) {
        if (!(at = strchr(at, ' ')))
            return false;
        fields[field] = ++at;
    }
    *out = (struct task_stat){
        .pid = (int)number(line, INT_MAX),
        .parent = (int)number(fields[FIELD_PARENT], INT_MAX),
        .threads = (int)number(fields[FIELD_THREADS], INT_MAX),
        .cpu = (int)number(fields[FIELD_CPU], INT_MAX),
        .runnable = *fields[FIELD_STATE] == 'R',
        .ignores_children = number(fields[FIELD_IGNORED], INT64_MAX) & (1 << (SIGCHLD - 1)),
        .started = number(fields[FIELD_STARTED], TICKS_MAX),
        .cpu_ns = time_ns(fields[FIELD_USER]) + time_ns(fields[FIELD_SYSTEM]),
        .children_ns =
            time_ns(fields[FIELD_CHILDREN_USER]) + time_ns(fields[FIELD_CHILDREN_SYSTEM]),
    };
    snprintf(out->name, sizeof out->name, "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

struct task_stat task_stat_read(const struct sysroot *root, int pid)
{
    AUTO_FREE char *line = sysroot_text(root, "proc/%d/stat", pid);
    struct task_stat task = {0};

    task_stat_parse(line, &task);
    return task;
}

char *task_stat_format(const struct task_stat *task, const char *name)
{
    struct strbuf line = {0};

    strbuf_printf(&line, "%d (%s) %c", task->pid, name, task->runnable ? 'R' : 'S');
    for (int field = FIELD_STATE + 1; field <= FIELD_CPU; field++)
        strbuf_printf(&line, " %d", field == FIELD_CPU ? task->cpu : field == FIELD_THREADS);
    return strbuf_take(&line);
}
