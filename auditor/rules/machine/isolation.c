/* Rules on keeping other work off the benchmark's CPUs. */
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

static bool isolation_is_known(const struct facts *facts)
{
    const struct cpuset isolated = isolated_cpus(facts);

    return cpuset_count(&isolated) || facts_text(facts, FACT_CPU_ISOLATED) ||
           facts_text(facts, FACT_BOOT_ISOLCPUS);
}

/* The benchmark's own cores if it is pinned, else the spare one; never CPU 0, the kernel's own. */
static struct cpuset cpus_to_isolate(const struct facts *facts)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset siblings = fact_cpus(facts, FACT_PROCESS_SIBLINGS);
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE);
    const int first = cpuset_next(&online, -1);
    struct cpuset cpus = cpuset_or(&chosen, &siblings);

    if (cpuset_has(&cpus, first))
        cpus = fact_cpus(facts, FACT_CPU_SPARE_CORE);
    cpuset_remove(&cpus, first);
    return cpus;
}

/* The CPUs of an isolcpus= that has flags, but not the one that keeps the scheduler away. */
static struct cpuset listed_without_domain(const struct facts *facts)
{
    const char *flags = facts_text(facts, FACT_BOOT_ISOLCPUS_FLAGS);

    return flags && !strstr(flags, "domain") ? fact_cpus(facts, FACT_BOOT_ISOLCPUS)
                                             : (struct cpuset){0};
}

/* Keeps the CPUs and flags that the machine was booted with, and adds only what is missing. */
static void advise_isolating(const struct facts *facts, struct ruling *out)
{
    const struct cpuset listed = listed_without_domain(facts), tickless = tickless_cpus(facts);
    const struct cpuset cpus = cpuset_count(&listed)     ? listed
                               : cpuset_count(&tickless) ? tickless
                                                         : cpus_to_isolate(facts);
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    AUTO(strlist) struct strlist flags = {0};
    AUTO_FREE char *list = cpuset_format(&cpus);

    if (!*list) {
        judge_fix(out, "use a machine with a CPU to spare");
        return;
    }
    /* The fact is known only where a shield can be made. */
    if (facts_text(facts, FACT_CPU_SHIELDED) && !facts_text(facts, FACT_BOOT_INVALID))
        judge_fix(out, "run with `--tune --shield --cpus %s`, or ", list);
    judge_fix(out, "boot with `isolcpus=");
    if (cpuset_count(&listed) && facts_list(facts, FACT_BOOT_ISOLCPUS_FLAGS, &flags))
        strlist_add(&flags, "domain");
    for (size_t i = 0; i < flags.count; i++)
        judge_fix(out, "%s,", flags.items[i]);
    judge_fix(out, "%s", list);
    if (!cpuset_count(&tickless) && !lacks_nohz_full(facts))
        judge_fix(out, " nohz_full=%s", list);
    judge_fix(out, "`");
    if (!cpuset_within(&chosen, &cpus))
        judge_fix(out, ", then `--cpus %d`", cpu_to_advise(&cpus));
}

static enum finding_status judge_isolated_choice(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset tickless = tickless_cpus(facts), isolated = isolated_cpus(facts);
    const struct cpuset offloaded = fact_cpus(facts, FACT_BOOT_RCU_NOCBS);
    const struct cpuset ticking = cpuset_minus(&chosen, &tickless);
    const struct cpuset wanted = cpuset_or(&isolated, &tickless);
    AUTO_FREE char *list = cpuset_format(&wanted);

    strbuf_printf(&out->summary, "the benchmark has isolated %s", format_cpus(&chosen).text);
    if (!cpuset_count(&ticking))
        return judge_say(out, FINDING_PASS, ", without timer ticks or RCU callbacks");
    judge_fix(out, "boot %swith `nohz_full=%s`",
              lacks_nohz_full(facts) ? "a kernel that has CONFIG_NO_HZ_FULL, " : "", list);
    /* Only CPUs that tick can have RCU callbacks: nohz_full implies rcu_nocbs. */
    return judge_say(out, FINDING_INFO, ", but timer ticks%s still arrive",
                     cpuset_within(&ticking, &offloaded) ? "" : " and RCU callbacks");
}

