/* Rules on the kernel. */

#include "auditor/rules/machine/judge.h"
#include "core/base/text.h"

static enum finding_status judge_scheduler(const struct facts *facts, struct ruling *out)
{
    const char *scheduler = facts_text(facts, FACT_KERNEL_SCHEDULER);

    /* Most kernels have only the built-in scheduler. */
    if (!scheduler)
        return facts_text(facts, FACT_KERNEL_RELEASE)
                   ? judge_skip(out)
                   : judge_unknown(out, facts, FACT_KERNEL_SCHEDULER);
    if (fact_is(facts, FACT_KERNEL_SCHEDULER, fact_catalogue[FACT_KERNEL_SCHEDULER].usual))
        return judge_say(out, FINDING_PASS, "the kernel's own scheduler runs");
    return judge_say(out, FINDING_INFO, "the BPF scheduler %s places the tasks", scheduler);
}

static enum finding_status judge_clocksource(const struct facts *facts, struct ruling *out)
{
    const char *source = facts_text(facts, FACT_KERNEL_CLOCKSOURCE);
    const bool coarse = text_ends(source, "jiffies");
    AUTO(strlist) struct strlist available = {0};

    if (!coarse && !TEXT_ANY(text_equal, source, "hpet", "acpi_pm", "pit", "xen"))
        return judge_say(out, FINDING_PASS, "the clocksource is %s", source);
    facts_list(facts, FACT_KERNEL_CLOCKSOURCES, &available);
    if (strlist_contains(&available, "tsc"))
        judge_fix(out, "`echo tsc | sudo tee "
                       "/sys/devices/system/clocksource/clocksource0/current_clocksource`");
    if (coarse)
        return judge_say(out, FINDING_FAIL, "the clocksource %s moves only with the timer tick",
                         source);
    return judge_say(out, FINDING_WARN, "the clocksource %s is slow to read", source);
}

static enum finding_status judge_debug(const struct facts *facts, struct ruling *out)
{
    AUTO(strlist) struct strlist aids = {0};

    facts_list(facts, FACT_KERNEL_DEBUG, &aids);
    if (!aids.count)
        return judge_say(out, FINDING_PASS, "no sign of a debug kernel");

    AUTO_FREE char *names = strlist_join(&aids, ", ");
    return judge_say(out, FINDING_WARN, "the kernel is slowed by debugging: %s", names);
}

static enum finding_status judge_watchdog(const struct facts *facts, struct ruling *out)
{
    if (fact_is(facts, FACT_KERNEL_NMI_WATCHDOG, "off"))
        return judge_say(out, FINDING_PASS, "the NMI watchdog is off");
    judge_fix(out, FIX_TUNE);
    return judge_say(out, FINDING_INFO, "the NMI watchdog occupies a hardware counter");
}

static enum finding_status judge_perf_access(const struct facts *facts, struct ruling *out)
{
    const double level = fact_real(facts, FACT_KERNEL_PERF_PARANOID);

    if (level <= 2)
        return judge_say(out, FINDING_PASS, "users may count events%s (perf_event_paranoid = %.0f)",
                         level == 2 ? " outside the kernel" : "", level);
    judge_fix(out, "`sudo sysctl kernel.perf_event_paranoid=2`");
    return judge_say(out, FINDING_INFO, "`--counters` needs root (perf_event_paranoid = %.0f)",
                     level);
}

static enum finding_status judge_tuned(const struct facts *facts, struct ruling *out)
{
    if (fact_is(facts, FACT_SYSTEM_TUNED, "no"))
        return judge_skip(out);
    if (fact_is(facts, FACT_SYSTEM_TUNED, "held"))
        return judge_say(out, FINDING_PASS, "tuned for one run, and restored when that ends");
    judge_fix(out, "when you are done: `sudo benchvet tune --restore`");
    return judge_say(out, FINDING_INFO, "the machine is still tuned");
}

const struct rule rules_kernel[] = {
    {.id = "cpu.mitigations",
     .title = "Spectre and other mitigations",
     .why =
         "Most mitigations are paid for in the kernel (retpolines, return thunks, IBRS, PTI, "
         "buffer clearing) or at context switches (IBPB, RSB filling), and add nothing to a "
         "program's own calls. Forced STIBP and SSBD slow all code; microcode fixes slow some "
         "instructions, such as gathers. Results from "
         "machines with different mitigations are not comparable, so each line is recorded whole. "
         "A mitigation is never a failure; `benchvet check --measure` shows what calls cost here.",
     .reads = "/sys/devices/system/cpu/vulnerabilities/*, the speculation lines of "
              "/proc/self/status, and /proc/cmdline",
     .fix = "keep what production has. Booting with `mitigations=off` removes the cost, and can "
            "let any program read the memory of the kernel and of other users",
     .judge = judge_mitigations},
    {.id = "kernel.scheduler",
     .title = "sched_ext scheduler",
     .why = "A scheduler loaded through sched_ext has its own rules on where and when a task runs, "
            "and may steer the clock. Results under it need not hold under the kernel's own, so it "
            "is noted.",
     .reads = "state and root/ops in /sys/kernel/sched_ext",
     .fix = "keep what production has, or stop the scx program that loaded it",
     .judge = judge_scheduler},
    {.id = "kernel.clocksource",
     .title = "clocksource",
     .why = "Reading hpet, acpi_pm, pit or xen takes up to microseconds instead of some 20 ns, "
            "which distorts every program that asks for the time: that warns. jiffies cannot time "
            "anything short, and fails.",
     .reads = "/sys/devices/system/clocksource/clocksource0",
     .fix = "see why the kernel chose it: `sudo dmesg | grep -i clocksource`",
     NEEDS(FACT_KERNEL_CLOCKSOURCE),
     .judge = judge_clocksource},
    {.id = "kernel.debug",
     .title = "debug kernel",
     .why = "Sanitizers, lock checking and allocator poisoning make system calls and page faults "
            "several times as slow as in production.",
     .reads = "the kernel's release, /boot/config-RELEASE, /proc/lockdep_stats and /proc/cmdline",
     .fix = "boot a production kernel, without debugging arguments",
     NEEDS(FACT_KERNEL_DEBUG),
     .judge = judge_debug},
    {.id = "kernel.nmi_watchdog",
     .title = "NMI watchdog",
     .why = "The watchdog interrupts each CPU every few seconds, and keeps one hardware counter "
            "for itself, so that `--counters` has to share the rest sooner.",
     .reads = "/proc/sys/kernel/nmi_watchdog",
     .fix = FIX_TUNE,
     NEEDS(FACT_KERNEL_NMI_WATCHDOG),
     .judge = judge_watchdog},
    {.id = "kernel.perf_access",
     .title = "access to hardware counters",
     .why =
         "At 2, an ordinary user can count events in their own code but not in the kernel. Above "
         "2, Debian's and Ubuntu's kernels let them count nothing. Timing is not affected.",
     .reads = "/proc/sys/kernel/perf_event_paranoid",
     .fix = "`sudo sysctl kernel.perf_event_paranoid=2`",
     NEEDS(FACT_KERNEL_PERF_PARANOID),
     .judge = judge_perf_access},
    {.id = "system.tuned",
     .title = "a machine left tuned",
     .why = "What `benchvet tune` changed stays so until it is restored or the machine reboots. "
            "That suits benchmarks, and costs speed and power in other work.",
     .reads = "/run/benchvet/tune.journal",
     .fix = "`sudo benchvet tune --restore`",
     NEEDS(FACT_SYSTEM_TUNED),
     .judge = judge_tuned},
    {0},
};
