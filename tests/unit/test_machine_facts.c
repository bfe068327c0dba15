#include <sys/stat.h>
#include <unistd.h>

#include "auditor/rules/audit.h"
#include "auditor/rules/machine/judge.h"
#include "core/base/random.h"
#include "probes/machine/snapshot.h"
#include "tests/unit/support/machines.h"

#define EDIT(tree, ...) tree_edit((tree), (const char *[]){__VA_ARGS__, NULL})

static struct digest fingerprint(const struct scratch *tree, enum fact_class class)
{
    SCOPED(facts) facts = tree_audit(tree, NULL, NULL);

    return facts_fingerprint(facts, class);
}

static void assert_fact(const struct scratch *tree, enum fact_id id, const char *expected)
{
    SCOPED(facts) facts = tree_audit(tree, NULL, NULL);

    assert_non_null(facts_text(facts, id));
    assert_string_equal(facts_text(facts, id), expected);
}

TEST(a_reboot_and_a_busy_day_leave_the_fingerprints_alone)
{
    SCOPED(scratch) tree = tree_quiet();
    const struct digest hardware = fingerprint(tree, CLASS_HARDWARE);
    const struct digest settings = fingerprint(tree, CLASS_SETTINGS);

    EDIT(tree, "proc/meminfo=MemTotal: 15870123 kB\nMemAvailable: 9 kB",
         "proc/cmdline=root=UUID=1234 resume_offset=77", "proc/loadavg=9.0 9.0 9.0 9/900 1",
         "proc/self/cgroup=0::/system.slice/cron.service", (POLICIES "scaling_max_freq=1900000"),
         "sys/class/thermal/thermal_zone0/temp=95000", "boot/config-6.1.0-test=CONFIG_KCSAN=y");
    /* Nor do the usual values of facts that the first release did not know. */
    EDIT(tree, (CPU_DIR "intel_pstate/max_perf_pct=100"), "sys/kernel/sched_ext/state=disabled",
         "sys/fs/cgroup/memory.max=1000000000", "sys/fs/cgroup/cgroup.controllers=cpuset");
    assert_string_equal(fingerprint(tree, CLASS_HARDWARE).hex, hardware.hex);
    assert_string_equal(fingerprint(tree, CLASS_SETTINGS).hex, settings.hex);
    assert_fact(tree, FACT_MEMORY_SIZE, "17179869184");
}

TEST(a_knob_changes_the_settings_and_not_the_hardware)
{
    static const char *const knobs[] = {
        (CPU_DIR "intel_pstate/no_turbo=0"),
        (CPU_DIR "cpufreq/policy2/scaling_governor=powersave"),
        (CPU_DIR "vulnerabilities/spectre_v2=Vulnerable"),
        (CPU_DIR "online=0-1"),
        "proc/self/status=Cpus_allowed_list:\t1",
        "proc/cmdline=nopti",
        (CPU_DIR "intel_pstate/max_perf_pct=50"),
        "sys/kernel/sched_ext/state=enabled",
        "sys/fs/cgroup/cpu.max=50000 100000",
    };
    SCOPED(scratch) tree = tree_quiet();
    const struct digest hardware = fingerprint(tree, CLASS_HARDWARE);

    for (size_t i = 0; i < ARRAY_LEN(knobs); i++) {
        const struct digest before = fingerprint(tree, CLASS_SETTINGS);

        EDIT(tree, knobs[i]);
        assert_string_not_equal(fingerprint(tree, CLASS_SETTINGS).hex, before.hex);
        assert_string_equal(fingerprint(tree, CLASS_HARDWARE).hex, hardware.hex);
    }
}

TEST(an_old_kernel_is_read_from_folders_and_masks)
{
    SCOPED(scratch) tree = scratch_new();

    EDIT(tree, CPU_DIR "cpu#/topology/thread_siblings=00000000,00000000", CPU_DIR "cpu2/online=0",
         CPU_DIR "cpu#/cpufreq/scaling_governor=ondemand",
         CPU_DIR "cpu2/cpufreq/scaling_governor=x");
    assert_fact(tree, FACT_CPU_ONLINE, "0-1,3");
    assert_fact(tree, FACT_CPU_FREQ_GOVERNORS, "ondemand");
    assert_fact(tree, FACT_CPU_SMT, "off");
    EDIT(tree, CPU_DIR "cpu1/topology/thread_siblings=00000000,0000000a");
    assert_fact(tree, FACT_CPU_SMT, "on");
}

