#include "tests/unit/support/fake_kernel.h"

#include <inttypes.h>
#include <signal.h>

#include "core/base/files.h"
#include "core/base/text.h"

#define ONDEMAND_THRESHOLD SYS_CPU "/cpufreq/ondemand/up_threshold"
#define DYNAMIC_PREFERENCE "dynamic(profile:balanced)"
#define MANAGED_IRQ "proc/irq/40/smp_affinity_list"

enum {
    CPUS = 4,
    LOWEST_KHZ = 800000,
    BASE_KHZ = 2000000,
    TURBO_KHZ = 4000000,
};

static const char *const common_files[][2] = {
    {SYS_CPU "/online", "0-3"},
    {SYS_CPU "/smt/control", "on"},
    {SYS_CPU "/cpu2/cpuidle/state1/latency", "2"},
    {SYS_CPU "/cpu2/cpuidle/state1/disable", "0"},
    {SYS_CPU "/cpu2/cpuidle/state2/latency", "170"},
    {SYS_CPU "/cpu2/cpuidle/state2/disable", "0"},
    {"sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never"},
    {"proc/sys/kernel/nmi_watchdog", "1"},
    {"proc/sys/kernel/randomize_va_space", "2"},
    {"proc/irq/9/smp_affinity_list", "0-3"},
    {"proc/irq/10/smp_affinity_list", "3"},
    {"proc/irq/11/smp_affinity_list", "0"},
    {MANAGED_IRQ, "2"},
    {"sys/devices/virtual/workqueue/cpumask", "00000000,0000000f"},
    {SYS_CGROUP "/cgroup.controllers", "cpuset cpu memory"},
    {SYS_CGROUP "/cgroup.subtree_control", "memory"},
    {SYS_CGROUP "/cgroup.procs", ""},
    {SYS_CGROUP "/login/cgroup.procs", "77"},
    {"proc/77/cgroup", "0::/login"},
    {"run/other", ""},
};

static char *policy_file(int policy, const char *name)
{
    return xasprintf(SYS_CPU "/cpufreq/policy%d/%s", policy, name);
}

static void put(const struct fake_kernel *kernel, int policy, const char *name, const char *value)
{
    AUTO_FREE char *path = policy_file(policy, name);

    scratch_write(kernel->tree, path, value);
}

static void put_number(const struct fake_kernel *kernel, int policy, const char *name,
                       int64_t value)
{
    AUTO_FREE char *text = xasprintf("%" PRId64, value);

    put(kernel, policy, name, text);
}

static int64_t number(const struct fake_kernel *kernel, int policy, const char *name)
{
    AUTO_FREE char *path = policy_file(policy, name);
    int64_t value = 0;

    sysroot_integer(&kernel->root, &value, "%s", path);
    return value;
}

bool fake_kernel_holds(const struct fake_kernel *kernel, const char *path, const char *value)
{
    AUTO_FREE char *text = sysroot_text(&kernel->root, "%s", path);

    return text_equal(text, value);
}

static bool governed_by(const struct fake_kernel *kernel, int policy, const char *governor)
{
    AUTO_FREE char *path = policy_file(policy, "scaling_governor");

    return fake_kernel_holds(kernel, path, governor);
}

static bool has_preference(const struct fake_kernel *kernel)
{
    return sysroot_exists(&kernel->root, POLICY(0) "/energy_performance_preference");
}

static int64_t lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void update_limits(const struct fake_kernel *kernel, int policy)
{
    const bool turbo = fake_kernel_holds(kernel, SYS_CPU "/intel_pstate/no_turbo", "0") ||
                       number(kernel, policy, "boosting");
    const int64_t hardware = turbo ? TURBO_KHZ : BASE_KHZ;
    const int64_t highest = lower(lower(number(kernel, policy, "requested_max"), hardware),
                                  number(kernel, policy, "thermal_cap"));

    put_number(kernel, policy, "cpuinfo_max_freq", hardware);
    put_number(kernel, policy, "scaling_max_freq", highest);
    put_number(kernel, policy, "scaling_min_freq",
               lower(number(kernel, policy, "requested_min"), highest));
}

static void set_governor(const struct fake_kernel *kernel, int policy, const char *governor)
{
    if (governed_by(kernel, policy, "ondemand"))
        scratch_write(kernel->tree, ONDEMAND_THRESHOLD, "80");
    if (has_preference(kernel) && text_equal(governor, "performance"))
        put(kernel, policy, "energy_performance_preference", "performance");
    put(kernel, policy, "scaling_setspeed",
        text_equal(governor, "userspace") ? "4000000" : "<unsupported>");
}

