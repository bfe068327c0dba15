/* Memory: its size and use, huge pages, and address randomisation. */
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>

#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

#define SYS_THP "sys/kernel/mm/transparent_hugepage"

/*
 * The kernel shows what is left after its own reservations, a few percent that change with each
 * boot. Rounding up to three binary digits (8, 10, 12, 14, 16 GiB) gives the size that is
 * installed.
 */
static int64_t installed_bytes(int64_t total)
{
    int64_t step = 1;

    while (total > 8 * step)
        step *= 2;
    return (total + step - 1) / step * step;
}

static void probe_meminfo(struct machine *machine)
{
    AUTO_FREE char *meminfo = sysroot_text(machine->root, "proc/meminfo");
    const int64_t total = field_bytes(meminfo, "MemTotal", -1);
    const int64_t available = field_bytes(meminfo, "MemAvailable", -1);
    const int64_t swap = field_bytes(meminfo, "SwapTotal", -1);
    const int64_t swap_free = field_bytes(meminfo, "SwapFree", -1);

    probe_number(machine, FACT_MEMORY_SIZE, total >= 0, installed_bytes(total), NOT_IN_PROC);
    probe_number(machine, FACT_MEMORY_AVAILABLE, available >= 0, available, NOT_IN_PROC);
    probe_number(machine, FACT_MEMORY_SWAP_USED, swap >= 0 && swap_free >= 0, swap - swap_free,
                 NOT_IN_PROC);
}

/* "always [madvise] never" */
static void probe_bracketed(struct machine *machine, enum fact_id id, const char *name)
{
    AUTO_FREE char *choices = sysroot_text(machine->root, SYS_THP "/%s", name);
    char *chosen = choices ? strchr(choices, '[') : NULL;

    if (chosen) {
        chosen[strcspn(chosen, "]")] = '\0';
        facts_set_text(machine->facts, id, chosen + 1);
    } else {
        probe_mark(machine, id, NOT_IN_SYS);
    }
}

static void probe_aslr(struct machine *machine)
{
    AUTO_FREE char *inherited = sysroot_text(machine->root, "%s/personality", machine->process);

    if (machine->aslr_off || (inherited && strtoul(inherited, NULL, 16) & ADDR_NO_RANDOMIZE))
        facts_set_text(machine->facts, FACT_PROCESS_ASLR, "off");
    else
        probe_switch(machine, FACT_PROCESS_ASLR, "proc/sys/kernel/randomize_va_space");
}

/* A kernel without huge pages shows 0 too, which is no choice of the process's. */
static void probe_own_thp(struct machine *machine)
{
    int64_t enabled;

    if (facts_text(machine->facts, FACT_MEMORY_THP) &&
        field_integer(machine->status, "THP_enabled", &enabled))
        facts_set_text(machine->facts, FACT_PROCESS_THP, enabled ? "on" : "off");
    else
        facts_mark(machine->facts, FACT_PROCESS_THP, FACT_ABSENT, NOT_IN_PROC);
}

void probe_memory(struct machine *machine)
{
    probe_meminfo(machine);
    probe_bracketed(machine, FACT_MEMORY_THP, "enabled");
    probe_bracketed(machine, FACT_MEMORY_THP_DEFRAG, "defrag");
    probe_own_thp(machine);
    probe_aslr(machine);
}
