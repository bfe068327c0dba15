/* The little that the audit needs of /proc/PID/stat. */
#pragma once

#include <stdbool.h>

struct task_stat {
    long id;
    long threads;
    long cpu; /* where it last ran */
    bool runnable;
    bool is_irqbalance;
};

bool task_stat_parse(const char *line, struct task_stat *out);

/* A line that reads back the same, as a process of one thread, and says nothing else. */
char *task_stat_format(const struct task_stat *task);
