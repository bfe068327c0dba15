#include "auditor/tune/plan.h"

#include <inttypes.h>
#include <string.h>

#include "auditor/rules/machine/judge.h"
#include "auditor/tune/shield.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "probes/machine/daemons.h"
#include "probes/machine/machine.h"

#define CPUFREQ SYS_CPU "/cpufreq"

struct planner {
    const struct sysroot *root;
    const struct facts *facts; /* the audit's, so that `check` and `tune` agree */
    const struct tune_request *request;
    struct tune_steps *steps;
    struct cpuset online;   /* now */
    struct cpuset staying;  /* once SMT is as requested */
    struct cpuset tuned;    /* the chosen CPUs with their siblings, which share the clock; or all */
    struct cpuset isolated; /* by the boot arguments */
    struct cpuset reserved; /* to be kept quiet: the chosen CPUs, else the isolated ones */
};

/* Has `step` journal a file whose value the kernel would lose through its write. */
static void protect(const struct planner *planner, struct tune_step *step, enum knob knob,
                    const char *path)
{
    AUTO_FREE char *value = knob_read(planner->root, knob, path);

    if (value)
        pairs_set(&step->saves, path, value);
}

/* Adds a step, which journals the present value; NULL if that cannot be read. */
static struct tune_step *set_file(const struct planner *planner, enum knob knob, const char *path,
                                  const char *to)
{
    AUTO_FREE char *value = knob_read(planner->root, knob, path);

    if (!value)
        return NULL;

    struct tune_step *step = tune_steps_add(planner->steps, planner->root, knob, path, to);
    pairs_set(&step->saves, path, value);
    return step;
}

/* The same for a knob that is one file. */
static struct tune_step *set_knob(const struct planner *planner, enum knob knob, const char *to)
{
    return set_file(planner, knob, knobs[knob].pattern, to);
}

/* The hardware threads of every core that one of `cpus` is on. */
static struct cpuset whole_cores(const struct planner *planner, const struct cpuset *cpus)
{
    const struct cpuset cores = cpus_of_cores(planner->root, cpus);

    return cpuset_and(&cores, &planner->staying);
}

static struct tune_step *policy_set(const struct planner *planner,
                                    const struct cpufreq_policy *policy, enum knob knob,
                                    const char *to)
{
    AUTO_FREE char *path = xasprintf("%s/%s", policy->folder, knobs[knob].pattern);

    return set_file(planner, knob, path, to);
}

static void policy_protect(const struct planner *planner, struct tune_step *step,
                           const struct cpufreq_policy *policy, enum knob knob)
{
    AUTO_FREE char *path = xasprintf("%s/%s", policy->folder, knobs[knob].pattern);

    protect(planner, step, knob, path);
}

/* With turbo off, no limit reads as about the base frequency, whatever the top is said to be. */
static bool policy_is_capped(const struct planner *planner, const struct cpufreq_policy *policy)
{
    const int64_t base = fact_is(planner->facts, FACT_CPU_TURBO, "off")
                             ? cpufreq_base_khz(planner->root, policy)
                             : 0;
    int64_t limit_khz;

    if (!sysroot_integer(planner->root, &limit_khz, "%s/scaling_max_freq", policy->folder) ||
        (base > 0 && limit_khz >= base))
        return false;
    return !policy->top_khz || limit_khz < policy->top_khz;
}

/* The global switch overwrites each policy's own, and under most drivers its maximum too. */
static void protect_from_boost(const struct planner *planner, struct tune_step *step)
{
    const char *driver = facts_text(planner->facts, FACT_CPU_FREQ_DRIVER);
    /*
     * Linux 6.6 to 6.9 shows 0 in every policy of a driver that boosts from the start, and writing
     * that back would turn turbo off. amd-pstate did not boost from the start then.
     */
    const bool believed = facts_text(planner->facts, FACT_CPU_TURBO_BY_CPU) ||
                          (driver && text_starts(driver, "amd-pstate"));
    AUTO(cpufreq_policies) struct cpufreq_policies policies = {0};

    cpufreq_policies(planner->root, &planner->online, &policies);
    for (size_t i = 0; i < policies.count; i++) {
        const struct cpufreq_policy *policy = &policies.items[i];
        int64_t boost;

        if (believed && sysroot_integer(planner->root, &boost, "%s/boost", policy->folder) &&
            boost == 0)
            policy_protect(planner, step, policy, KNOB_POLICY_BOOST);
        if (!text_equal(driver, "acpi-cpufreq") && policy_is_capped(planner, policy))
            policy_protect(planner, step, policy, KNOB_MAX_FREQ);
    }
}

