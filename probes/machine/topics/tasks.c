/* One look at the other processes: who runs on a sibling thread, and which daemons do. */
#include <unistd.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/daemons.h"
#include "probes/machine/probe.h"
#include "probes/machine/task_stat.h"

#define OUT_OF_SIGHT "other processes are out of sight"

struct census {
    bool wants_threads;
    bool saw_init;
    struct strlist daemons;
    struct cpuset busy;
};

static void census_clear(struct census *census)
{
    strlist_clear(&census->daemons);
}

/* Gives the number of threads of the task's process; 0 if it has gone. */
static int count_task(const struct sysroot *root, const char *folder, const char *id,
                      struct census *census)
{
    AUTO_FREE char *line = sysroot_text(root, "%s/%s/stat", folder, id);
    struct task_stat task;
    const bool whole = task_stat_parse(line, &task);
    /* A capture may hold only the names. */
    AUTO_FREE char *name =
        whole ? xstrdup(task.name) : sysroot_text(root, "%s/%s/comm", folder, id);

    if (name && daemon_is_watched(name))
        strlist_add(&census->daemons, name);
    if (!whole)
        return 0;
    census->saw_init |= task.pid == 1;
    if (task.runnable)
        cpuset_add(&census->busy, task.cpu);
    return task.threads;
}

static void take_census(const struct sysroot *root, struct census *census)
{
    const int64_t self = !root->captured ? getpid() : 0;
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(root, &names, "proc");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *folder = xasprintf("proc/%s/task", names.items[i]);
        AUTO(strlist) struct strlist threads = {0};
        int64_t pid;

        if (parse_i64(names.items[i], &pid) && pid != self &&
            count_task(root, "proc", names.items[i], census) > 1 && census->wants_threads)
            sysroot_list(root, &threads, "%s", folder);
        for (size_t k = 0; k < threads.count; k++)
            count_task(root, folder, threads.items[k], census);
    }
}

static void record_power_managers(struct machine *machine, const struct census *census,
                                  bool complete)
{
    AUTO(strlist) struct strlist active = {0};

    for (const struct power_manager *row = power_managers; row->name; row++) {
        if (strlist_contains(&census->daemons, row->process) ||
            (row->folder && sysroot_exists(machine->root, "%s", row->folder)))
            strlist_add(&active, row->name);
    }
    if (complete || active.count)
        facts_set_list(machine->facts, FACT_POWER_MANAGERS, &active);
    else
        facts_mark(machine->facts, FACT_POWER_MANAGERS, FACT_ABSENT, OUT_OF_SIGHT);
}

void probe_tasks(struct machine *machine)
{
    const char *container = facts_text(machine->facts, FACT_SYSTEM_CONTAINER);
    AUTO(census) struct census census = {0};
    struct cpuset siblings = {0};
    int64_t running = 1;

    if (!machine->policies.count)
        facts_mark(machine->facts, FACT_POWER_MANAGERS, FACT_ABSENT, NO_FREQUENCY_DRIVER);
    if (!machine->policies.count && !probe_wants_neighbours(machine))
        return;
    facts_cpus(machine->facts, FACT_PROCESS_SIBLINGS, &siblings);
    facts_integer(machine->facts, FACT_SYSTEM_RUNNING, &running);
    census.wants_threads = running && (cpuset_count(&siblings) || machine->exhaustive);
    take_census(machine->root, &census);

    /* Finding something counts anywhere; finding nothing, only where every process is seen. */
    const bool complete = census.saw_init && (!container || text_equal(container, "none"));
    if (machine->policies.count)
        record_power_managers(machine, &census, complete);
    if (!probe_wants_neighbours(machine))
        return;

    const struct cpuset busy = cpuset_and(&census.busy, &siblings);
    const bool irqbalance = strlist_contains(&census.daemons, IRQBALANCE);
    if (complete || !running || cpuset_count(&busy))
        facts_set_cpus(machine->facts, FACT_PROCESS_BUSY_SIBLINGS, &busy);
    else
        facts_mark(machine->facts, FACT_PROCESS_BUSY_SIBLINGS, FACT_ABSENT, OUT_OF_SIGHT);
    if (complete || irqbalance)
        facts_set_bool(machine->facts, FACT_SYSTEM_IRQBALANCE, irqbalance);
    else
        facts_mark(machine->facts, FACT_SYSTEM_IRQBALANCE, FACT_ABSENT, OUT_OF_SIGHT);
}
