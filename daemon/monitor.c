#include "daemon/monitor.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "auditor/experiment/lock.h"
#include "auditor/rules/audit.h"
#include "auditor/rules/machine/judge.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/machine/cpus.h"
#include "probes/machine/machine.h"
#include "reports/documents/machine/events_view.h"
#include "reports/export/prometheus.h"

#define REST_MIN_NS (20 * NS_PER_MS)
#define FULL_READING (LIVE_FREQUENCY | LIVE_TEMPERATURE | LIVE_PROCESSES)

enum {
    RETRY_INTERVALS = 5,
    STRETCH_MAX = 30,
    REST_FACTOR = 50, /* a setting that flips without pause takes no more than 2% of a CPU */
    FINISH_ATTEMPTS = 25,
};

/*
 * A job comes round every so many intervals. One that takes more CPU time than its allowance, as
 * on a machine with many CPUs or processes, comes round that much more rarely. At the default
 * interval the allowances add up to 0.085% of one CPU.
 */
struct pace {
    int intervals;
    int64_t allowance_ns;
};

static const struct pace look_pace = {1, 500 * NS_PER_US};
static const struct pace sample_pace = {15, 9 * NS_PER_MS};
static const struct pace audit_pace = {30, 12 * NS_PER_MS};
static const struct pace store_pace = {150, 30 * NS_PER_MS};

static int64_t cpu_time_ns(void)
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* When a job is next due that began when cpu_time_ns() was `began_ns`. */
static int64_t next_due_ns(const struct monitor *monitor, const struct pace *pace, int64_t began_ns)
{
    const double stretch = (double)(cpu_time_ns() - began_ns) / (double)pace->allowance_ns;
    const int64_t period_ns = monitor->config->interval_ns * pace->intervals;

    return clock_monotonic_ns() +
           (int64_t)((double)period_ns * fmin(fmax(stretch, 1), STRETCH_MAX));
}

void monitor_note(struct monitor *monitor, enum monitor_task task, int rc, const struct error *err)
{
    if (rc < 0 && !text_equal(monitor->failures[task], err->message) && !monitor->holding_back)
        monitor->config->log(err->message);
    text_set(&monitor->failures[task], rc < 0 ? err->message : NULL);
}

static void narrow(struct cpuset *allowed, const struct cpuset *avoided)
{
    if (!cpuset_within(allowed, avoided))
        *allowed = cpuset_minus(allowed, avoided);
}

/* Sets `reserved` or `in_use`, and keeps off both and their cores as far as that leaves a CPU. */
static void avoid(struct monitor *monitor, struct cpuset *kind, const struct cpuset *cpus)
{
    struct cpuset allowed = monitor->home, core;

    if (cpuset_equal(kind, cpus))
        return;
    *kind = *cpus;

    const struct cpuset both = cpuset_or(&monitor->in_use, &monitor->reserved);
    narrow(&allowed, &monitor->in_use);
    narrow(&allowed, &monitor->reserved);
    CPUSET_FOREACH (cpu, &both)
        if (cpus_of_core(&sysroot_live, cpu, &core))
            narrow(&allowed, &core);
    cpuset_set_affinity(&allowed);
}

static void avoid_reserved(struct monitor *monitor)
{
    const struct cpuset isolated = fact_cpus(monitor->facts, FACT_CPU_ISOLATED);
    const struct cpuset tickless = fact_cpus(monitor->facts, FACT_CPU_NOHZ_FULL);
    struct cpuset reserved = cpuset_or(&isolated, &tickless);

    reserved = cpuset_or(&reserved, &monitor->config->policy->cpus);
    avoid(monitor, &monitor->reserved, &reserved);
}

/* Named outright, or the audit would judge only the CPUs that the daemon has retreated to. */
static struct cpuset audited_cpus(const struct monitor *monitor)
{
    struct cpuset cpus = monitor->config->policy->cpus, online;

    if (!cpuset_count(&cpus) && !monitor->root.captured)
        cpus = monitor->home;
    /* Only the first audit refuses a CPU that is offline. */
    if (monitor->facts && cpus_online(&monitor->root, &online))
        cpus = cpuset_and(&cpus, &online);
    return cpus;
}