static enum finding_status judge_isolation(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE), listed = isolated_cpus(facts);
    const struct cpuset isolated = cpuset_and(&listed, &online), tickless = tickless_cpus(facts);
    const struct cpuset undone = listed_without_domain(facts);
    const struct cpuset shielded = fact_cpus(facts, FACT_CPU_SHIELDED);
    const char *invalid = facts_text(facts, FACT_BOOT_INVALID);

    if (invalid) {
        advise_isolating(facts, out);
        return judge_say(out, FINDING_WARN,
                         "the kernel ignores %s: not a list of this machine's CPUs", invalid);
    }
    if (cpuset_count(&chosen) && cpuset_within(&chosen, &shielded))
        return judge_say(out, FINDING_PASS, "a shield keeps other tasks off %s",
                         format_cpus(&shielded).text);
    if (!isolation_is_known(facts) || !cpuset_count(&chosen))
        return judge_unknown(out, facts, FACT_CPU_ISOLATED);
    if (cpuset_within(&chosen, &isolated))
        return judge_isolated_choice(facts, out);
    if (cpuset_count(&isolated)) {
        judge_fix(out, "run with `--cpus %d`", cpu_to_advise(&isolated));
        return judge_say(out, FINDING_INFO, "the benchmark is not kept to isolated %s",
                         format_cpus(&isolated).text);
    }
    advise_isolating(facts, out);
    if (cpuset_count(&undone))
        return judge_say(out, FINDING_INFO, "no CPU is isolated: isolcpus lacks the flag `domain`");
    if (cpuset_count(&tickless))
        return judge_say(out, FINDING_INFO, "no CPU is isolated; nohz_full covers %s",
                         format_cpus(&tickless).text);
    return judge_say(out, FINDING_INFO, "no CPU is isolated from other work");
}

static enum finding_status judge_balancing(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY),
                        all = isolated_cpus(facts);
    const struct cpuset isolated = cpuset_and(&chosen, &all);

    if (cpuset_count(&chosen) == 1)
        return judge_say(out, FINDING_PASS, "one CPU needs no load balancing");
    if (!isolation_is_known(facts))
        return judge_unknown(out, facts, FACT_CPU_ISOLATED);
    if (!cpuset_count(&isolated))
        return judge_say(out, FINDING_PASS, "the scheduler balances the benchmark's CPUs");
    judge_fix(out, "run with `--cpus %d`, or pin each thread", cpu_to_advise(&isolated));
    return judge_say(out, FINDING_WARN, "no load balancing on isolated %s: threads may pile up",
                     format_cpus(&isolated).text);
}

static enum finding_status judge_cpuset(const struct facts *facts, struct ruling *out)
{
    const char *partition = facts_text(facts, FACT_CGROUP_PARTITION);
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset allowed = fact_cpus(facts, FACT_CGROUP_CPUS);
    const struct cpuset refused = cpuset_minus(&chosen, &allowed);

    if (!partition || !cpuset_count(&allowed))
        return judge_unknown(out, facts, FACT_CGROUP_CPUS);
    if (strstr(partition, "invalid"))
        return judge_say(out, FINDING_WARN, "the cpuset partition is not in effect: %s", partition);
    if (cpuset_count(&refused)) {
        judge_fix_pin(out, &allowed);
        judge_fix(out, ", or from a cgroup that has those CPUs");
        return judge_say(out, FINDING_WARN, "this process's cpuset does not include %s",
                         format_cpus(&refused).text);
    }
    if (text_equal(partition, "none"))
        return judge_say(out, FINDING_PASS, "the cpuset allows %s", format_cpus(&allowed).text);
    return judge_say(out, FINDING_PASS, "a cpuset partition (%s) reserves %s", partition,
                     format_cpus(&allowed).text);
}

/* Interrupts have to go somewhere: to most of the machine, and to the CPUs left unisolated. */
static bool has_cpus_of_its_own(const struct facts *facts)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE), isolated = reserved_cpus(facts);
    const struct cpuset shared = cpuset_minus(&chosen, &isolated);
    const struct cpuset housekeeping = cpuset_minus(&online, &isolated);

    return !cpuset_equal(&chosen, &online) && !cpuset_equal(&chosen, &housekeeping) &&
           2 * cpuset_count(&shared) <= cpuset_count(&online);
}

static enum finding_status judge_interrupts(const struct facts *facts, struct ruling *out)
{
    enum {
        NAMED_MAX = 4
    };
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    AUTO(strlist) struct strlist irqs = {0};

