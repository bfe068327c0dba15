/* Rules on what else the machine did over a span: a run, or the second of `check --measure`. */
#include <math.h>

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"
#include "probes/noise/watch.h"

/* Shares of the span. */
#define OTHERS_WARN 0.10
#define STEAL_WARN 0.02
#define STEAL_FAIL 0.10
#define SIBLING_WARN 0.20
#define QUOTA_FAIL 0.01
#define MEMORY_PRESSURE_WARN 0.01
#define JITTER_WARN 0.02

/* Numbers of CPUs. */
#define OTHERS_INFO_CPUS 0.5
#define OTHERS_WARN_CPUS 2.0 /* however many are left: they share caches and the power budget */
#define LEFT_FAIL_CPUS 0.75

#define SPEED_WARN 0.03
#define SWAPPED_FAIL_BYTES (1 << 20)

static const char *text_or_empty(const struct facts *facts, enum fact_id id)
{
    const char *text = facts_text(facts, id);

    return text ? text : "";
}

/* Of all the watched CPUs together. */
static double share_of_cpus(const struct facts *facts, int count, double taken_ns)
{
    return fmin(1, taken_ns / (fact_real(facts, FACT_NOISE_SPAN) * count));
}

static enum finding_status judge_processes(const struct facts *facts, struct ruling *out)
{
    const char *busiest = text_or_empty(facts, FACT_NOISE_BUSIEST);
    const struct cpuset cpus = fact_cpus(facts, FACT_NOISE_CPUS);
    const int count = cpuset_count(&cpus);
    const double taken_ns = fact_real(facts, FACT_NOISE_OTHER_TIME);

    /* As in top, and as for each process: 100% is one CPU. */
    const double share = share_of_cpus(facts, count, taken_ns);
    strbuf_printf(&out->summary, "other processes took %.0f%% of ", 100 * share * count);
    if (count > 1)
        strbuf_printf(&out->summary, "the %d%% on ", 100 * count);
    strbuf_add(&out->summary, format_cpus(&cpus).text);
    if (*busiest)
        strbuf_printf(&out->summary, " (%s)", busiest);
    if (taken_ns < NOISE_ROUNDING_NS)
        return FINDING_PASS;
    if (!*busiest)
        strbuf_add(&out->summary, " (none that is visible from here)");
    if ((1 - share) * count < LEFT_FAIL_CPUS)
        return FINDING_FAIL;
    if (share >= OTHERS_WARN || share * count >= OTHERS_WARN_CPUS)
        return FINDING_WARN;
    return share * count >= OTHERS_INFO_CPUS ? FINDING_INFO : FINDING_PASS;
}

static enum finding_status judge_steal(const struct facts *facts, struct ruling *out)
{
    const struct cpuset cpus = fact_cpus(facts, FACT_NOISE_CPUS);
    const double taken_ns = fact_real(facts, FACT_NOISE_STEAL_TIME);

    if (taken_ns == 0)
        return judge_say(out, FINDING_PASS, "no CPU time was reported as stolen");

    const double share = share_of_cpus(facts, cpuset_count(&cpus), taken_ns);
    strbuf_printf(&out->summary, "the hypervisor took %s of the time of %s",
                  format_percent(share).text, format_cpus(&cpus).text);
    if (taken_ns < NOISE_ROUNDING_NS || share < STEAL_WARN)
        return FINDING_PASS;
    return share >= STEAL_FAIL ? FINDING_FAIL : FINDING_WARN;
}

static enum finding_status judge_sibling(const struct facts *facts, struct ruling *out)
{
    const char *cpu = text_or_empty(facts, FACT_NOISE_SIBLING_CPU);
    double load;

    out->silent = !*text_or_empty(facts, FACT_NOISE_SIBLINGS);
    if (!facts_real(facts, FACT_NOISE_SIBLING_LOAD, &load))
        return judge_unknown(out, facts, FACT_NOISE_SIBLING_LOAD);
    strbuf_printf(&out->summary, "CPU %s, which shares a core with the chosen CPUs, was %s busy",
                  cpu, format_percent(load).text);
    if (load < SIBLING_WARN || load * fact_real(facts, FACT_NOISE_SPAN) < NOISE_ROUNDING_NS)
        return FINDING_PASS;
    judge_fix(out,
              "choose another core with `--cpus`, or "
              "`echo 0 | sudo tee /sys/devices/system/cpu/cpu%s/online`",
              cpu);
    return FINDING_WARN;
}