static void plan_turbo(const struct planner *planner, const struct cpufreq_policies *policies)
{
    const bool on = text_equal(planner->request->values[TUNE_TURBO], "on");
    const char *boost = on ? "1" : "0";

    if (set_knob(planner, KNOB_NO_TURBO, on ? "0" : "1"))
        return;

    struct tune_step *global = set_knob(planner, KNOB_BOOST, boost);
    if (global) {
        protect_from_boost(planner, global);
        return;
    }

    bool found = false;
    for (size_t i = 0; i < policies->count; i++) {
        struct tune_step *step = policy_set(planner, &policies->items[i], KNOB_POLICY_BOOST, boost);

        if (step && policy_is_capped(planner, &policies->items[i]))
            policy_protect(planner, step, &policies->items[i], KNOB_MAX_FREQ);
        found |= step != NULL;
    }
    if (!found && policies->count > 0)
        strlist_add(&planner->steps->notes,
                    "this driver has no switch for turbo; the firmware's setup may have one");
}

/* A governor's own settings go back to their defaults when its last policy leaves it. */
static void protect_tunables(const struct planner *planner, struct tune_step *step,
                             const char *folder)
{
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(planner->root, &names, "%s/%s", folder, step->from);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s/%s", folder, step->from, names.items[i]);
        enum knob knob;

        if (knob_find(path, &knob))
            protect(planner, step, knob, path);
    }
}

static void plan_governor(const struct planner *planner, const struct cpufreq_policy *policy)
{
    const char *asked = planner->request->values[TUNE_GOVERNOR];
    struct tune_step *step =
        policy_set(planner, policy, KNOB_GOVERNOR, asked ? asked : "performance");

    if (!step)
        return;
    /* An active P-state driver forces the preference along with this governor. */
    policy_protect(planner, step, policy, KNOB_EPP);
    if (text_equal(step->from, "userspace"))
        policy_protect(planner, step, policy, KNOB_SETSPEED);
    protect_tunables(planner, step, policy->folder);
    protect_tunables(planner, step, CPUFREQ);
}

static bool plan_limits(const struct planner *planner, const struct cpufreq_policy *policy)
{
    const int64_t khz = cpufreq_base_khz(planner->root, policy);
    AUTO_FREE char *base = xasprintf("%" PRId64, khz);

    if (khz <= 0)
        return false;
    policy_set(planner, policy, KNOB_MIN_FREQ, base);

    /* With turbo off, "no limit" reads as the base frequency, which would come back as a cap. */
    struct tune_step *highest = policy_set(planner, policy, KNOB_MAX_FREQ, base);
    if (highest && !policy_is_capped(planner, policy))
        pairs_set(&highest->saves, highest->path, VALUE_UNLIMITED);
    return true;
}

static void plan_frequency(const struct planner *planner)
{
    const struct tune_request *request = planner->request;
    AUTO(cpufreq_policies) struct cpufreq_policies policies = {0};
    bool base_unknown = false;

    cpufreq_policies(planner->root, &planner->tuned, &policies);
    if (tune_request_wants(request, TUNE_TURBO))
        plan_turbo(planner, &policies);
    for (size_t i = 0; i < policies.count; i++) {
        if (tune_request_wants(request, TUNE_GOVERNOR))
            plan_governor(planner, &policies.items[i]);
        if (tune_request_wants(request, TUNE_EPP))
            policy_set(planner, &policies.items[i], KNOB_EPP, "performance");
        if (tune_request_wants(request, TUNE_FREQUENCY))
            base_unknown |= !plan_limits(planner, &policies.items[i]);
    }
    if (tune_request_wants(request, TUNE_FREQUENCY) && perf_is_capped(planner->facts))
        set_knob(planner, KNOB_MAX_PERF, "100");
    for (const struct power_manager *row = power_managers; row->name; row++) {
        if (power_manager_is_active(planner->facts, row))
            tune_steps_caution(planner->steps, "%s is active and may change %s back; `%s` stops it",
                               row->name, row->changes, row->stop);
    }
    if (policies.count == 0)
        strlist_add(&planner->steps->notes, "no cpufreq driver was found, so the clock is up to "
                                            "the firmware or the hypervisor");
    if (base_unknown)
        strlist_add(&planner->steps->notes, "the driver does not tell the base frequency, so the "
                                            "frequency limits stay as they are");
}

static void list_irqs(const struct sysroot *root, struct strlist *paths)
{
    AUTO(strlist) struct strlist names = {0};

    sysroot_list(root, &names, "proc/irq");
    for (size_t i = 0; i < names.count; i++)
        if (text_matches(names.items[i], "[0-9]*"))
            strlist_add_owned(paths, xasprintf("proc/irq/%s/smp_affinity_list", names.items[i]));
}

