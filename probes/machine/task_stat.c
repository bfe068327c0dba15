#include "probes/machine/task_stat.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "probes/machine/daemons.h"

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
    FIELD_CPU = 39,
};

static int64_t number(const char *field, int64_t max)
{
    const int64_t value = strtoll(field, NULL, 10);

    return value > 0 && value <= max ? value : 0;
}

/* The name may itself hold spaces and parentheses, so it ends at the last ")". */
bool task_stat_parse(const char *line, struct task_stat *out)
{
    const char *open = strchr(line, '('), *close = strrchr(line, ')');
    const char *fields[FIELD_CPU + 1], *at = close;

    if (!open || !close || close < open)
        return false;
    for (int field = FIELD_STATE; field <= FIELD_CPU; field++) {
        if (!(at = strchr(at, ' ')))
            return false;
        fields[field] = ++at;
    }
    *out = (struct task_stat){
        .id = (int)number(line, INT_MAX),
        .parent = (int)number(fields[FIELD_PARENT], INT_MAX),
        .threads = (int)number(fields[FIELD_THREADS], INT_MAX),
        .cpu = (int)number(fields[FIELD_CPU], INT_MAX),
        .runnable = *fields[FIELD_STATE] == 'R',
        .started_ticks = number(fields[FIELD_STARTED], TICKS_MAX),
        .cpu_ticks =
            number(fields[FIELD_USER], TICKS_MAX) + number(fields[FIELD_SYSTEM], TICKS_MAX),
        .children_ticks = number(fields[FIELD_CHILDREN_USER], TICKS_MAX) +
                          number(fields[FIELD_CHILDREN_SYSTEM], TICKS_MAX),
    };
    snprintf(out->name, sizeof out->name, "%.*s", (int)(close - open - 1), open + 1);
    return true;
}

char *task_stat_format(const struct task_stat *task)
{
    struct strbuf line = {0};

    strbuf_printf(&line, "%d (%s) %c", task->id,
                  daemon_is_watched(task->name) ? task->name : "task", task->runnable ? 'R' : 'S');
    for (int field = FIELD_STATE + 1; field <= FIELD_CPU; field++)
        strbuf_printf(&line, " %d", field == FIELD_CPU ? task->cpu : field == FIELD_THREADS);
    return strbuf_take(&line);
}
