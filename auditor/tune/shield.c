#include "auditor/tune/shield.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/machine/topics/cgroup.h"

#define PARTITION SYS_SHIELD "/cpuset.cpus.partition"
#define MEMBERS SYS_SHIELD "/cgroup.procs"

int shield_check(const struct sysroot *root, const struct cpuset *cpus, const struct cpuset *online,
                 struct error *err)
{
    const char *obstacle = cgroup_shield_obstacle(root);

    if (cpuset_count(cpus) == 0)
        return error_set(err, EINVAL, "--shield needs --cpus, to know which CPUs to keep free");
    if (cpuset_within(online, cpus))
        return error_set(err, EINVAL,
                         "--shield cannot take every CPU, as the other tasks need one; leave at "
                         "least one out of --cpus");
    return obstacle ? error_set(err, ENOTSUP, "--shield cannot work: %s", obstacle) : 0;
}

/* "/user.slice"; NULL if the process has gone. */
static char *group_of(const struct sysroot *root, pid_t pid)
{
    AUTO_FREE char *text = sysroot_text(root, "proc/%d/cgroup", (int)pid);

    for (const char *line = text; line; line = line_next(line)) {
        const char *group = text_after(line, "0::");

        if (group && *group == '/')
            return xstrndup(group, strcspn(group, "\n"));
    }
    return NULL;
}

/* `root` keeps load balancing. The kernel takes CPUs of isolcpus only as `isolated`. */
static const char *partition_kind(const struct sysroot *root, const struct cpuset *cpus)
{
    struct cpuset isolated = {0};

    sysroot_cpus(root, &isolated, SYS_CPU "/isolated");
    return cpuset_overlap(&isolated, cpus) ? "isolated" : "root";
}

static int refused(int rc, const char *path, struct error *err)
{
    return error_set(err, -rc, "--shield cannot write /%s: %s", path,
                     rc == -EROFS ? "it is read-only here, as in a container; run on the host"
                                  : strerror(-rc));
}

static int put(const struct tune_target *target, const char *path, const char *value,
               struct error *err)
{
    const int rc = target->write(target, path, value);

    return rc < 0 ? refused(rc, path, err) : 0;
}

/* The kernel may accept the write, and then call the partition invalid. */
static int make_partition(const struct tune_target *target, const struct cpuset *cpus,
                          struct error *err)
{
    const char *kind = partition_kind(target->root, cpus);
    const int rc = target->write(target, PARTITION, kind);
    AUTO_FREE char *state = sysroot_text(target->root, PARTITION);

    if (rc == 0 && text_equal(state, kind))
        return 0;
    return error_set(err, EBUSY,
                     "--shield: the kernel refuses the partition: %s; choose CPUs that no "
                     "/" SYS_CGROUP "/*/cpuset.cpus names",
                     rc < 0  ? strerror(-rc)
                     : state ? state
                             : "it cannot be read back");
}

int shield_raise(const struct tune_target *target, struct journal *journal,
                 const struct cpuset *cpus, pid_t member, struct tune_steps *steps,
                 struct error *err)
{
    const char *controllers = knobs[KNOB_CPUSETS].pattern;
    const char *path = knobs[KNOB_SHIELD].pattern;
    AUTO_FREE char *enabled = knob_read(target->root, KNOB_CPUSETS, controllers);
    AUTO_FREE char *home = group_of(target->root, member);
    AUTO_FREE char *list = cpuset_format(cpus);
    AUTO_FREE char *pid = xasprintf("%d", (int)member);

    if (!home)
        return error_set(err, ESRCH, "--shield cannot find the cgroup of process %s", pid);

    struct tune_step *step = tune_steps_add(steps, target->root, KNOB_SHIELD, path, list);
    pairs_set(&step->saves, path, home);
    if (text_equal(enabled, "-cpuset"))
        pairs_set(&step->saves, controllers, enabled);

    int rc = journal_append(journal, &step->saves, err);
    if (rc == 0)
        rc = put(target, controllers, "+cpuset", err);
    if (rc == 0 && (rc = target->set_folder(target, SYS_SHIELD, true)) < 0)
        rc = refused(rc, SYS_SHIELD, err);
    /* systemd removes an unused cpuset controller from the root, unless a child passes it on. */
    if (rc == 0)
        rc = put(target, SYS_SHIELD "/cgroup.subtree_control", "+cpuset", err);
    if (rc == 0)
        rc = put(target, path, list, err);
    if (rc == 0)
        rc = make_partition(target, cpus, err);
    if (rc == 0)
        rc = put(target, MEMBERS, pid, err);
    if (rc == 0)
        step->outcome = STEP_DONE;
    return rc;
}

/* To `home`, or to the root if that has gone. */
static void send_home(const struct tune_target *target, const char *home)
{
    AUTO_FREE char *text = sysroot_text(target->root, MEMBERS);
    AUTO_FREE char *path = xasprintf(SYS_CGROUP "%s/cgroup.procs", home);
    const bool within = *home == '/' && !strstr(path, "/../");
    AUTO(strlist) struct strlist pids = {0};

    strlist_split(&pids, text ? text : "", "\n");
    for (size_t i = 0; i < pids.count; i++) {
        if (!within || target->write(target, path, pids.items[i]) < 0)
            target->write(target, SYS_CGROUP "/cgroup.procs", pids.items[i]);
    }
}

/* A task may fork while the others are moved, and one that is exiting cannot be moved at all. */
static int remove_group(const struct tune_target *target, const char *home)
{
    const int64_t deadline_ns = clock_monotonic_ns() + target->patience_ns;

    /* This gives the CPUs back at once; a removed partition keeps them for a moment. */
    target->write(target, PARTITION, "member");
    for (;;) {
        send_home(target, home);

        const int rc = target->set_folder(target, SYS_SHIELD, false);
        if (rc != -EBUSY || clock_monotonic_ns() >= deadline_ns)
            return rc == -ENOENT ? 0 : rc;
        clock_sleep_ns(10 * NS_PER_MS);
    }
}

static void conclude(struct tune_step *step, int rc)
{
    step->outcome = rc == 0 ? STEP_DONE : STEP_REFUSED;
    if (rc < 0)
        text_set(&step->reason, strerror(-rc));
}

void shield_lower(const struct tune_target *target, struct tune_steps *steps)
{
    struct tune_step *controllers = NULL;

    for (size_t i = 0; i < steps->count; i++) {
        struct tune_step *step = &steps->items[i];

        if (step->knob == KNOB_SHIELD)
            conclude(step, remove_group(target, step->to));
        if (step->knob == KNOB_CPUSETS && step->outcome == STEP_PLANNED)
            controllers = step;
    }
    if (!controllers)
        return;

    const int rc = target->write(target, controllers->path, "-cpuset");
    conclude(controllers, rc);
    /* Trying again would never clear the journal. */
    if (rc == -EBUSY) {
        controllers->outcome = STEP_GONE;
        text_set(&controllers->reason, "another cgroup has begun to use cpusets, so they stay on");
    }
}