/* The CPUs that are left for everything else once the reserved ones are set aside; may be none. */
static struct cpuset housekeeping_cpus(const struct planner *planner)
{
    /* Spare the siblings and whatever else is isolated, as far as that leaves a CPU. */
    const struct cpuset cores = whole_cores(planner, &planner->reserved);
    const struct cpuset spared[] = {cpuset_or(&cores, &planner->isolated), cores,
                                    planner->reserved};
    struct cpuset rest = {0};

    for (size_t i = 0; i < ARRAY_LEN(spared) && cpuset_count(&rest) == 0; i++)
        rest = cpuset_minus(&planner->staying, &spared[i]);
    return rest;
}

static void plan_irqs(const struct planner *planner)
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

    const struct cpuset cores = whole_cores(planner, &planner->reserved);
    const struct cpuset cleared = cpuset_and(&cores, &quiet);
    for (size_t i = 0; i < paths.count; i++) {
        struct cpuset allowed;

        if (!sysroot_cpus(planner->root, &allowed, "%s", paths.items[i]) ||
            (!cpuset_overlap(&allowed, &cleared) && cpuset_overlap(&allowed, &planner->staying)))
            continue;

        /* What is left of its own CPUs comes first: they are usually near its device. */
        const struct cpuset left = cpuset_and(&allowed, &housekeeping);
        AUTO_FREE char *to = cpuset_format(cpuset_count(&left) > 0 ? &left : &housekeeping);
        set_file(planner, KNOB_IRQ, paths.items[i], to);
    }

    const struct cpuset exposed = irqbalance_reach(planner->facts, &planner->reserved);
    if (cpuset_count(&exposed) > 0)
        tune_steps_caution(planner->steps,
                           "irqbalance is running and will move IRQs back; " FIX_IRQBALANCE
                           " stops it");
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

