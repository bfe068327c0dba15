#include "probes/machine/task_stat.h"

#include <stdlib.h>
#include <string.h>

#include "core/strbuf.h"

/* Counted from the state, which follows the name. */
enum {
    COLUMN_THREADS = 17,
    COLUMN_CPU = 36,
};

/* The name may hold spaces and brackets, so it ends at the last bracket. */
static const char *column(const char *line, int index)
{
    const char *at = strrchr(line, ')');

    for (int i = 0; at && i <= index; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : NULL;
}

bool task_stat_parse(const char *line, struct task_stat *out)
{
    const char *state = column(line, 0), *threads = column(line, COLUMN_THREADS);
    const char *cpu = column(line, COLUMN_CPU);

    if (!state || !threads || !cpu)
        return false;
    *out = (struct task_stat){.id = strtol(line, NULL, 10),
                              .threads = strtol(threads, NULL, 10),
                              .cpu = strtol(cpu, NULL, 10),
                              .runnable = *state == 'R',
                              .is_irqbalance = strstr(line, " (irqbalance) ") != NULL};
    return true;
}

char *task_stat_format(const struct task_stat *task)
{
    struct strbuf line = {0};

    strbuf_printf(&line, "%ld (%s) %c", task->id, task->is_irqbalance ? "irqbalance" : "task",
                  task->runnable ? 'R' : 'S');
    for (int i = 1; i <= COLUMN_CPU; i++)
        strbuf_printf(&line, " %ld", i == COLUMN_CPU ? task->cpu : i == COLUMN_THREADS);
    return strbuf_take(&line);
}
