/* /proc/PID/stat, of a process or of one of its threads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    TASK_NAME_SIZE = 64 /* the kernel's workers have longer names than programs can */
};

/* A number that is negative or beyond belief reads as 0. */
struct task_stat {
    int id, parent;
    int threads;
    int cpu; /* where it last ran */
    bool runnable;
    int64_t started_ticks;     /* since boot */
    int64_t cpu_ticks;         /* user and system time */
    int64_t children_ticks;    /* the same, of the descendants that it has waited for */
    char name[TASK_NAME_SIZE]; /* any bytes */
};

bool task_stat_parse(const char *line, struct task_stat *out);

/* A line with what the audit needs, as a process of one thread, and nothing else. */
char *task_stat_format(const struct task_stat *task);