/* Applies the side effects of a write to a policy's file, or refuses it. */
static int write_policy(const struct fake_kernel *kernel, int policy, const char *name,
                        const char *value)
{
    const int64_t khz = strtoll(value, NULL, 10);

    if (policy % 2 && fake_kernel_holds(kernel, SYS_CPU "/smt/control", "off"))
        return -EBUSY;
    if (strchr(value, '('))
        return -EINVAL;
    if (text_equal(name, "energy_performance_preference"))
        return governed_by(kernel, policy, "performance") && !text_equal(value, "performance")
                   ? -EBUSY
                   : 0;
    if (text_equal(name, "scaling_setspeed"))
        return governed_by(kernel, policy, "userspace") ? 0 : -EINVAL;
    if (text_equal(name, "boost")) {
        if (!fake_kernel_holds(kernel, SYS_CPU "/cpufreq/boost", "1"))
            return -EINVAL;
        put(kernel, policy, "boosting", value);
    }
    if (text_equal(name, "scaling_governor"))
        set_governor(kernel, policy, value);
    if (text_equal(name, "scaling_min_freq")) {
        if (khz > number(kernel, policy, "requested_max"))
            return -EINVAL;
        put(kernel, policy, "requested_min", value);
    }
    if (text_equal(name, "scaling_max_freq")) {
        if (khz < number(kernel, policy, "requested_min"))
            return -EINVAL;
        put_number(kernel, policy, "requested_max", lower(khz, TURBO_KHZ));
    }
    return 0;
}

static int write_setting(const struct fake_kernel *kernel, const char *path, const char *value)
{
    const char *policy = text_after(path, SYS_CPU "/cpufreq/policy");
    const int rc = policy ? write_policy(kernel, *policy - '0', path_name(path), value) : 0;

    if (rc < 0) {
        scratch_write(kernel->tree, "sys/written_out_of_order", path);
        return rc;
    }
    if (strstr(path, "hugepage"))
        value = text_equal(value, "never") ? "always madvise [never]" : "always [madvise] never";
    scratch_write(kernel->tree, path, text_equal(value, "dynamic") ? DYNAMIC_PREFERENCE : value);
    if (text_equal(path, SYS_CPU "/smt/control"))
        scratch_write(kernel->tree, SYS_CPU "/online", text_equal(value, "on") ? "0-3" : "0,2");
    for (int i = 0; i < CPUS; i++) {
        if (text_equal(path, SYS_CPU "/cpufreq/boost")) {
            put(kernel, i, "boost", value);
            put(kernel, i, "boosting", value);
            put_number(kernel, i, "requested_max", *value == '1' ? TURBO_KHZ : BASE_KHZ);
        }
        if (policy ? i == *policy - '0' : strstr(path, "boost") || strstr(path, "turbo"))
            update_limits(kernel, i);
    }
    return 0;
}

static int move_process(const struct fake_kernel *kernel, const char *path, const char *pid)
{
    static const char *const groups[] = {SYS_CGROUP "/cgroup.procs", SYS_SHIELD "/cgroup.procs",
                                         SYS_CGROUP "/login/cgroup.procs"};

    for (size_t i = 0; i < ARRAY_LEN(groups); i++) {
        if (fake_kernel_holds(kernel, groups[i], pid))
            scratch_write(kernel->tree, groups[i], "");
    }
    scratch_write(kernel->tree, path, pid);
    return 0;
}

static int write_cgroup(const struct fake_kernel *kernel, const char *path, const char *value)
{
    if (!sysroot_exists(&kernel->root, "%s", path))
        return -ENOENT;
    if (text_ends(path, "cgroup.procs"))
        return move_process(kernel, path, value);
    if (text_ends(path, "subtree_control"))
        value = *value == '+' ? "cpuset memory" : "memory";
    if (text_equal(value, "root") && sysroot_exists(&kernel->root, SYS_CGROUP "/login/cpuset.cpus"))
        value = "root invalid (Cpu list in cpuset.cpus not exclusive)";
    scratch_write(kernel->tree, path, value);
    return 0;
}

static void pass_moment(struct fake_kernel *kernel)
{
    if (kernel->moments_left > 0 && --kernel->moments_left == 0)
        raise(SIGKILL);
}

static int write_hook(const struct tune_target *target, const char *path, const char *value)
{
    struct fake_kernel *kernel = target->context;
    int rc = text_equal(path, MANAGED_IRQ) ? -EIO : 0;

    pass_moment(kernel);
    if (text_equal(path, kernel->refused_path))
        rc = -EPERM;
    if (rc == 0)
        rc = (text_starts(path, SYS_CGROUP) ? write_cgroup : write_setting)(kernel, path, value);
    pass_moment(kernel);
    return rc;
}

