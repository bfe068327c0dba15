#include "auditor/tune/plan.h"

#include "auditor/tune/planner.h"
#include "auditor/tune/shield.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "probes/machine/machine.h"

/* The knobs that are one file with one good value. */
static const struct {
    enum tune_topic topic;
    enum knob knob;
    const char *value;
} switches[] = {
    {TUNE_WATCHDOG, KNOB_WATCHDOG, "0"},
    {TUNE_THP, KNOB_THP, "never"},
    {TUNE_ASLR, KNOB_ASLR, "0"},
};

static void note_missing(const struct planner *planner, enum tune_topic topic)
{
    if (planner->request->with & 1U << topic)
        strlist_add_owned(&planner->steps->notes, xasprintf("this machine has no switch for '%s'",
                                                            tune_topic_names[topic]));
}

/* Turning SMT on again brings up every sibling, also one that was offline before. */
static void protect_offline_cpus(const struct planner *planner, struct tune_step *step)
{
    struct cpuset present = {0};

    sysroot_numbered(planner->root, "cpu", &present, SYS_CPU);

    const struct cpuset offline = cpuset_minus(&present, &planner->online);
    CPUSET_FOREACH (cpu, &offline) {
        AUTO_FREE char *path = xasprintf(SYS_CPU "/cpu%d/online", cpu);

        planner_protect(planner, step, KNOB_CPU_ONLINE, path);
    }
}

static void plan_smt(struct planner *planner)
{
    const char *path = knobs[KNOB_SMT].patterns[0];
    AUTO_FREE char *state = knob_read(planner->root, KNOB_SMT, path);

    if (!state || text_starts(state, "not") || text_equal(state, "forceoff")) {
        note_missing(planner, TUNE_SMT);
        return;
    }
    CPUSET_FOREACH (cpu, &planner->online) {
        struct cpuset siblings;

        if (cpus_of_core(planner->root, cpu, &siblings) && cpuset_next(&siblings, -1) != cpu)
            cpuset_remove(&planner->staying, cpu);
    }

    struct tune_step *step = planner_set(planner, KNOB_SMT, path, "off");
    if (step) {
        protect_offline_cpus(planner, step);
        plan_protect_irqs(planner, step);
    }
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
                found |= planner_set(planner, KNOB_IDLE_STATE, path, "1") != NULL;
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

static void choose_cpus(struct planner *planner)
{
    const struct cpuset *chosen = &planner->request->cpus;
    const bool any = cpuset_count(chosen) > 0;

    facts_cpus(planner->facts, FACT_CPU_ISOLATED, &planner->isolated);
    planner->tuned = any ? planner_cores(planner, chosen) : planner->staying;
    planner->reserved = any ? *chosen : cpuset_and(&planner->isolated, &planner->staying);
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

    choose_cpus(&planner);
    plan_frequency(&planner);
    if (tune_request_wants(request, TUNE_IDLE))
        plan_idle_states(&planner);
    if (tune_request_wants(request, TUNE_IRQ))
        plan_irqs(&planner);
    if (request->shield)
        plan_around_shield(&planner);
    for (size_t i = 0; i < ARRAY_LEN(switches); i++) {
        const enum knob knob = switches[i].knob;

        if (tune_request_wants(request, switches[i].topic) &&
            !planner_set(&planner, knob, knobs[knob].patterns[0], switches[i].value))
            note_missing(&planner, switches[i].topic);
    }
    plan_boot_arguments(&planner);
    return 0;
}

void plan_restoring(const struct sysroot *root, const struct journal *journal, size_t from,
                    struct tune_steps *steps)
{
    for (size_t i = from; i < journal->count; i++) {
        const struct journal_entry *entry = &journal->entries[i];
        AUTO_FREE char *value = knob_writable(entry->knob, entry->value);

        if (journal_find(journal, from, entry->path) == entry)
            tune_steps_add(steps, root, entry->knob, entry->path, value);
    }
}
