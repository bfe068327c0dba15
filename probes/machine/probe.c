#include "probes/machine/probe.h"

#include "core/base/text.h"

void probe_mark(struct machine *machine, enum fact_id id, const char *absent)
{
    if (errno == EACCES || errno == EPERM)
        facts_mark(machine->facts, id, FACT_DENIED, NOT_PERMITTED);
    else
        facts_mark(machine->facts, id, FACT_ABSENT, absent);
}

void probe_set(struct machine *machine, enum fact_id id, const char *value, const char *absent)
{
    if (value && *value)
        facts_set_text(machine->facts, id, value);
    else
        facts_mark(machine->facts, id, FACT_ABSENT, absent);
}

void probe_number(struct machine *machine, enum fact_id id, bool known, int64_t value,
                  const char *absent)
{
    if (known)
        facts_set_integer(machine->facts, id, value);
    else
        probe_mark(machine, id, absent);
}

static const char *not_shown(const char *path)
{
    return text_starts(path, "proc/") ? NOT_IN_PROC : NOT_IN_SYS;
}

void probe_text(struct machine *machine, enum fact_id id, const char *path)
{
    AUTO_FREE char *text = sysroot_text(machine->root, "%s", path);

    if (text)
        probe_set(machine, id, text, not_shown(path));
    else
        probe_mark(machine, id, not_shown(path));
}

void probe_integer(struct machine *machine, enum fact_id id, const char *path)
{
    int64_t value = 0;
    const bool known = sysroot_integer(machine->root, &value, "%s", path);

    probe_number(machine, id, known, value, not_shown(path));
}

void probe_switch(struct machine *machine, enum fact_id id, const char *path)
{
    int64_t value;

    if (sysroot_integer(machine->root, &value, "%s", path))
        facts_set_text(machine->facts, id, value ? "on" : "off");
    else
        probe_mark(machine, id, not_shown(path));
}

void probe_cpu_list(struct machine *machine, enum fact_id id, const char *path)
{
    struct cpuset cpus;

    if (sysroot_cpus(machine->root, &cpus, "%s", path))
        facts_set_cpus(machine->facts, id, &cpus);
    else
        probe_mark(machine, id, not_shown(path));
}

bool probe_wants_neighbours(const struct machine *machine)
{
    return machine->exhaustive || !cpuset_equal(&machine->chosen, &machine->online);
}
