#include "tests/unit/support/machines.h"

#include <unistd.h>

#include "auditor/rules/audit.h"

static void apply(const struct scratch *tree, const char *path, const char *content)
{
    AUTO_FREE char *line = content ? xasprintf("%s\n", content) : NULL;

    if (line)
        scratch_write(tree, path, line);
    else
        assert_true(scratch_remove(tree, path + 1));
}

void tree_edit(const struct scratch *tree, const char *const *edits)
{
    for (; *edits; edits++) {
        AUTO_FREE char *path = xstrdup(*edits);
        char *content = path;

        strsep(&content, "=");

        char *number = strchr(path, '#');
        for (int cpu = 0; cpu < (number ? 4 : 1); cpu++) {
            if (number)
                *number = (char)('0' + cpu);
            apply(tree, path, content);
        }
    }
}

void trees_in_memory(void)
{
    if (access("/dev/shm", W_OK) == 0)
        setenv("TMPDIR", "/dev/shm", 1);
}

struct scratch *tree_bare(void)
{
    struct scratch *tree = scratch_new();

    scratch_write(tree, CPU_DIR "online", "0-3\n");
    return tree;
}

struct scratch *tree_quiet(void)
{
    struct scratch *tree = tree_bare();

    tree_edit(
        tree,
        (const char *[]){
            CPU_DIR "present=0-3",
            CPU_DIR "possible=0-3",
            CPU_DIR "isolated=",
            CPU_DIR "nohz_full=    (null)",
            CPU_DIR "cpu0/topology/thread_siblings_list=0,2",
            CPU_DIR "cpu1/topology/thread_siblings_list=1,3",
            CPU_DIR "cpu#/cpuidle/state0/latency=2",
            CPU_DIR "cpu#/thermal_throttle/core_throttle_count=0",
            CPU_DIR "intel_pstate/no_turbo=1",
            CPU_DIR "vulnerabilities/spectre_v2=Not affected",
            POLICIES "scaling_driver=intel_pstate",
            POLICIES "scaling_governor=performance",
            POLICIES "energy_performance_preference=performance",
            POLICIES "cpuinfo_max_freq=3000000",
            POLICIES "scaling_min_freq=800000",
            POLICIES "scaling_max_freq=3000000",
            "sys/devices/system/node/online=0",
            "sys/devices/system/clocksource/clocksource0/current_clocksource=tsc",
            "sys/firmware/acpi/platform_profile=performance",
            "sys/class/power_supply/AC/online=1",
            "sys/class/thermal/thermal_zone0/type=x86_pkg_temp",
            "sys/class/thermal/thermal_zone0/temp=41000",
            "sys/kernel/mm/transparent_hugepage/enabled=always [madvise] never",
            "sys/fs/cgroup/cpuset.cpus.effective=0-3",
            "proc/cpuinfo=processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: "
            "42\n"
            "model name\t: Test  CPU\nstepping\t: 7\nflags\t\t: fpu lm",
            "proc/cmdline=root=/dev/sda1 quiet",
            "proc/meminfo=MemTotal: 16100000 kB\nMemAvailable: 15000000 kB\nSwapTotal: 4000000 kB\n"
            "SwapFree: 4000000 kB",
            "proc/loadavg=0.05 0.04 0.01 1/200 999",
            "proc/pressure/cpu=some avg10=0.10 avg60=0.00 avg300=0.00 total=1",
            "proc/pressure/memory=some avg10=0.00 avg60=0.00 avg300=0.00 total=1",
            "proc/interrupts=  CPU0 CPU1 CPU2 CPU3\n 24: 90000 0 0 0 PCI-MSI 1-edge eth0\n"
            " 25: 0 0 0 3 PCI-MSI 2-edge nvme0q4\nLOC: 9000 9000 9000 9000 Local timer",
            "proc/irq/24/effective_affinity_list=0",
            "proc/irq/25/effective_affinity_list=3",
            "proc/self/cgroup=0::/user.slice/session.scope",
            "proc/sys/kernel/osrelease=6.1.0-test",
            "proc/sys/kernel/nmi_watchdog=0",
            "proc/sys/kernel/perf_event_paranoid=2",
            "proc/sys/kernel/randomize_va_space=2",
            TASK("proc/1", "1", "init", "S", "1", "0"),
            NULL,
        });
    return tree;
}

struct facts *tree_audit(const struct scratch *tree, const char *cpus, struct findings *findings)
{
    struct machine_request request = {0};
    struct facts *facts = facts_new();

    assert_true(!cpus || cpuset_parse(cpus, -1, &request.cpus));
    assert_int_equal(audit_machine(tree->path, &request, facts, findings, NULL), 0);
    return facts;
}