static int audit(struct monitor *monitor, struct error *err)
{
    const struct monitor_config *config = monitor->config;
    const struct machine_request request = {.cpus = audited_cpus(monitor)};
    const int64_t time_ns = clock_wall_ns();
    SCOPED(facts) facts = facts_new();
    struct findings findings = {0}; /* stays empty if the audit fails */
    const int rc = audit_machine(config->sysroot, &request, facts, &findings, err);

    monitor->unsettled = tripwire_tripped(&monitor->tripwire);
    if (rc < 0)
        return rc;
    policy_apply(config->policy, &findings);
    findings_sort(&findings);
    findings_clear(&monitor->findings);
    monitor->findings = findings;
    facts_free(monitor->facts);
    monitor->facts = TAKE(facts);
    monitor->audited_ns = time_ns;
    monitor->unpublished = config->prometheus != NULL;
    if (!monitor->root.captured)
        avoid_reserved(monitor);
    return 0;
}

static void audit_again(struct monitor *monitor)
{
    const int64_t began_ns = cpu_time_ns();
    struct error err;

    tripwire_renew(&monitor->tripwire);

    const int rc = audit(monitor, &err);
    if (rc == 0)
        backlog_add_audit(&monitor->backlog, monitor->facts, monitor->audited_ns);
    monitor_note(monitor, TASK_AUDIT, rc, &err);
    monitor->audit_due_ns = next_due_ns(monitor, &audit_pace, began_ns);
}

/* What a change gets while a benchmark runs: the settings are read, and judged afterwards. */
static void note_settings(struct monitor *monitor)
{
    const struct machine_request request = {.cpus = audited_cpus(monitor), .settings_only = true};
    const int64_t time_ns = clock_wall_ns();
    SCOPED(facts) facts = facts_new();

    if (machine_observe(&monitor->root, &request, facts, NULL) == 0)
        backlog_add_audit(&monitor->backlog, facts, time_ns);
    monitor->unsettled = tripwire_tripped(&monitor->tripwire);
    monitor->audit_due_ns = 0;
}

static void sample(struct monitor *monitor)
{
    const int64_t began_ns = cpu_time_ns();
    AUTO(live_reading) struct live_reading reading = {0};

    live_sample(&monitor->root, monitor->holding_back ? 0 : FULL_READING, &monitor->totals,
                &reading);
    backlog_add_reading(&monitor->backlog, &reading);
    monitor->sample_due_ns = next_due_ns(monitor, &sample_pace, began_ns);
}

static int store(struct monitor *monitor, struct error *err)
{
    const int64_t began_ns = cpu_time_ns();
    const struct monitor_config *config = monitor->config;
    AUTO(events) struct events stored = {0};
    const int rc = backlog_store(&monitor->backlog, config->history,
                                 clock_wall_ns() - config->keep_ns, &stored, err);

    for (size_t i = 0; i < stored.count; i++) {
        AUTO_FREE char *line = event_describe(&stored.items[i]);

        config->log(line);
    }
    if (rc < 0)
        monitor->retry_due_ns = clock_monotonic_ns() + config->interval_ns * RETRY_INTERVALS;
    else
        monitor->store_due_ns = next_due_ns(monitor, &store_pace, began_ns);
    return rc;
}

static void heed_lock(struct monitor *monitor)
{
    struct lock_holder holder;

    monitor->holding_back = lock_peek(&holder) && !holder.shared;
    avoid(monitor, &monitor->in_use, monitor->holding_back ? &holder.cpus : &(struct cpuset){0});
}

static void write_out(struct monitor *monitor)
{
    const struct backlog *backlog = &monitor->backlog;
    const int64_t now_ns = clock_monotonic_ns();
    const bool due =
        now_ns >= monitor->retry_due_ns &&
        (backlog->events.count || (backlog->samples.count && now_ns >= monitor->store_due_ns));
    struct error err;

    if (!monitor->holding_back && (due || monitor->unpublished))
        heed_lock(monitor); /* a benchmark may have begun during the reading */
    if (monitor->holding_back)
        return;
    if (monitor->unpublished) {
        const int rc = prometheus_write(monitor->config->prometheus, monitor->facts,
                                        &monitor->findings, monitor->audited_ns, &err);

        monitor->unpublished = false; /* after a failure, the next audit tries again */
        monitor_note(monitor, TASK_PROMETHEUS, rc, &err);
    }
    if (due)
        monitor_note(monitor, TASK_STORE, store(monitor, &err), &err);
}

