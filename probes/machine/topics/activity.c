/* What the machine has been doing, from the averages that the kernel keeps: nothing here waits. */
#include <sched.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

/* "0.52 0.58 0.59 2/1234 5678". The reader is among the runnable tasks, and is taken off. */
static bool read_load(const struct sysroot *root, double *load, int64_t *others)
{
    AUTO_FREE char *text = sysroot_text(root, "proc/loadavg");
    AUTO(strlist) struct strlist words = {0};
    int64_t running;

    strlist_split(&words, text ? text : "", " /");
    if (words.count < 4 || !parse_double(words.items[0], load) ||
        !parse_i64(words.items[3], &running))
        return false;
    *others = running > 0 ? running - 1 : 0;
    return true;
}

/*
 * Since Linux 6.12 a task that has gone to sleep, such as the shell that started us, is counted as
 * runnable until the scheduler next picks it. Yielding lets it go, and whatever else is brief.
 */
static void probe_load(struct machine *machine)
{
    enum {
        LOOKS_MAX = 3
    };
    int64_t others, again;
    double load;

    if (!read_load(machine->root, &load, &others)) {
        probe_mark(machine, FACT_SYSTEM_LOAD, NOT_IN_PROC);
        probe_mark(machine, FACT_SYSTEM_RUNNING, NOT_IN_PROC);
        return;
    }
    for (int look = 1; look < LOOKS_MAX && others && !machine->root->captured; look++) {
        sched_yield();
        if (read_load(machine->root, &load, &again) && again < others)
            others = again;
    }
    facts_set_real(machine->facts, FACT_SYSTEM_LOAD, load);
    facts_set_integer(machine->facts, FACT_SYSTEM_RUNNING, others);
}

static void probe_pressure(struct machine *machine, enum fact_id id, const char *resource)
{
    AUTO_FREE char *text = sysroot_text(machine->root, "proc/pressure/%s", resource);
    const char *number = text ? text_after(text, "some avg10=") : NULL;
    double percent;

    if (number && parse_double_prefix(number, &percent))
        facts_set_real(machine->facts, id, percent / 100);
    else
        probe_mark(machine, id, NOT_IN_PROC);
}

/* As a share of the time in which the machine wanted a CPU: idle time cannot be stolen. */
static void probe_steal(struct machine *machine)
{
    enum {
        IDLE = 4,
        IOWAIT = 5,
        STEAL = 8
    };
    AUTO_FREE char *text = sysroot_text(machine->root, "proc/stat");
    const char *at = text ? text_after(text, "cpu ") : NULL;
    int64_t wanted = 0, ticks = 0;

    for (int column = 1; at && column <= STEAL; column++)
        if ((at = count_read(at, 1, &ticks)) && column != IDLE && column != IOWAIT)
            wanted += ticks;
    if (at && wanted > 0)
        facts_set_real(machine->facts, FACT_SYSTEM_STEAL, (double)ticks / (double)wanted);
    else
        probe_mark(machine, FACT_SYSTEM_STEAL, NOT_IN_PROC);
}

/* The journal exists while settings are changed; a holder that will restore them signs it. */
static void probe_tuned(struct machine *machine)
{
    AUTO_FREE char *journal = sysroot_text(machine->root, "run/benchvet/tune.journal");
    const char *state = journal ? "left" : "no";
    uint64_t holder;

    if (journal) {
        journal[strcspn(journal, "\n")] = '\0';
        if (text_starts(journal, "held ") && parse_u64(text_after(journal, "held "), &holder) &&
            sysroot_exists(machine->root, "proc/%llu", (unsigned long long)holder))
            state = "held";
    }
    if (journal || errno == ENOENT)
        facts_set_text(machine->facts, FACT_SYSTEM_TUNED, state);
    else
        probe_mark(machine, FACT_SYSTEM_TUNED, "the tuning journal cannot be read");
}

void probe_activity(struct machine *machine)
{
    probe_load(machine);
    probe_pressure(machine, FACT_PRESSURE_CPU, "cpu");
    probe_pressure(machine, FACT_PRESSURE_MEMORY, "memory");
    probe_pressure(machine, FACT_PRESSURE_IO, "io");
    if (!text_equal(facts_text(machine->facts, FACT_SYSTEM_HYPERVISOR), "none"))
        probe_steal(machine);
    probe_tuned(machine);
}
