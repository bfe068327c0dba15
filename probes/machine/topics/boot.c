/* The boot arguments that bear on speed. The others may name hosts and disks, and are not kept. */
#include "core/base/strbuf.h"
#include "probes/machine/boot_args.h"
#include "probes/machine/probe.h"

struct boot {
    struct boot_args args;
    int last_cpu;
    struct strbuf invalid;
};

static void boot_clear(struct boot *boot)
{
    boot_args_clear(&boot->args);
    strbuf_clear(&boot->invalid);
}

/* `flags` is NULL for a plain list. */
static void probe_list(struct machine *machine, struct boot *boot, const char *name,
                       enum fact_id id, struct strlist *flags)
{
    const struct boot_arg *arg = boot_args_find(&boot->args, name);
    struct cpuset cpus = {0};

    if (arg && arg->value &&
        !(flags ? isolcpus_parse(arg->value, boot->last_cpu, flags, &cpus)
                : cpuset_parse(arg->value, boot->last_cpu, &cpus))) {
        strbuf_separate(&boot->invalid, " ");
        strbuf_printf(&boot->invalid, "%s=%s", name, arg->value);
    }
    facts_set_cpus(machine->facts, id, &cpus);
}

static void probe_topic(struct machine *machine, const struct boot *boot, enum boot_topic topic,
                        enum fact_id id)
{
    AUTO_FREE char *line = boot_args_format(&boot->args, topic);

    facts_set_text(machine->facts, id, line);
}

static int last_possible_cpu(const struct machine *machine)
{
    struct cpuset cpus = {0};

    if (!sysroot_cpus(machine->root, &cpus, SYS_CPU "/possible") &&
        !sysroot_cpus(machine->root, &cpus, SYS_CPU "/present"))
        sysroot_numbered(machine->root, "cpu", &cpus, SYS_CPU);
    return cpuset_last(&cpus);
}

void probe_boot(struct machine *machine)
{
    static const enum fact_id all[] = {FACT_BOOT_ISOLCPUS,  FACT_BOOT_ISOLCPUS_FLAGS,
                                       FACT_BOOT_NOHZ_FULL, FACT_BOOT_RCU_NOCBS,
                                       FACT_BOOT_TUNING,    FACT_BOOT_MITIGATIONS};
    AUTO_FREE char *line = sysroot_text(machine->root, "proc/cmdline");
    AUTO(strlist) struct strlist flags = {0};
    AUTO(boot) struct boot boot = {0};

    if (!line) {
        for (size_t i = 0; i < ARRAY_LEN(all); i++)
            probe_mark(machine, all[i], NOT_IN_PROC);
        return;
    }
    boot.last_cpu = last_possible_cpu(machine);
    boot_args_parse(line, &boot.args);
    probe_list(machine, &boot, "isolcpus", FACT_BOOT_ISOLCPUS, &flags);
    facts_set_list(machine->facts, FACT_BOOT_ISOLCPUS_FLAGS, &flags);
    probe_list(machine, &boot, "nohz_full", FACT_BOOT_NOHZ_FULL, NULL);
    probe_list(machine, &boot, "rcu_nocbs", FACT_BOOT_RCU_NOCBS, NULL);
    probe_topic(machine, &boot, BOOT_TOPIC_MITIGATION, FACT_BOOT_MITIGATIONS);
    probe_topic(machine, &boot, BOOT_TOPIC_TUNING, FACT_BOOT_TUNING);
    if (boot.invalid.length)
        facts_set_text(machine->facts, FACT_BOOT_INVALID, boot.invalid.data);
}
