/* One look at the other processes: who runs on a sibling thread, and whether irqbalance does. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/parse.h"
#include "core/text.h"
#include "probes/machine/probe.h"

#define OUT_OF_SIGHT "other processes are out of sight"

/* Columns of /proc/PID/stat, counted from the state, which follows the name. */
enum {
    COLUMN_THREADS = 17,
    COLUMN_CPU = 36,
};

struct census {
    bool wants_threads;
    bool saw_init;
    bool saw_irqbalance;
    struct cpuset busy;
};

/* The name may hold spaces and brackets, so it ends at the last bracket. */
static const char *column(const char *stat, int index)
{
    const char *at = strrchr(stat, ')');

    for (int i = 0; at && i <= index; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : "";
}

static void count_task(const char *stat, struct census *census)
{
    const char *cpu = column(stat, COLUMN_CPU);

    if (*column(stat, 0) == 'R' && *cpu)
        cpuset_add(&census->busy, (int)strtol(cpu, NULL, 10));
}

static void count_threads(const struct sysroot *root, const char *pid, struct census *census)
{
    AUTO(strlist) struct strlist threads = {0};

    sysroot_list(root, &threads, "proc/%s/task", pid);
    for (size_t i = 0; i < threads.count; i++) {
        AUTO_FREE char *stat = sysroot_text(root, "proc/%s/task/%s/stat", pid, threads.items[i]);

        if (stat)
            count_task(stat, census);
    }
}

static void take_census(const struct sysroot *root, struct census *census)
{
    const int64_t self = sysroot_is_live(root) ? getpid() : 0;
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(root, &names, "proc");
    for (size_t i = 0; i < names.count; i++) {
        int64_t pid;

        if (!parse_i64(names.items[i], &pid) || pid == self)
            continue;

        AUTO_FREE char *stat = sysroot_text(root, "proc/%s/stat", names.items[i]);
        if (!stat)
            continue;
        census->saw_init |= pid == 1;
        census->saw_irqbalance |= strstr(stat, " (irqbalance) ") != NULL;
        count_task(stat, census);
        if (census->wants_threads && strtol(column(stat, COLUMN_THREADS), NULL, 10) > 1)
            count_threads(root, names.items[i], census);
    }
}

void probe_tasks(struct machine *machine)
{
    const char *container = facts_text(machine->facts, FACT_SYSTEM_CONTAINER);
    struct cpuset siblings = {0};
    struct census census = {0};
    int64_t running = 1;

    if (!probe_wants_neighbours(machine))
        return;
    facts_cpus(machine->facts, FACT_PROCESS_SIBLINGS, &siblings);
    facts_integer(machine->facts, FACT_SYSTEM_RUNNING, &running);
    census.wants_threads = running && (cpuset_count(&siblings) || machine->request->exhaustive);
    take_census(machine->root, &census);

    /* Finding something counts anywhere; finding nothing, only where every process is seen. */
    const bool complete = census.saw_init && (!container || text_equal(container, "none"));
    const struct cpuset busy = cpuset_and(&census.busy, &siblings);
    if (complete || !running || cpuset_count(&busy))
        facts_set_cpus(machine->facts, FACT_PROCESS_BUSY_SIBLINGS, &busy);
    else
        facts_mark(machine->facts, FACT_PROCESS_BUSY_SIBLINGS, FACT_ABSENT, OUT_OF_SIGHT);
    if (complete || census.saw_irqbalance)
        facts_set_bool(machine->facts, FACT_SYSTEM_IRQBALANCE, census.saw_irqbalance);
    else
        facts_mark(machine->facts, FACT_SYSTEM_IRQBALANCE, FACT_ABSENT, OUT_OF_SIGHT);
}