static int folder_hook(const struct tune_target *target, const char *path, bool present)
{
    struct fake_kernel *kernel = target->context;

    pass_moment(kernel);
    if (sysroot_exists(&kernel->root, "%s", path) == present)
        return present ? -EEXIST : -ENOENT;
    if (!present)
        return fake_kernel_holds(kernel, SYS_SHIELD "/cgroup.procs", "") &&
                       scratch_remove(kernel->tree, path)
                   ? 0
                   : -EBUSY;
    scratch_write(kernel->tree, SYS_SHIELD "/cgroup.procs", "");
    scratch_write(kernel->tree, SYS_SHIELD "/cgroup.subtree_control", "");
    if (fake_kernel_holds(kernel, SYS_CGROUP "/cgroup.subtree_control", "cpuset memory")) {
        scratch_write(kernel->tree, SYS_SHIELD "/cpuset.cpus", "");
        scratch_write(kernel->tree, SYS_SHIELD "/cpuset.cpus.partition", "member");
    }
    return 0;
}

void fake_kernel_set(struct fake_kernel *kernel, const char *path, const char *value)
{
    assert_int_equal(write_setting(kernel, path, value), 0);
}

static void add_cpu(const struct fake_kernel *kernel, enum fake_driver driver, int cpu)
{
    AUTO_FREE char *siblings = xasprintf(SYS_CPU "/cpu%d/topology/thread_siblings_list", cpu);
    AUTO_FREE char *nominal = xasprintf(SYS_CPU "/cpu%d/acpi_cppc/nominal_freq", cpu);

    scratch_write(kernel->tree, siblings, cpu < 2 ? "0-1" : "2-3");
    put_number(kernel, cpu, "affected_cpus", cpu);
    put_number(kernel, cpu, "requested_min", LOWEST_KHZ);
    put_number(kernel, cpu, "requested_max", TURBO_KHZ);
    put_number(kernel, cpu, "thermal_cap", TURBO_KHZ);
    put(kernel, cpu, "scaling_setspeed", "<unsupported>");
    if (driver == FAKE_INTEL_PSTATE) {
        scratch_write(kernel->tree, SYS_CPU "/intel_pstate/no_turbo", "0");
        scratch_write(kernel->tree, SYS_CPU "/intel_pstate/max_perf_pct", "100");
        put(kernel, cpu, "scaling_driver", "intel_pstate");
        put(kernel, cpu, "scaling_governor", "powersave");
        put(kernel, cpu, "energy_performance_preference", "balance_power");
        put_number(kernel, cpu, "base_frequency", BASE_KHZ);
    } else {
        scratch_write(kernel->tree, SYS_CPU "/cpufreq/boost", "1");
        scratch_write(kernel->tree, nominal, "2000");
        put(kernel, cpu, "scaling_driver", "amd-pstate");
        put(kernel, cpu, "scaling_governor", "schedutil");
        put(kernel, cpu, "boost", "1");
        put(kernel, cpu, "boosting", "1");
    }
    if (driver == FAKE_AMD_EPP) {
        put(kernel, cpu, "scaling_driver", "amd-pstate-epp");
        put(kernel, cpu, "scaling_governor", "powersave");
        put(kernel, cpu, "energy_performance_preference", DYNAMIC_PREFERENCE);
    }
    if (driver == FAKE_ACPI_CPUFREQ) {
        put(kernel, cpu, "scaling_driver", "acpi-cpufreq");
        put(kernel, cpu, "boost", "0");
    }
    update_limits(kernel, cpu);
}

struct fake_kernel *fake_kernel_new(enum fake_driver driver)
{
    struct fake_kernel *kernel = xcalloc(1, sizeof *kernel);

    kernel->tree = scratch_new();
    for (size_t i = 0; i < ARRAY_LEN(common_files); i++)
        scratch_write(kernel->tree, common_files[i][0], common_files[i][1]);
    assert_int_equal(sysroot_open(kernel->tree->path, &kernel->root, NULL), 0);
    for (int cpu = 0; cpu < CPUS; cpu++)
        add_cpu(kernel, driver, cpu);
    kernel->target = (struct tune_target){&kernel->root, write_hook, folder_hook, kernel, 0};
    return kernel;
}

void fake_kernel_free(struct fake_kernel *kernel)
{
    if (!kernel)
        return;
    sysroot_clear(&kernel->root);
    scratch_free(kernel->tree);
    free(kernel);
}

char *fake_kernel_state(const struct fake_kernel *kernel)
{
    AUTO(strlist) struct strlist paths = {0};
    AUTO(strbuf) struct strbuf state = {0};

    strlist_split(&paths, "sys proc", " ");
    for (size_t i = 0; i < paths.count; i++) {
        AUTO(strlist) struct strlist names = {0};
        AUTO_FREE char *text = sysroot_text(&kernel->root, "%s", paths.items[i]);

        if (text)
            strbuf_printf(&state, "%s=%s\n", paths.items[i], text);
        else
            sysroot_list(&kernel->root, &names, "%s", paths.items[i]);
        for (size_t k = 0; k < names.count; k++)
            strlist_add_owned(&paths, xasprintf("%s/%s", paths.items[i], names.items[k]));
    }
    return strbuf_take(&state);
}
