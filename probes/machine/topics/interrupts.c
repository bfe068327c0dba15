/* Device interrupts that are delivered to the benchmark's CPUs. */
#include <string.h>

#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

/* Every CPU has its own queues that cannot be moved, and are all but silent until it does I/O. */
enum {
    ACTIVE_COUNT = 1000
};

/* " 24:  1500  0  IO-APIC 4-edge ttyS0": the number, then a count for each CPU. */
static void add_if_active(const char *line, struct strlist *irqs)
{
    int64_t total = 0, count;

    line += strspn(line, " ");
    const size_t digits = strspn(line, "0123456789");
    if (!digits || line[digits] != ':')
        return;
    for (const char *at = line + digits + 1; total < ACTIVE_COUNT; total += count)
        if (!(at = count_read(at, 1, &count)) || !strchr(" \n", *at))
            return;
    strlist_add_owned(irqs, xstrndup(line, digits));
}

static bool list_active(const struct sysroot *root, struct strlist *irqs)
{
    AUTO_FREE char *table = sysroot_text(root, "proc/interrupts");

    for (const char *line = table; line; line = line_next(line))
        add_if_active(line, irqs);
    return table ? sysroot_exists(root, "proc/irq") : sysroot_list(root, irqs, "proc/irq");
}

/* The kernel picks the effective CPUs from the allowed ones; not every architecture shows them. */
static bool read_targets(const struct sysroot *root, const char *irq, struct cpuset *out)
{
    return (sysroot_cpus(root, out, "proc/irq/%s/effective_affinity_list", irq) &&
            cpuset_count(out)) ||
           sysroot_cpus(root, out, "proc/irq/%s/smp_affinity_list", irq);
}

void probe_interrupts(struct machine *machine)
{
    AUTO(strlist) struct strlist active = {0};
    AUTO(strlist) struct strlist delivered = {0};
    size_t readable = 0;

    if (!probe_wants_neighbours(machine))
        return;

    const bool listed = list_active(machine->root, &active);
    for (size_t i = 0; i < active.count; i++) {
        struct cpuset targets;

        if (!read_targets(machine->root, active.items[i], &targets))
            continue;
        readable++;
        if (cpuset_overlap(&targets, &machine->chosen))
            strlist_add(&delivered, active.items[i]);
    }
    if (listed && (readable || !active.count))
        facts_set_list(machine->facts, FACT_PROCESS_IRQS, &delivered);
    else
        probe_mark(machine, FACT_PROCESS_IRQS, NOT_IN_PROC);
}
