/* Rules on what the benchmark has to share the machine with. */
#include <math.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

static const double steal_high = 0.05;    /* of the CPU time wanted since boot */
static const double load_high = 0.25;     /* of the CPUs */
static const double pressure_high = 0.10; /* of the last ten seconds */

static enum finding_status judge_hypervisor(const struct facts *facts, struct ruling *out)
{
    const char *name = facts_text(facts, FACT_SYSTEM_HYPERVISOR);

    if (text_equal(name, "none"))
        return judge_say(out, FINDING_PASS, "no sign of a hypervisor");
    judge_fix(out, "compare variants within one `benchvet run`");
    strbuf_add(&out->summary, "a virtual machine");
    if (!text_equal(name, "other"))
        strbuf_printf(&out->summary, " (%s)", name);
    return judge_say(out, FINDING_INFO, " hides its host's clock and load");
}

static enum finding_status judge_steal(const struct facts *facts, struct ruling *out)
{
    double stolen;

    if (fact_is(facts, FACT_SYSTEM_HYPERVISOR, "none"))
        return judge_skip(out);
    if (!facts_real(facts, FACT_SYSTEM_STEAL, &stolen))
        return judge_unknown(out, facts, FACT_SYSTEM_STEAL);
    return judge_say(out, stolen >= steal_high ? FINDING_WARN : FINDING_PASS,
                     "a hypervisor has taken %s of the CPU time since boot",
                     format_percent(stolen).text);
}

static enum finding_status judge_container(const struct facts *facts, struct ruling *out)
{
    const char *name = facts_text(facts, FACT_SYSTEM_CONTAINER);

    if (text_equal(name, "none"))
        return judge_say(out, FINDING_PASS, "no sign of a container");
    judge_fix(out, "run `benchvet check` on the host too");
    return judge_say(out, FINDING_INFO, "a container (%s) hides other processes", name);
}

static enum finding_status judge_quota(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY);
    double quota;

    if (!facts_real(facts, FACT_CGROUP_CPU_LIMIT, &quota))
        return judge_say(out, FINDING_PASS, "no CPU quota");
    strbuf_printf(&out->summary, "a quota of %.3g CPU%s", quota, quota == 1 ? "" : "s");
    if (quota >= cpuset_count(&chosen))
        return judge_say(out, FINDING_PASS, " covers the benchmark's CPUs");
    if (quota < 1)
        return judge_say(out, FINDING_FAIL, " stalls even one busy thread");
    return judge_say(out, FINDING_WARN, " stalls a benchmark that keeps more of its %d busy",
                     cpuset_count(&chosen));
}

/* The average lags a minute behind, and the count is of one instant: both must agree. */
static enum finding_status judge_load(const struct facts *facts, struct ruling *out)
{
    const struct cpuset chosen = fact_cpus(facts, FACT_PROCESS_AFFINITY),
                        isolated = reserved_cpus(facts);
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE);
    const struct cpuset general = cpuset_minus(&online, &isolated);
    const int cpus = cpuset_count(&general);
    double load, running;

    if (!facts_real(facts, FACT_SYSTEM_LOAD, &load) ||
        !facts_real(facts, FACT_SYSTEM_RUNNING, &running))
        return judge_unknown(out, facts, FACT_SYSTEM_LOAD);
    if (!cpus)
        return judge_unknown(out, facts, FACT_CPU_ONLINE);

    const double busy = fmin(round(load), running);
    /* One task may be no more than the other end of our own pipe. */
    const bool full = busy >= cpus && busy > 1;
    const enum finding_status status = full && !cpuset_within(&chosen, &isolated) ? FINDING_FAIL
                                       : busy >= load_high * cpus                 ? FINDING_WARN
                                                                                  : FINDING_PASS;
    return judge_say(out, status, "load %.2f on %d CPU%s, with %.0f other task%s runnable now",
                     load, cpus, text_plural(cpus), running, running == 1 ? "" : "s");
}