TEST(cpuinfo_stands_in_for_missing_topology)
{
    SCOPED(scratch) tree = scratch_new();

    EDIT(tree, "proc/cpuinfo=processor : 0\nphysical id : 0\ncore id : 0\n\n"
               "processor : 1\nphysical id : 1\ncore id : 0\n\n"
               "processor : 2\nphysical id : 0\ncore id : 0\n");
    assert_fact(tree, FACT_CPU_ONLINE, "0-2");
    assert_fact(tree, FACT_CPU_SMT, "on");
    EDIT(tree, CPU_DIR "online=0-1");
    assert_fact(tree, FACT_CPU_SMT, "off");
}

TEST(shared_policies_cover_their_online_cpus)
{
    SCOPED(scratch) tree = tree_bare();
    AUTO(cpu_map) struct cpu_map governors = {0};

    EDIT(tree, CPU_DIR "cpufreq/policy0/affected_cpus=0 1",
         CPU_DIR "cpufreq/policy2/related_cpus=2 3",
         CPU_DIR "cpufreq/policy4/affected_cpus=", CPU_DIR "isolated=3",
         CPU_DIR "cpufreq/policy0/scaling_governor=schedutil",
         CPU_DIR "cpufreq/policy2/scaling_governor=performance",
         CPU_DIR "cpufreq/policy4/scaling_governor=powersave");
    assert_fact(tree, FACT_CPU_FREQ_GOVERNORS, "performance,schedutil");
    assert_fact(tree, FACT_PROCESS_AFFINITY, "0-2");

    SCOPED(facts) facts = tree_audit(tree, NULL, NULL);
    const struct cpuset online = fact_cpus(facts, FACT_CPU_ONLINE), isolated = isolated_cpus(facts);
    cpu_map_load(&governors, facts, FACT_CPU_FREQ_GOVERNORS, FACT_CPU_FREQ_GOVERNOR_BY_CPU,
                 &online);
    assert_string_equal(cpu_map_value(&governors, 1), "schedutil");
    assert_string_equal(cpu_map_value(&governors, 3), "performance");
    assert_null(facts_text(facts, FACT_CPU_CORE_TYPES));
    assert_true(cpuset_has(&isolated, 3));
}

TEST(each_architecture_names_its_cpu)
{
    static const char *const cases[][2] = {
        {"vendor_id : AuthenticAMD\nmodel : 1\nmodel name : AMD  Test   CPU \n", "AMD Test CPU"},
        {"CPU implementer : 0x41\nCPU part : 0xd0b\n\nCPU implementer : 0x41\nCPU part : 0xd05\n",
         "Arm Cortex-A55 + Cortex-A76"},
        {"CPU implementer : 0x99\nCPU part : 0xd05\n", "0x99 0xd05"},
        {"processor : 0\ncpu : POWER9, altivec supported\n", "POWER9, altivec supported"},
        {"isa : rv64gc\nuarch : sifive,u74\n", "sifive,u74"},
        {"processor 0: version = FF,  identification = 0A1B2C,  machine = 8561\n", "IBM Z 8561"},
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(scratch) tree = tree_bare();

        scratch_write(tree, "proc/cpuinfo", cases[i][0]);
        assert_fact(tree, FACT_CPU_MODEL, cases[i][1]);
    }
}

TEST(a_capture_never_leads_to_the_live_machine_or_blocks)
{
    SCOPED(scratch) tree = tree_bare();
    AUTO_FREE char *pipe = scratch_path(tree, CPU_DIR "isolated");
    AUTO_FREE char *loop = scratch_path(tree, "proc");

    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_int_equal(symlink("proc", loop), 0);

    SCOPED(facts) facts = tree_audit(tree, NULL, NULL);
    assert_null(facts_text(facts, FACT_CPU_MODEL));
    assert_null(facts_text(facts, FACT_CPU_ARCH));
    assert_null(facts_text(facts, FACT_KERNEL_RELEASE));
    assert_string_equal(facts_text(facts, FACT_PROCESS_AFFINITY), "0-3");
}