    if (!has_cpus_of_its_own(facts))
        return judge_skip(out);
    if (!facts_list(facts, FACT_PROCESS_IRQS, &irqs))
        return judge_unknown(out, facts, FACT_PROCESS_IRQS);
    if (!irqs.count)
        return judge_say(out, FINDING_PASS, "no active device interrupts %s",
                         format_cpus(&chosen).text);
    judge_fix(out, "`sudo benchvet tune --cpus %s`", facts_text(facts, FACT_PROCESS_AFFINITY));
    strbuf_printf(&out->summary,
                  "%s can be interrupted by %zu active IRQ%s:", format_cpus(&chosen).text,
                  irqs.count, text_plural(irqs.count));
    for (size_t i = 0; i < irqs.count && i < NAMED_MAX; i++)
        strbuf_printf(&out->summary, "%s %s", i ? "," : "", irqs.items[i]);
    return judge_say(out, FINDING_WARN, "%s", irqs.count > NAMED_MAX ? ", …" : "");
}

static enum finding_status judge_irqbalance(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    const struct cpuset exposed = irqbalance_reach(facts, &chosen);
    bool running;

    if (!has_cpus_of_its_own(facts))
        return judge_skip(out);
    if (!facts_bool(facts, FACT_SYSTEM_IRQBALANCE, &running))
        return judge_unknown(out, facts, FACT_SYSTEM_IRQBALANCE);
    if (!running)
        return judge_say(out, FINDING_PASS, "irqbalance is not running");
    if (!cpuset_count(&exposed))
        return judge_say(out, FINDING_PASS, "irqbalance is running, but spares isolated CPUs");
    return judge_say(out, FINDING_WARN, "irqbalance may move interrupts to %s",
                     format_cpus(&exposed).text);
}

const struct rule rules_isolation[] = {
    {.id = "cpu.isolation",
     .title = "CPU isolation",
     .why =
         "On an isolated CPU the scheduler puts no other task; with nohz_full, which implies "
         "rcu_nocbs, timer ticks and RCU callbacks stay away too. That narrows the spread, but is "
         "not how programs usually run, so doing without is only noted. `isolcpus=managed_irq` "
         "alone isolates nothing from the scheduler. A CPU list that the kernel ignores warns. A "
         "shield needs no reboot and passes, though timer ticks still arrive.",
     .reads = "isolated and nohz_full in /sys/devices/system/cpu, isolated cpuset partitions, the "
              "shield, and "
              "isolcpus, nohz_full and rcu_nocbs in /proc/cmdline, against the benchmark's CPUs",
     .fix = "run with `--tune --shield --cpus LIST`; or boot with `isolcpus=LIST nohz_full=LIST` "
            "for all threads of a core, and run with "
            "`--cpus` on one of them",
     .judge = judge_isolation},
    {.id = "cpu.load_balancing",
     .title = "load balancing among isolated CPUs",
     .why = "The scheduler never moves a thread to or from an isolated CPU. A benchmark that is "
            "allowed several of them can run all its threads on one.",
     .reads = "the isolated CPUs, against the benchmark's",
     .fix = "give `--cpus` one isolated CPU, pin each thread, or use a `root` cpuset partition",
     .judge = judge_balancing},
    {.id = "cgroup.cpuset",
     .title = "cpuset and partition",
     .why =
         "The kernel silently cuts an affinity down to the cpuset, so the benchmark would not run "
         "where it was asked to. A partition that the kernel calls invalid reserves nothing.",
     .reads = "cpuset.cpus.effective and cpuset.cpus.partition of this process's cgroup and its "
              "ancestors; cpuset.effective_cpus under cgroup v1",
     .fix =
         "give the cgroup CPUs that no sibling has, then write `root` to its cpuset.cpus.partition",
     .judge = judge_cpuset},
    {.id = "irq.affinity",
     .title = "device interrupts",
     .why = "Each interrupt stops the benchmark and pollutes its caches. Interrupts that have "
            "fired 1,000 times or more since boot count as active. The rule applies to a benchmark "
            "on isolated CPUs, or on at most half of the machine.",
     .reads = "/proc/interrupts, and effective_affinity_list or smp_affinity_list in /proc/irq/*",
     .fix = "`sudo benchvet tune --cpus LIST`",
     .judge = judge_interrupts},
    {.id = "irq.balancer",
     .title = "irqbalance",
     .why = "irqbalance reassigns interrupts every few seconds, and undoes what was set by hand. "
            "It spares isolated and tickless CPUs, unless IRQBALANCE_BANNED_CPULIST says "
            "otherwise. The rule applies where irq.affinity does.",
     .reads = "the names of the processes in /proc",
     .fix = FIX_IRQBALANCE,
     .judge = judge_irqbalance},
    {0},
};
