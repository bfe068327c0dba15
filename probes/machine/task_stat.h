/* /proc/PID/stat, of a process or of one of its threads. */
#pragma once

#include "probes/machine/sysroot.h"

enum {
    TASK_NAME_SIZE = 64 /* the kernel's workers have longer names than programs can */
};

/* A number that is negative or beyond belief reads as 0. */
struct task_stat {
    int pid, parent;
    int threads;
    int cpu; /* where it last ran */
    bool runnable;
    bool ignores_children;     /* SIGCHLD, so the kernel forgets their times when they end */
    int64_t started;           /* in ticks since boot; tells apart two holders of one pid */
    int64_t cpu_ns;            /* user and system time */
    int64_t children_ns;       /* the same, of the descendants that it has waited for */
    char name[TASK_NAME_SIZE]; /* any bytes */
};

/* `line` may be NULL. */
bool task_stat_parse(const char *line, struct task_stat *out);

/* All zero if the process has gone. */
struct task_stat task_stat_read(const struct sysroot *root, int pid);

/* A line with what the audit needs, as a process of one thread under that `name`. */
char *task_stat_format(const struct task_stat *task, const char *name);

/* The unit of the times in /proc. */
int64_t tick_ns(void);
