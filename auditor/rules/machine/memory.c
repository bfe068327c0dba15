/* Rules on memory. */
#include <math.h>

#include "auditor/rules/machine/judge.h"

/* Shares of the last ten seconds in which some task waited for memory. */
static const double stall_noticeable = 0.01, stall_severe = 0.10;

/* Of the installed memory: near this, the kernel reclaims and the page cache is gone. */
static const double available_low = 0.05;

/* Of a cgroup's limit, which is often small. */
static const double room_low = 0.10;

static enum finding_status judge_thp(const struct facts *facts, struct ruling *out)
{
    const char *mode = facts_text(facts, FACT_MEMORY_THP);

    if (!fact_is(facts, FACT_MEMORY_THP, "always"))
        return judge_say(out, FINDING_PASS, "transparent huge pages: %s", mode);
    judge_fix(out, FIX_TUNE_WITH "thp`");
    if (fact_is(facts, FACT_MEMORY_THP_DEFRAG, "always"))
        return judge_say(out, FINDING_WARN,
                         "page faults may stall to make huge pages (defrag: always)");
    return judge_say(out, FINDING_INFO, "transparent huge pages are always on");
}

static bool memory_is_low(const struct facts *facts)
{
    return fact_real(facts, FACT_MEMORY_AVAILABLE) <
           available_low * fact_real(facts, FACT_MEMORY_SIZE);
}

static enum finding_status judge_swap(const struct facts *facts, struct ruling *out)
{
    const double used = fact_real(facts, FACT_MEMORY_SWAP_USED);
    const double stalled = fact_real(facts, FACT_PRESSURE_MEMORY);

    if (used <= 0)
        return judge_say(out, FINDING_PASS, "nothing is swapped out");

    strbuf_printf(&out->summary, "%s is swapped out", format_value(used, UNIT_BYTE).text);
    if (stalled >= stall_noticeable)
        return judge_say(out, stalled >= stall_severe ? FINDING_FAIL : FINDING_WARN,
                         ", and tasks wait for memory %s of the time",
                         format_percent(stalled).text);
    if (memory_is_low(facts))
        return judge_say(out, FINDING_WARN, ", and memory is still short");
    if (!isnan(stalled))
        return judge_say(out, FINDING_PASS, ", but nothing waits for it");
    judge_fix(out, "see whether it moves: `benchvet check --measure`");
    return FINDING_INFO;
}

static enum finding_status judge_pressure(const struct facts *facts, struct ruling *out)
{
    double stalled, available;

    if (facts_real(facts, FACT_PRESSURE_MEMORY, &stalled) && stalled >= stall_noticeable)
        return judge_say(out, stalled >= stall_severe ? FINDING_FAIL : FINDING_WARN,
                         "tasks waited for memory in %s of the last 10 s",
                         format_percent(stalled).text);
    if (!facts_real(facts, FACT_MEMORY_AVAILABLE, &available))
        return facts_text(facts, FACT_PRESSURE_MEMORY)
                   ? judge_say(out, FINDING_PASS, "nothing waits for memory")
                   : judge_unknown(out, facts, FACT_MEMORY_AVAILABLE);

    const bool low = memory_is_low(facts);
    return judge_say(out, low ? FINDING_WARN : FINDING_PASS, "%s%s of memory is available",
                     low ? "only " : "", format_value(available, UNIT_BYTE).text);
}

static enum finding_status judge_limit(const struct facts *facts, struct ruling *out)
{
    double limit, room;

    if (!facts_real(facts, FACT_CGROUP_MEMORY_LIMIT, &limit))
        return judge_say(out, FINDING_PASS, "no cgroup limits the memory");
    if (!facts_real(facts, FACT_CGROUP_MEMORY_ROOM, &room))
        return judge_unknown(out, facts, FACT_CGROUP_MEMORY_ROOM);

    const bool low = room <= room_low * limit;
    return judge_say(out, low ? FINDING_WARN : FINDING_PASS,
                     "%s%s is left under a cgroup's memory limit of %s", low ? "only " : "",
                     format_value(room, UNIT_BYTE).text, format_value(limit, UNIT_BYTE).text);
}

static enum finding_status judge_aslr(const struct facts *facts, struct ruling *out)
{
    if (fact_is(facts, FACT_PROCESS_ASLR, "off"))
        return judge_say(out, FINDING_INFO,
                         "ASLR is off: one layout, with its own luck, for all runs");
    return judge_say(out, FINDING_INFO, "ASLR is on: layouts vary, and average out over runs");
}

const struct rule rules_memory[] = {
    {.id = "memory.thp",
     .title = "transparent huge pages",
     .why = "With `always`, a program gets huge pages when some happen to be free, and a kernel "
            "thread merges more while it runs, so its speed depends on the machine's past. That is "
            "noted; it warns if page faults also wait for defragmentation.",
     .reads = "enabled and defrag in /sys/kernel/mm/transparent_hugepage",
     .fix = FIX_TUNE_WITH "thp`",
     NEEDS(FACT_MEMORY_THP),
     .judge = judge_thp},
    {.id = "memory.swap",
     .title = "swapping",
     .why = "A page that comes back from swap takes thousands of times as long as one in memory. "
            "Used swap is harmless while nothing waits for it. It warns when memory is short or "
            "tasks wait for memory 1% of the time, and fails from 10%.",
     .reads = "/proc/meminfo and /proc/pressure/memory",
     .fix = "close what uses the memory, then `sudo swapoff -a`",
     NEEDS(FACT_MEMORY_SWAP_USED),
     .judge = judge_swap},
    {.id = "memory.pressure",
     .title = "memory pressure",
     .why = "Short of memory, the kernel drops cached files and makes allocations wait. It warns "
            "when under 5% is available or tasks wait 1% of the time, and fails from 10%.",
     .reads = "/proc/pressure/memory and /proc/meminfo",
     .fix = "close what uses the memory: `ps -eo rss,comm --sort=-rss | head`",
     .judge = judge_pressure},
    {.id = "cgroup.memory",
     .title = "memory limit",
     .why = "At its limit a cgroup loses its cached files and waits for each allocation, however "
            "much memory the machine has free. It warns when a tenth of the limit or less is left, "
            "counting cached files as room.",
     .reads = "memory.max, memory.high, memory.current and memory.stat of this process's cgroup "
              "and its ancestors, or their equivalents under cgroup v1",
     .fix = "raise it (Docker's `--memory`, systemd's `MemoryMax=`, a pod's memory limit)",
     NEEDS(FACT_CGROUP_MEMORY_LIMIT),
     .judge = judge_limit},
    {.id = "memory.aslr",
     .title = "address space randomisation",
     .why = "Where code and data lie can change speed by several percent. With ASLR each run draws "
            "a new layout, which widens the spread but favours nobody. Without it the spread is "
            "narrower, but one lucky layout can pass for an improvement. Neither is wrong.",
     .reads = "/proc/sys/kernel/randomize_va_space, /proc/self/personality and `--aslr`",
     .fix = "none is needed; `benchvet run --aslr off` turns it off for one run",
     NEEDS(FACT_PROCESS_ASLR),
     .judge = judge_aslr},
    {0},
};
