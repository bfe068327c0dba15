/* The kernel: its release, boot arguments, debugging aids, clock, watchdog and mitigations. */
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/machine/boot_args.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

#define SYS_CLOCK "sys/devices/system/clocksource/clocksource0"

static void probe_release(struct machine *machine)
{
    AUTO_FREE char *release = sysroot_text(machine->root, "proc/sys/kernel/osrelease");
    AUTO_FREE char *version = release ? NULL : sysroot_text(machine->root, "proc/version");
    const char *rest = version ? text_after(version, "Linux version ") : NULL;

    if (rest)
        release = xstrndup(rest, strcspn(rest, " "));
    probe_set(machine, FACT_KERNEL_RELEASE, release, NOT_IN_PROC);
}

static int last_possible_cpu(const struct machine *machine)
{
    struct cpuset cpus = {0};

    if (!sysroot_cpus(machine->root, &cpus, SYS_CPU "/possible") &&
        !sysroot_cpus(machine->root, &cpus, SYS_CPU "/present"))
        sysroot_numbered(machine->root, "cpu", &cpus, SYS_CPU);
    return cpuset_last(&cpus);
}

static void probe_boot_lists(struct machine *machine, const struct boot_args *args)
{
    static const struct {
        const char *name;
        enum fact_id id;
    } lists[] = {{"isolcpus", FACT_BOOT_ISOLCPUS},
                 {"nohz_full", FACT_BOOT_NOHZ_FULL},
                 {"rcu_nocbs", FACT_BOOT_RCU_NOCBS}};
    const int last_cpu = last_possible_cpu(machine);
    AUTO(strlist) struct strlist flags = {0};
    AUTO(strbuf) struct strbuf invalid = {0};

    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        const struct boot_arg *arg = boot_args_find(args, lists[i].name);
        struct cpuset cpus = {0};

        if (arg && arg->value &&
            !(lists[i].id == FACT_BOOT_ISOLCPUS
                  ? isolcpus_parse(arg->value, last_cpu, &flags, &cpus)
                  : cpuset_parse(arg->value, last_cpu, &cpus)))
            strbuf_item(&invalid, " ", "%s=%s", arg->name, arg->value);
        facts_set_cpus(machine->facts, lists[i].id, &cpus);
    }
    facts_set_list(machine->facts, FACT_BOOT_ISOLCPUS_FLAGS, &flags);
    if (invalid.length)
        facts_set_text(machine->facts, FACT_BOOT_INVALID, invalid.data);
}

/* Only the arguments that bear on speed are kept. The others may name hosts and disks. */
static void probe_boot(struct machine *machine, struct boot_args *args)
{
    static const enum fact_id all[] = {FACT_BOOT_ISOLCPUS,  FACT_BOOT_ISOLCPUS_FLAGS,
                                       FACT_BOOT_NOHZ_FULL, FACT_BOOT_RCU_NOCBS,
                                       FACT_BOOT_TUNING,    FACT_BOOT_MITIGATIONS};
    AUTO_FREE char *line = sysroot_text(machine->root, "proc/cmdline");

    if (!line) {
        for (size_t i = 0; i < ARRAY_LEN(all); i++)
            probe_mark(machine, all[i], NOT_IN_PROC);
        return;
    }
    boot_args_parse(line, args);
    probe_boot_lists(machine, args);

    AUTO_FREE char *mitigations = boot_args_format(args, BOOT_TOPIC_MITIGATION);
    AUTO_FREE char *tuning = boot_args_format(args, BOOT_TOPIC_TUNING);
    facts_set_text(machine->facts, FACT_BOOT_MITIGATIONS, mitigations);
    facts_set_text(machine->facts, FACT_BOOT_TUNING, tuning);
}

/* Only what is costly as soon as it is built in: distributions enable many harmless options. */
static void debugging_built_in(const struct machine *machine, const char *release,
                               struct strlist *found)
{
    static const struct {
        const char *line, *name;
    } options[] = {
        {"\nCONFIG_KASAN_GENERIC=y", "kasan"},
        {"\nCONFIG_KASAN_SW_TAGS=y", "kasan"},
        {"\nCONFIG_KCSAN=y", "kcsan"},
        {"\nCONFIG_KMSAN=y", "kmsan"},
        {"\nCONFIG_PROVE_LOCKING=y", "lockdep"},
        {"\nCONFIG_SLUB_DEBUG_ON=y", "slub_debug"},
        {"\nCONFIG_DEBUG_PAGEALLOC_ENABLE_DEFAULT=y", "debug_pagealloc"},
        {"\nCONFIG_GCOV_PROFILE_ALL=y", "gcov"},
    };
    AUTO_FREE char *config =
        strchr(release, '/') ? NULL : sysroot_text(machine->root, "boot/config-%s", release);