TEST(a_cpu_that_is_offline_is_refused)
{
    SCOPED(scratch) tree = tree_bare();
    SCOPED(facts) facts = facts_new();
    struct machine_request request = {0};
    struct error err;

    cpuset_add(&request.cpus, 7);
    assert_int_equal(audit_machine(tree->path, &request, facts, NULL, &err), -EINVAL);
    assert_contains(err.message, "CPU 7 is not online; choose among 0-3");
    assert_int_equal(facts->count, 0);
}

TEST(a_snapshot_holds_no_names)
{
    SCOPED(scratch) tree = tree_quiet();
    AUTO(pairs) struct pairs files = {0};

    EDIT(tree, "proc/cmdline=root=UUID=SECRET ip=::::SECRET nohz_full=3 -- SECRET",
         "proc/cpuinfo=Serial : SECRET\nprocessor 0: identification = SECRET,  machine = 8561",
         "-proc/sys/kernel/osrelease", "proc/version=Linux version 6.1.0 (me@SECRET) #1",
         "proc/self/status=Name: SECRET\nCpus_allowed_list: 3", "proc/self/cgroup=0::/lxc/SECRET",
         "sys/fs/cgroup/lxc/SECRET/cpu.max=1000 100000", "proc/interrupts= 24: 5000 PCI enxSECRET",
         "sys/class/power_supply/0-SECRET/type=Battery", "sys/class/dmi/id/product_serial=SECRET",
         "boot/config-6.1.0=CONFIG_DEFAULT_HOSTNAME=\"SECRET\"", "proc/loadavg=1 1 1 2/9 9",
         TASK("proc/80", "80", "SECRET", "R", "1", "1"));
    assert_int_equal(snapshot_take(tree->path, &files, NULL), 0);
    assert_string_equal(pairs_get(&files, "proc/cmdline"), "nohz_full=3");
    assert_string_equal(pairs_get(&files, "run/systemd/container"), "lxc");
    for (size_t i = 0; i < files.count; i++)
        if (strstr(files.items[i].key, "SECRET") || strstr(files.items[i].value, "SECRET"))
            fail_msg("%s gives a name away", files.items[i].key);
}

/* The sanitizers watch over this one. */
TEST(garbage_in_any_file_still_gives_findings_with_reasons_and_fixes)
{
    static const char *const garbage[] = {
        "",   "-1",          "0",     "9223372036854775807", "-9223372036854775808",
        "[",  "0-8191",      "1e999", "a:b c,d\n\n::",       "\xff\x1b[31m%s%n",
        "(x", "0 0 0 0/0 0", "0::",   "some avg10=1e308",    "MemTotal: 9223372036854775807 kB",
    };
    SCOPED(scratch) tree = tree_quiet();
    AUTO(pairs) struct pairs files = {0};
    struct random random = {1};

    assert_int_equal(snapshot_take(tree->path, &files, NULL), 0);
    for (int round = 0; round < 400; round++) {
        const struct pair *file = &files.items[random_below(&random, files.count)];
        AUTO(findings) struct findings findings = {0};

        if (file->key[strlen(file->key) - 1] == '/' || strstr(file->key, "cpu/online"))
            continue;
        scratch_write(tree, file->key,
                      round % 2 ? file->value : garbage[random_below(&random, ARRAY_LEN(garbage))]);

        facts_free(tree_audit(tree, round % 3 ? "3" : NULL, &findings));
        for (size_t i = 0; i < findings.count; i++)
            assert_true(*findings.items[i].summary &&
                        (findings.items[i].status < FINDING_WARN || findings.items[i].fix));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reboot_and_a_busy_day_leave_the_fingerprints_alone),
        cmocka_unit_test(a_knob_changes_the_settings_and_not_the_hardware),
        cmocka_unit_test(an_old_kernel_is_read_from_folders_and_masks),
        cmocka_unit_test(cpuinfo_stands_in_for_missing_topology),
        cmocka_unit_test(shared_policies_cover_their_online_cpus),
        cmocka_unit_test(each_architecture_names_its_cpu),
        cmocka_unit_test(a_capture_never_leads_to_the_live_machine_or_blocks),
        cmocka_unit_test(a_cpu_that_is_offline_is_refused),
        cmocka_unit_test(a_snapshot_holds_no_names),
        cmocka_unit_test(garbage_in_any_file_still_gives_findings_with_reasons_and_fixes),
    };

    trees_in_memory();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
