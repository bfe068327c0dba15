/* Who used the CPUs between two looks at the process table. */
#pragma once

#include "probes/machine/task_stat.h"

enum {
    BUSIEST_MAX = 8,
};

/* Sorted by pid. `{0}` is empty. */
struct process_table {
    struct task_stat *items;
    size_t count;
    int self; /* our pid; 0 in a capture */
};

/* Lists the processes that this user may see. */
struct process_table process_table_read(const struct sysroot *root);
void process_table_clear(struct process_table *table);

/* Whether it is the process `top`, or descends from that. */
bool process_is_within(const struct process_table *table, const struct task_stat *entry, int top);

/* The processes of one name, with their children that came and went in between. */
struct busy_process {
    char name[TASK_NAME_SIZE]; /* any bytes: make it printable before showing it */
    int64_t cpu_ns;
};

struct process_usage {
    struct busy_process busiest[BUSIEST_MAX]; /* busiest first; never us or our descendants */
    size_t count;
    int64_t others_ns; /* of all the others, listed or not */
    int64_t own_ns;    /* of this process and its living descendants */
};

/* Counts the processes that last ran on one of `cpus`; all of them if that is NULL. */
struct process_usage process_usage_between(const struct process_table *before,
                                           const struct process_table *after,
                                           const struct cpuset *cpus);

/* The first few that matter, as printable shares of one CPU: "cc1 97%, sshd 2%". May be "". */
char *process_usage_describe(const struct process_usage *usage, int64_t span_ns);