static enum finding_status judge_thermal(const struct facts *facts, struct ruling *out)
{
    double events;

    if (!facts_real(facts, FACT_NOISE_THERMAL_EVENTS, &events))
        return judge_skip(out);
    if (events == 0)
        return judge_say(out, FINDING_PASS, "no CPU was throttled for heat");
    return judge_say(out, FINDING_FAIL, "the CPU was throttled for heat %.0f time%s", events,
                     text_plural((uint64_t)events));
}

static enum finding_status judge_quota(const struct facts *facts, struct ruling *out)
{
    double stopped_ns;

    if (!facts_real(facts, FACT_NOISE_QUOTA_TIME, &stopped_ns))
        return judge_skip(out);
    if (stopped_ns == 0)
        return judge_say(out, FINDING_PASS, "no CPU quota was reached");
    return judge_say(out,
                     stopped_ns >= QUOTA_FAIL * fact_real(facts, FACT_NOISE_SPAN) ? FINDING_FAIL
                                                                                  : FINDING_WARN,
                     "the cgroup was stopped for %s by its CPU quota",
                     format_duration((int64_t)stopped_ns).text);
}

static enum finding_status judge_swapping(const struct facts *facts, struct ruling *out)
{
    const double bytes = fact_real(facts, FACT_NOISE_SWAPPED);

    if (bytes == 0)
        return judge_say(out, FINDING_PASS, "nothing was swapped");
    return judge_say(out, bytes >= SWAPPED_FAIL_BYTES ? FINDING_FAIL : FINDING_INFO,
                     "%s were swapped in or out", format_value(bytes, UNIT_BYTE).text);
}

static enum finding_status judge_memory(const struct facts *facts, struct ruling *out)
{
    double share;

    if (!facts_real(facts, FACT_NOISE_PRESSURE_MEMORY, &share))
        return judge_skip(out);
    return judge_say(out, share >= MEMORY_PRESSURE_WARN ? FINDING_WARN : FINDING_PASS,
                     "tasks waited for memory %s of the time", format_percent(share).text);
}

/* Without `check --measure` there is no such fact, and nothing to say. */
static enum finding_status unmeasured(struct ruling *out, const struct facts *facts,
                                      enum fact_id id)
{
    return facts_get(facts, id) ? judge_unknown(out, facts, id) : judge_skip(out);
}

static enum finding_status judge_jitter(const struct facts *facts, struct ruling *out)
{
    double share, gap_ns;

    if (!facts_real(facts, FACT_MEASURE_JITTER, &share))
        return unmeasured(out, facts, FACT_MEASURE_JITTER);
    strbuf_printf(&out->summary, "a busy loop lost %s of its time", format_percent(share).text);
    if (facts_real(facts, FACT_MEASURE_GAP, &gap_ns) && gap_ns > 0)
        strbuf_printf(&out->summary, ", up to %s at once (CPU %s)",
                      format_value(gap_ns, UNIT_NS).text,
                      text_or_empty(facts, FACT_MEASURE_GAP_CPU));
    if (share < JITTER_WARN)
        return FINDING_PASS;

    const struct cpuset cpus = fact_cpus(facts, FACT_MEASURE_CPUS);
    judge_fix(out, "`sudo benchvet tune --cpus %d`, then run with `--cpus %d`",
              cpu_to_advise(&cpus), cpu_to_advise(&cpus));
    return FINDING_WARN;
}

static enum finding_status judge_speed(const struct facts *facts, struct ruling *out)
{
    double spread;

    if (!facts_real(facts, FACT_MEASURE_SPEED_SPREAD, &spread))
        return unmeasured(out, facts, FACT_MEASURE_SPEED_SPREAD);
    strbuf_printf(&out->summary, "the speed of uninterrupted code varied by %s",
                  format_percent(spread).text);
    if (spread < SPEED_WARN)
        return FINDING_PASS;
    if (facts_text(facts, FACT_CPU_FREQ_DRIVER))
        judge_fix(out, FIX_TUNE);
    else
        judge_fix(out, "nothing here sets the clock: compare within one `benchvet run`");
    return FINDING_WARN;
}

