/* Planning how to keep the kernel's own work off the benchmark's CPUs. */
#include <ctype.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "auditor/tune/planner.h"
#include "core/base/strbuf.h"

static void list_irqs(const struct sysroot *root, struct strlist *paths)
{
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(root, &names, "proc/irq");
    for (size_t i = 0; i < names.count; i++) {
        if (isdigit((unsigned char)names.items[i][0]))
            strlist_add_owned(paths, xasprintf("proc/irq/%s/smp_affinity_list", names.items[i]));
    }
}

/* The CPUs that are left for everything else once the reserved ones are set aside; may be none. */
static struct cpuset housekeeping_cpus(const struct planner *planner)
{
    /* Spare the siblings and whatever else is isolated, as far as that leaves a CPU. */
    const struct cpuset cores = planner_cores(planner, &planner->reserved);
    const struct cpuset spared[] = {cpuset_or(&cores, &planner->isolated), cores,
                                    planner->reserved};
    struct cpuset rest = {0};

    for (size_t i = 0; i < ARRAY_LEN(spared) && cpuset_count(&rest) == 0; i++)
        rest = cpuset_minus(&planner->staying, &spared[i]);
    return rest;
}

static void warn_of_irqbalance(const struct planner *planner)
{
    const struct cpuset exposed = irqbalance_reach(planner->facts, &planner->reserved);

    if (cpuset_count(&exposed) > 0)
        tune_steps_caution(planner->steps,
                           "irqbalance is running and will move IRQs back; " FIX_IRQBALANCE
                           " stops it");
}

void plan_irqs(const struct planner *planner)
{
    const struct cpuset housekeeping = housekeeping_cpus(planner);
    const struct cpuset quiet = cpuset_minus(&planner->staying, &housekeeping);
    AUTO(strlist) struct strlist paths = {0};

    list_irqs(planner->root, &paths);
    if (cpuset_count(&planner->reserved) == 0 || cpuset_count(&housekeeping) == 0) {
        if (paths.count > 0 && cpuset_count(&planner->staying) > 1)
            strlist_add(&planner->steps->notes,
                        "IRQs stay where they are; `--cpus` with some of the CPUs moves them to "
                        "the others");
        return;
    }

    const struct cpuset cores = planner_cores(planner, &planner->reserved);
    const struct cpuset cleared = cpuset_and(&cores, &quiet);
    for (size_t i = 0; i < paths.count; i++) {
        struct cpuset allowed;

        if (!sysroot_cpus(planner->root, &allowed, "%s", paths.items[i]) ||
            (!cpuset_overlap(&allowed, &cleared) && cpuset_overlap(&allowed, &planner->staying)))
            continue;

        /* What is left of its own CPUs comes first: they are usually near its device. */
        const struct cpuset left = cpuset_and(&allowed, &housekeeping);
        AUTO_FREE char *to = cpuset_format(cpuset_count(&left) > 0 ? &left : &housekeeping);
        planner_set(planner, KNOB_IRQ, paths.items[i], to);
    }
    warn_of_irqbalance(planner);
}

/* Rewrites a hexadecimal mask in place, so that it keeps the width in which it reads back. */
static void fill_mask(char *mask, const struct cpuset *cpus)
{
    int cpu = 0;

    for (size_t at = strlen(mask); at-- > 0;) {
        unsigned digit = 0;

        if (mask[at] == ',')
            continue;
        for (unsigned bit = 0; bit < 4; bit++)
            digit |= (unsigned)cpuset_has(cpus, cpu++) << bit;
        mask[at] = "0123456789abcdef"[digit];
    }
}

void plan_around_shield(const struct planner *planner)
{
    const char *path = knobs[KNOB_WORKQUEUES].patterns[0];
    const struct cpuset housekeeping = housekeeping_cpus(planner);
    const struct cpuset siblings = cpuset_minus(&planner->tuned, &planner->reserved);
    AUTO_FREE char *mask = knob_read(planner->root, KNOB_WORKQUEUES, path);
    AUTO_FREE char *cores = cpuset_format(&planner->tuned);
    struct cpuset allowed;

    if (mask && cpuset_parse_mask(mask, &allowed)) {
        const struct cpuset left = cpuset_and(&allowed, &housekeeping);

        fill_mask(mask, cpuset_count(&left) > 0 ? &left : &housekeeping);
        planner_set(planner, KNOB_WORKQUEUES, path, mask);
    }
    if (cpuset_count(&siblings) > 0)
        tune_steps_caution(planner->steps,
                           "the shield leaves out SMT sibling %s, where other tasks share the "
                           "benchmark's core; `--cpus %s` takes whole cores",
                           format_cpus(&siblings).text, cores);
}

void plan_protect_irqs(const struct planner *planner, struct tune_step *step)
{
    AUTO(strlist) struct strlist paths = {0};

    list_irqs(planner->root, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        struct cpuset allowed;

        if (sysroot_cpus(planner->root, &allowed, "%s", paths.items[i]) &&
            !cpuset_overlap(&allowed, &planner->staying))
            planner_protect(planner, step, KNOB_IRQ, paths.items[i]);
    }
}

/* Adds the argument unless the kernel has all of `cpus` in it `now`; the list keeps what it has. */
static void advise(const char *argument, const struct cpuset *now, const struct cpuset *cpus,
                   struct strbuf *out)
{
    const struct cpuset wanted = cpuset_or(now, cpus);
    AUTO_FREE char *list = cpuset_format(&wanted);

    if (!cpuset_within(cpus, now))
        strbuf_item(out, " ", "%s%s", argument, list);
}

void plan_boot_arguments(const struct planner *planner)
{
    const struct cpuset booted = fact_cpus(planner->facts, FACT_BOOT_ISOLCPUS);
    const struct cpuset tickless = fact_cpus(planner->facts, FACT_CPU_NOHZ_FULL);
    struct cpuset cpus = planner->reserved;
    struct strbuf arguments = {0};

    /* The audit's spare core, unless the owner has already chosen. */
    if (cpuset_count(&cpus) == 0 && cpuset_count(&booted) == 0)
        cpus = fact_cpus(planner->facts, FACT_CPU_SPARE_CORE);
    cpus = planner_cores(planner, &cpus);
    /* The boot CPU keeps the time, so its tick cannot stop. */
    if (cpuset_has(&cpus, 0)) {
        if (cpuset_count(&planner->request->cpus) > 0 && !cpuset_equal(&cpus, &planner->staying))
            strlist_add(&planner->steps->notes,
                        "the core of CPU 0 does work that cannot be moved; another is quieter");
        return;
    }
    advise("isolcpus=managed_irq,domain,", &planner->isolated, &cpus, &arguments);
    if (!lacks_nohz_full(planner->facts)) {
        advise("nohz_full=", &tickless, &cpus, &arguments);
        advise("rcu_nocbs=", &tickless, &cpus, &arguments);
    }
    planner->steps->boot_arguments = arguments.data;
}