static void rest(struct monitor *monitor, int64_t began_ns)
{
    const int64_t rest_ns = (cpu_time_ns() - began_ns) * REST_FACTOR;

    monitor->rested_ns = clock_monotonic_ns() + (rest_ns > REST_MIN_NS ? rest_ns : REST_MIN_NS);
    if (monitor->unsettled && monitor->rested_ns < monitor->look_due_ns)
        monitor->look_due_ns = monitor->rested_ns;
}

void monitor_step(struct monitor *monitor, bool woken)
{
    const int64_t began_ns = cpu_time_ns(), now_ns = clock_monotonic_ns();

    heed_lock(monitor);

    const bool changed = tripwire_tripped(&monitor->tripwire) || monitor->unsettled;
    monitor->look_due_ns = next_due_ns(monitor, &look_pace, began_ns);
    if (monitor->holding_back && changed)
        note_settings(monitor);
    else if (!monitor->holding_back && (changed || now_ns >= monitor->audit_due_ns))
        audit_again(monitor);
    if (woken || monitor->unsettled)
        rest(monitor, began_ns);
    if (now_ns >= monitor->sample_due_ns)
        sample(monitor);
    write_out(monitor);
}

void monitor_sync(struct monitor *monitor)
{
    monitor->store_due_ns = monitor->retry_due_ns = 0;
    monitor_step(monitor, false);
}

static bool may_pass(int rc)
{
    return rc == -EBUSY || rc == -ESTALE || rc == -ENOSPC || rc == -EDQUOT;
}

/* Tries the history and the Prometheus file while there is still someone to tell. */
static int try_outputs(struct monitor *monitor, struct error *err)
{
    const struct monitor_config *config = monitor->config;
    SCOPED(history) history = NULL;
    int rc = config->prometheus ? file_check_writable(config->prometheus, err) : 0;

    if (rc < 0)
        return rc;
    rc = monitor->holding_back ? history_open(config->history, HISTORY_READ, &history, err)
                               : store(monitor, err);
    if (rc < 0 && !may_pass(rc))
        return rc;
    monitor_note(monitor, TASK_STORE, rc, err);
    write_out(monitor);
    return 0;
}

int monitor_open(const struct monitor_config *config, struct monitor *monitor, struct error *err)
{
    int rc = sysroot_open(config->sysroot, &monitor->root, err);

    monitor->config = config;
    monitor->tripwire = (struct tripwire){.root = &monitor->root, .inotify = -1};
    if (rc < 0)
        return rc;
    /* Not SCHED_IDLE: starved in the middle of a write, it would hold up the history's writers. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    cpuset_get_affinity(&monitor->home);
    heed_lock(monitor);
    tripwire_renew(&monitor->tripwire);
    if ((rc = audit(monitor, err)) < 0)
        return rc;

    AUTO_FREE char *boot_id = sysroot_text(&monitor->root, "proc/sys/kernel/random/boot_id");
    monitor->backlog =
        backlog_begin(host_name().text, boot_id, monitor->facts, monitor->audited_ns);
    monitor->totals = totals_read(&monitor->root, !monitor->holding_back);
    monitor->audit_due_ns = next_due_ns(monitor, &audit_pace, cpu_time_ns());
    monitor->sample_due_ns = next_due_ns(monitor, &sample_pace, cpu_time_ns());
    return try_outputs(monitor, err);
}

int monitor_finish(struct monitor *monitor, struct error *err)
{
    int rc = -EBUSY;

    if (tripwire_tripped(&monitor->tripwire) || monitor->unsettled)
        note_settings(monitor);
    backlog_add_stop(&monitor->backlog, clock_wall_ns());
    for (int attempt = 0; (rc == -EBUSY || rc == -ESTALE) && attempt < FINISH_ATTEMPTS; attempt++)
        rc = store(monitor, err);
    return rc;
}

void monitor_clear(struct monitor *monitor)
{
    if (!monitor->config)
        return;
    for (int task = 0; task < MONITOR_TASK_COUNT; task++)
        free(monitor->failures[task]);
    findings_clear(&monitor->findings);
    facts_free(monitor->facts);
    backlog_clear(&monitor->backlog);
    kernel_totals_clear(&monitor->totals);
    tripwire_clear(&monitor->tripwire);
    sysroot_clear(&monitor->root);
    *monitor = (struct monitor){0};
}