    for (size_t i = 0; config && i < ARRAY_LEN(options); i++)
        if (strstr(config, options[i].line) || text_starts(config, options[i].line + 1))
            strlist_add(found, options[i].name);
    if (sysroot_exists(machine->root, "proc/lockdep_stats"))
        strlist_add(found, "lockdep");
    if (strstr(release, "debug") || strstr(release, "-dbg") || strstr(release, "kasan"))
        strlist_add(found, "debug build");
}

static void debugging_at_boot(const struct boot_args *args, struct strlist *found)
{
    static const char *const names[] = {"slub_debug",  "slab_debug", "debug_pagealloc",
                                        "page_poison", "page_owner", "kmemleak"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        const struct boot_arg *arg = boot_args_find(args, names[i]);

        if (arg && (!arg->value || !TEXT_ANY(text_equal, arg->value, "off", "0", "n", "-")))
            strlist_add(found, names[i]);
    }
}

static void probe_debugging(struct machine *machine, const struct boot_args *args)
{
    const char *release = facts_text(machine->facts, FACT_KERNEL_RELEASE);
    AUTO(strlist) struct strlist found = {0};

    if (release)
        debugging_built_in(machine, release, &found);
    debugging_at_boot(args, &found);
    if (release || found.count)
        facts_set_list(machine->facts, FACT_KERNEL_DEBUG, &found);
    else
        facts_mark(machine->facts, FACT_KERNEL_DEBUG, FACT_ABSENT, NOT_IN_PROC);
}

static void probe_clock(struct machine *machine)
{
    AUTO_FREE char *available = sysroot_text(machine->root, SYS_CLOCK "/available_clocksource");
    AUTO(strlist) struct strlist names = {0};

    probe_text(machine, FACT_KERNEL_CLOCKSOURCE, SYS_CLOCK "/current_clocksource");
    if (available) {
        strlist_split(&names, available, " ");
        facts_set_list(machine->facts, FACT_KERNEL_CLOCKSOURCES, &names);
    }
}

static void probe_scheduler(struct machine *machine)
{
    AUTO_FREE char *state = sysroot_text(machine->root, "sys/kernel/sched_ext/state");

    if (!state) {
        probe_mark(machine, FACT_KERNEL_SCHEDULER, NOT_IN_SYS);
    } else if (text_equal(state, "disabled")) {
        facts_set_text(machine->facts, FACT_KERNEL_SCHEDULER, "built-in");
    } else {
        AUTO_FREE char *name = sysroot_text(machine->root, "sys/kernel/sched_ext/root/ops");

        facts_set_text(machine->facts, FACT_KERNEL_SCHEDULER, name && *name ? name : "sched_ext");
    }
}

/* In the kernel's own words. */
void probe_mitigations(struct machine *machine)
{
    AUTO_FREE char *store_bypass = field_text(machine->status, "Speculation_Store_Bypass");
    AUTO_FREE char *indirect_branch = field_text(machine->status, "SpeculationIndirectBranch");
    AUTO(strlist) struct strlist names = {0};

    /* The one that everybody asks for is named even where it is unknown. */
    facts_mark_member(machine->facts, FACT_MITIGATION, "spectre_v2", FACT_ABSENT, NOT_IN_SYS);
    sysroot_list(machine->root, &names, SYS_CPU "/vulnerabilities");
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *state =
            sysroot_text(machine->root, SYS_CPU "/vulnerabilities/%s", names.items[i]);

        if (state && *state)
            facts_set_member(machine->facts, FACT_MITIGATION, names.items[i], state);
        else if (!state && errno == EACCES)
            facts_mark_member(machine->facts, FACT_MITIGATION, names.items[i], FACT_DENIED,
                              NOT_PERMITTED);
    }
    probe_set(machine, FACT_PROCESS_STORE_BYPASS, store_bypass, NOT_IN_PROC);
    probe_set(machine, FACT_PROCESS_INDIRECT_BRANCH, indirect_branch, NOT_IN_PROC);
}

void probe_kernel(struct machine *machine)
{
    AUTO(boot_args) struct boot_args args = {0};

    probe_boot(machine, &args);
    probe_release(machine);
    probe_debugging(machine, &args);
    probe_clock(machine);
    probe_scheduler(machine);
    probe_switch(machine, FACT_KERNEL_NMI_WATCHDOG, "proc/sys/kernel/nmi_watchdog");
    probe_integer(machine, FACT_KERNEL_PERF_PARANOID, "proc/sys/kernel/perf_event_paranoid");
}