/* Moves the kernel's unbound workqueues, which no cpuset holds, off the shield's cores. */
static void plan_around_shield(const struct planner *planner)
{
    const char *path = knobs[KNOB_WORKQUEUES].pattern;
    const struct cpuset housekeeping = housekeeping_cpus(planner);
    const struct cpuset siblings = cpuset_minus(&planner->tuned, &planner->reserved);
    AUTO_FREE char *mask = knob_read(planner->root, KNOB_WORKQUEUES, path);
    AUTO_FREE char *cores = cpuset_format(&planner->tuned);
    struct cpuset allowed;

    if (mask && cpuset_parse_mask(mask, &allowed)) {
        const struct cpuset left = cpuset_and(&allowed, &housekeeping);

        fill_mask(mask, cpuset_count(&left) > 0 ? &left : &housekeeping);
        set_file(planner, KNOB_WORKQUEUES, path, mask);
    }
    if (cpuset_count(&siblings) > 0)
        tune_steps_caution(planner->steps,
                           "the shield leaves out SMT sibling %s, where other tasks share the "
                           "benchmark's core; `--cpus %s` takes whole cores",
                           format_cpus(&siblings).text, cores);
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

/* What needs a reboot: only advice. */
static void plan_boot_arguments(const struct planner *planner)
{
    const struct cpuset booted = fact_cpus(planner->facts, FACT_BOOT_ISOLCPUS);
    const struct cpuset tickless = fact_cpus(planner->facts, FACT_CPU_NOHZ_FULL);
    struct cpuset cpus = planner->reserved;
    struct strbuf arguments = {0};

    /* The audit's spare core, unless the owner has already chosen. */
    if (cpuset_count(&cpus) == 0 && cpuset_count(&booted) == 0)
        cpus = fact_cpus(planner->facts, FACT_CPU_SPARE_CORE);
    cpus = whole_cores(planner, &cpus);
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

static void note_missing(const struct planner *planner, enum tune_topic topic)
{
    if (planner->request->with & 1U << topic)
        strlist_add_owned(&planner->steps->notes, xasprintf("this machine has no switch for '%s'",
                                                            tune_topic_names[topic]));
}

/* A knob that is one file with one good value. */
static void plan_switch(const struct planner *planner, enum tune_topic topic, enum knob knob,
                        const char *to)
{
    if (tune_request_wants(planner->request, topic) && !set_knob(planner, knob, to))
        note_missing(planner, topic);
}

/*
 * The kernel moves IRQs off the CPUs that go offline. Turning SMT on again brings up every sibling,
 * also one that was offline before.
 */
static void protect_from_smt(const struct planner *planner, struct tune_step *step)
{
    AUTO(strlist) struct strlist irqs = {0};
    struct cpuset present = {0}, allowed;

    sysroot_numbered(planner->root, "cpu", &present, SYS_CPU);
    CPUSET_FOREACH (cpu, &present)
        if (!cpuset_has(&planner->online, cpu))
            protect(planner, step, KNOB_CPU_ONLINE,
                    label_printf(SYS_CPU "/cpu%d/online", cpu).text);
    list_irqs(planner->root, &irqs);
    for (size_t i = 0; i < irqs.count; i++) {
        if (sysroot_cpus(planner->root, &allowed, "%s", irqs.items[i]) &&
            !cpuset_overlap(&allowed, &planner->staying))
            protect(planner, step, KNOB_IRQ, irqs.items[i]);
    }
}

static void plan_smt(struct planner *planner)
{
    AUTO_FREE char *state = knob_read(planner->root, KNOB_SMT, knobs[KNOB_SMT].pattern);

    if (!state || text_starts(state, "not") || text_equal(state, "forceoff")) {
        note_missing(planner, TUNE_SMT);
        return;
    }
    CPUSET_FOREACH (cpu, &planner->online) {
        struct cpuset siblings;

        if (cpus_of_core(planner->root, cpu, &siblings) && cpuset_next(&siblings, -1) != cpu)
            cpuset_remove(&planner->staying, cpu);
    }

    struct tune_step *step = set_knob(planner, KNOB_SMT, "off");
    if (step)
        protect_from_smt(planner, step);
}

static void plan_idle_states(const struct planner *planner)
{
    bool found = false;

    CPUSET_FOREACH (cpu, &planner->tuned) {
        AUTO_FREE char *folder = xasprintf(SYS_CPU "/cpu%d/cpuidle", cpu);
        struct cpuset states = {0};

        sysroot_numbered(planner->root, "state", &states, "%s", folder);
        CPUSET_FOREACH (state, &states) {
            AUTO_FREE char *path = xasprintf("%s/state%d/disable", folder, state);
            int64_t latency_us;

            if (state > 0 &&
                sysroot_integer(planner->root, &latency_us, "%s/state%d/latency", folder, state) &&
                latency_us > SHALLOW_IDLE_US)
                found |= set_file(planner, KNOB_IDLE_STATE, path, "1") != NULL;
        }
    }
    if (!found)
        note_missing(planner, TUNE_IDLE);
}

static int check_chosen(const struct planner *planner, const struct cpuset *usable, const char *why,
                        struct error *err)
{
    const struct cpuset missing = cpuset_minus(&planner->request->cpus, usable);
    AUTO_FREE char *missing_list = cpuset_format(&missing);
    AUTO_FREE char *usable_list = cpuset_format(usable);

    if (cpuset_count(&missing) > 0)
        return error_set(err, EINVAL, "--cpus names %s, which %s; choose from %s", missing_list,
                         why, usable_list);
    return 0;
}

int plan_tuning(const struct sysroot *root, const struct tune_request *request,
                struct tune_steps *steps, struct error *err)
{
    SCOPED(facts) facts = facts_new();
    struct planner planner = {.root = root, .facts = facts, .request = request, .steps = steps};

    if (!cpus_online(root, &planner.online))
        return error_set(err, ENOENT, "/" SYS_CPU " lists no CPUs; is /sys mounted?");
    planner.staying = planner.online;
    /* A run that switches SMT must start with it on, so "on" is to leave it alone. */
    if (tune_request_wants(request, TUNE_SMT) && !text_equal(request->values[TUNE_SMT], "on"))
        plan_smt(&planner);

    const struct machine_request observed = {.cpus = planner.online, .exhaustive = true};
    int rc = machine_observe(root, &observed, facts, err);
    if (rc == 0)
        rc = check_chosen(&planner, &planner.online, "this machine does not have online", err);
    if (rc == 0)
        rc = check_chosen(&planner, &planner.staying, "turning SMT off takes offline", err);
    if (rc == 0 && request->shield)
        rc = shield_check(root, &request->cpus, &planner.staying, err);
    if (rc < 0)
        return rc;

    const bool chosen = cpuset_count(&request->cpus) > 0;
    planner.isolated = fact_cpus(facts, FACT_CPU_ISOLATED);
    planner.tuned = chosen ? whole_cores(&planner, &request->cpus) : planner.staying;
    planner.reserved = chosen ? request->cpus : cpuset_and(&planner.isolated, &planner.staying);
    plan_frequency(&planner);
    if (tune_request_wants(request, TUNE_IDLE))
        plan_idle_states(&planner);
    if (tune_request_wants(request, TUNE_IRQ))
        plan_irqs(&planner);
    if (request->shield)
        plan_around_shield(&planner);
    plan_switch(&planner, TUNE_WATCHDOG, KNOB_WATCHDOG, "0");
    plan_switch(&planner, TUNE_THP, KNOB_THP, "never");
    plan_switch(&planner, TUNE_ASLR, KNOB_ASLR, "0");
    plan_boot_arguments(&planner);
    return 0;
}