const struct rule rules_noise[] = {
    {
        .id = "noise.processes",
        .title = "other processes",
        .why = "Other work takes turns with the benchmark on its CPUs, and evicts its caches. It "
               "is flagged from 10% of the chosen CPUs or two whole CPUs, and fails when less than "
               "three quarters of one CPU were left.",
        .reads = "/proc/stat and /proc/PID/stat, before and after; 100% is one CPU, and a "
                 "process's share "
                 "includes its children that ended meanwhile",
        .fix = "stop them, or wait for them with `benchvet check --wait 5m`",
        NEEDS(FACT_NOISE_OTHER_TIME),
        .judge = judge_processes,
    },
    {
        .id = "noise.steal",
        .title = "time stolen by the hypervisor",
        .why = "While the host runs another guest, the benchmark stands still and its wall clock "
               "goes on. It is flagged from 2% of the chosen CPUs' time, and fails from 10%. Some "
               "hypervisors report none.",
        .reads = "the steal column of /proc/stat, before and after",
        .fix = "use an instance with dedicated cores, or bare metal",
        NEEDS(FACT_NOISE_STEAL_TIME),
        .judge = judge_steal,
    },
    {
        .id = "noise.smt_sibling",
        .title = "busy SMT sibling",
        .why = "The threads of one core share its execution units and caches, so work on a "
               "sibling slows the benchmark without taking its CPU. It is flagged when a sibling "
               "outside the chosen CPUs is busy 20% of the time.",
        .reads = "cpuN/topology/thread_siblings_list; /proc/stat, before and after",
        .fix = "choose another core with `--cpus`, or take the sibling offline",
        .judge = judge_sibling,
    },
    {
        .id = "noise.thermal",
        .title = "thermal throttling meanwhile",
        .why = "A hot CPU slows itself down, so later samples are slower than earlier ones. Any "
               "such event fails. Only Intel CPUs count them.",
        .reads = "cpuN/thermal_throttle/*_throttle_count, before and after",
        .fix = "let the machine cool, and turn turbo off with `sudo benchvet tune`",
        .judge = judge_thermal,
    },
    {
        .id = "noise.quota",
        .title = "CPU quota reached",
        .why = "A cgroup that has used up its quota is stopped until the next period, usually for "
               "tens of milliseconds. Any stop is flagged, and 1% of the time fails.",
        .reads = "cpu.stat of this cgroup and its ancestors, before and after",
        .fix = "limit the container by CPUs (`docker run --cpuset-cpus`) instead of by a quota",
        .judge = judge_quota,
    },
    {
        .id = "noise.swapping",
        .title = "swapping meanwhile",
        .why = "A page that comes back from swap costs thousands of times a memory access. It "
               "fails from 1 MiB, counted over the whole machine.",
        .reads = "pswpin and pswpout in /proc/vmstat, before and after",
        .fix = "free some memory, or `sudo swapoff -a`",
        NEEDS(FACT_NOISE_SWAPPED),
        .judge = judge_swapping,
    },
    {
        .id = "noise.memory_pressure",
        .title = "waiting for memory meanwhile",
        .why = "When memory is short, tasks stall while the kernel reclaims pages and reads them "
               "back. It is flagged from 1% of the time.",
        .reads = "/proc/pressure/memory, before and after",
        .fix = "free some memory, or raise the cgroup's memory limit",
        .judge = judge_memory,
    },
    {
        .id = "noise.wait",
        .title = "waiting for a quiet machine",
        .why = "`check --wait` returns after the first second in which no other noise rule "
               "warns or fails, and fails if there was none within its time. It does not wait for "
               "an ignored rule.",
        .reads = "what the other noise rules read, once a second",
        .fix = "stop the other work, or give `--wait` more time",
    },
    {
        .id = "measure.jitter",
        .title = "timing jitter",
        .why = "Interrupts, other tasks and the hypervisor stop a running program for moments. It "
               "is flagged when a busy loop loses 2% of its time that way.",
        .reads = "the times of equal pieces of arithmetic, under `check --measure`",
        .fix = "move interrupts away with `sudo benchvet tune --cpus LIST`, and run on those CPUs",
        .judge = judge_jitter,
    },
    {
        .id = "measure.speed",
        .title = "clock speed stability",
        .why = "Turbo, the governor and work on an SMT sibling change how fast uninterrupted code "
               "runs, also where the settings cannot be read, as in a guest. It is flagged when "
               "the speed of one CPU varies by 3%.",
        .reads = "the times of equal pieces of arithmetic, under `check --measure`",
        .fix = "fix the clock with `sudo benchvet tune`; in a guest, only its host can",
        .judge = judge_speed,
    },
    {0},
};