/* What `check --wait` has just measured comes before the kernel's average, which lags. */
static enum finding_status judge_pressure(const struct facts *facts, struct ruling *out)
{
    const bool measured = facts_text(facts, FACT_NOISE_PRESSURE_CPU);
    double cpu, io = 0;

    if (!facts_real(facts, measured ? FACT_NOISE_PRESSURE_CPU : FACT_PRESSURE_CPU, &cpu))
        return judge_unknown(out, facts, FACT_PRESSURE_CPU);
    facts_real(facts, measured ? FACT_NOISE_PRESSURE_IO : FACT_PRESSURE_IO, &io);
    return judge_say(out, fmax(cpu, io) >= pressure_high ? FINDING_WARN : FINDING_PASS,
                     "tasks waited for %s in %s of the last %s", io > cpu ? "I/O" : "a CPU",
                     format_percent(fmax(cpu, io)).text, measured ? "second" : "10 s");
}

#define FIX_WAIT "stop other work, or wait for it: `benchvet check --wait 60s`"

const struct rule rules_surroundings[] = {
    {.id = "system.hypervisor",
     .title = "virtual machine",
     .why = "A guest sees neither the host's governor, turbo and mitigations, nor the other guests "
            "that share its cores and caches. Its speed drifts from minute to minute, which "
            "interleaved variants share and separate runs do not.",
     .reads = "the hypervisor flag in /proc/cpuinfo, /sys/hypervisor/type, the product name in "
              "/sys/class/dmi/id, and the clocksources",
     .fix = "compare variants within one `benchvet run`, or use bare metal",
     NEEDS(FACT_SYSTEM_HYPERVISOR),
     .judge = judge_hypervisor},
    {.id = "system.steal",
     .title = "stolen time",
     .why = "While the host runs other guests, the benchmark stands still and the clock goes on. "
            "It warns when that took 5% of the time in which this machine wanted a CPU.",
     .reads = "the steal column of /proc/stat",
     .fix = "move to an instance with dedicated cores",
     .judge = judge_steal},
    {.id = "system.container",
     .title = "container",
     .why = "A container runs at the host's speed, but hides the other processes that compete with "
            "it, and its system call filter may turn mitigations on and counters off.",
     .reads = "/.dockerenv, /run/.containerenv, /run/systemd/container, /run/secrets/kubernetes.io "
              "and /proc/self/cgroup",
     .fix = "run `benchvet check` on the host too",
     NEEDS(FACT_SYSTEM_CONTAINER),
     .judge = judge_container},
    {.id = "cgroup.quota",
     .title = "CPU quota",
     .why =
         "A cgroup that has used up its quota is stopped for the rest of the period, usually 100 "
         "ms. A quota below the number of the benchmark's CPUs warns; below one CPU it fails.",
     .reads = "cpu.max, or cpu.cfs_quota_us and cpu.cfs_period_us, of this process's cgroup and "
              "its ancestors",
     .fix =
         "lift it (Docker's `--cpus`, systemd's `CPUQuota=`, a pod's CPU limit), and pin instead",
     NEEDS(FACT_CGROUP_CPU_LIMIT),
     .judge = judge_quota},
    {.id = "system.load",
     .title = "other work",
     .why = "Other tasks take CPU time, caches and memory bandwidth. It warns when they keep a "
            "quarter of the CPUs busy, and fails when they keep all busy, unless the benchmark's "
            "are isolated. Work counts only if it shows both in the last minute and right now, and "
            "a single task never fails.",
     .reads = "/proc/loadavg",
     .fix = FIX_WAIT,
     .judge = judge_load},
    {.id = "system.pressure",
     .title = "CPU and I/O pressure",
     .why =
         "Tasks that wait for a CPU or a disk show that the benchmark would have to wait too. "
         "It warns from 10% of the last ten seconds or, after `check --wait`, of the last second.",
     .reads = "/proc/pressure/cpu and /proc/pressure/io",
     .fix = FIX_WAIT,
     .judge = judge_pressure},
    {0},
};
