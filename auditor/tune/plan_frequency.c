/* Planning a steady clock. */
#include <inttypes.h>

#include "auditor/rules/machine/judge.h"
#include "auditor/tune/planner.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "probes/machine/daemons.h"

#define CPUFREQ SYS_CPU "/cpufreq"

static struct tune_step *policy_set(const struct planner *planner,
                                    const struct cpufreq_policy *policy, enum knob knob,
                                    const char *to)
{
    AUTO_FREE char *path = xasprintf("%s/%s", policy->folder, knobs[knob].patterns[0]);

    return planner_set(planner, knob, path, to);
}

static void policy_protect(const struct planner *planner, struct tune_step *step,
                           const struct cpufreq_policy *policy, enum knob knob)
{
    AUTO_FREE char *path = xasprintf("%s/%s", policy->folder, knobs[knob].patterns[0]);

    planner_protect(planner, step, knob, path);
}

/* 0 if the driver does not tell. */
static int64_t base_khz(const struct sysroot *root, const struct cpufreq_policy *policy)
{
    AUTO_FREE char *driver = sysroot_text(root, "%s/scaling_driver", policy->folder);
    int64_t value;

    if (sysroot_integer(root, &value, "%s/base_frequency", policy->folder))
        return value;
    /* Only these drivers go by the firmware's nominal MHz; on hybrid Intel it is another figure. */
    if (driver && (text_starts(driver, "amd-pstate") || text_equal(driver, "cppc_cpufreq")) &&
        sysroot_integer(root, &value, SYS_CPU "/cpu%d/acpi_cppc/nominal_freq",
                        cpuset_next(&policy->cpus, -1)) &&
        value > 0 && value < INT32_MAX)
        return value * 1000;
    return 0;
}

/* With turbo off, no limit reads as about the base frequency, whatever the top is said to be. */
static bool policy_is_capped(const struct planner *planner, const struct cpufreq_policy *policy)
{
    const int64_t base =
        fact_is(planner->facts, FACT_CPU_TURBO, "off") ? base_khz(planner->root, policy) : 0;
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

    if (planner_set(planner, KNOB_NO_TURBO, knobs[KNOB_NO_TURBO].patterns[0], on ? "0" : "1"))
        return;

    struct tune_step *global =
        planner_set(planner, KNOB_BOOST, knobs[KNOB_BOOST].patterns[0], boost);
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
            planner_protect(planner, step, knob, path);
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
    const int64_t khz = base_khz(planner->root, policy);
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

static void warn_of_power_managers(const struct planner *planner)
{
    for (const struct power_manager *row = power_managers; row->name; row++) {
        if (power_manager_is_active(planner->facts, row))
            tune_steps_caution(planner->steps, "%s is active and may change %s back; `%s` stops it",
                               row->name, row->changes, row->stop);
    }
}

void plan_frequency(const struct planner *planner)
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
        planner_set(planner, KNOB_MAX_PERF, knobs[KNOB_MAX_PERF].patterns[0], "100");
    warn_of_power_managers(planner);
    if (policies.count == 0)
        strlist_add(&planner->steps->notes, "no cpufreq driver was found, so the clock is up to "
                                            "the firmware or the hypervisor");
    if (base_unknown)
        strlist_add(&planner->steps->notes, "the driver does not tell the base frequency, so the "
                                            "frequency limits stay as they are");
}
