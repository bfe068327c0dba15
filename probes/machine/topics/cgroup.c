#include "probes/machine/topics/cgroup.h"

#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"
#include "probes/machine/fields.h"
#include "probes/machine/probe.h"

static void add_ancestors(const char *mount, char *group, struct strlist *out)
{
    /* From inside another cgroup namespace, the path leads out of what is mounted. */
    if (*group == '/' && !strstr(group, "/.."))
        for (char *slash; group[0] && group[1] && (slash = strrchr(group, '/')); *slash = '\0')
            strlist_add_owned(out, xasprintf("%s%s", mount, group));
    strlist_add(out, mount);
}

int cgroup_folders(const struct sysroot *root, const char *controller, struct strlist *out)
{
    AUTO_FREE char *text = sysroot_text(root, "proc/self/cgroup");
    AUTO(strlist) struct strlist lines = {0};
    char *unified = NULL;

    strlist_split(&lines, text ? text : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        AUTO(strlist) struct strlist names = {0};
        char *group = lines.items[i];

        strsep(&group, ":");
        const char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        if (!*controllers)
            unified = group;
        strlist_split(&names, controllers, ",");
        if (strlist_contains(&names, controller)) {
            const bool joint = sysroot_exists(root, SYS_CGROUP "/%s", controllers);
            AUTO_FREE char *mount = xasprintf(SYS_CGROUP "/%s", joint ? controllers : controller);

            add_ancestors(mount, group, out);
            return 1;
        }
    }
    if (unified)
        add_ancestors(SYS_CGROUP, unified, out);
    return unified ? 2 : 0;
}

/* In CPUs, and 0 without a limit. False if there is a file that cannot be read or understood. */
static bool read_quota(const struct sysroot *root, const char *folder, int version, double *out)
{
    AUTO_FREE char *text =
        sysroot_text(root, "%s/%s", folder, version == 1 ? "cpu.cfs_quota_us" : "cpu.max");
    char *period = text;
    const char *quota = strsep(&period, " ");
    int64_t quota_us, period_us = 0;

    *out = 0;
    if (!text)
        return errno == ENOENT;
    if (text_equal(quota, "max") || text_equal(quota, "-1"))
        return true;
    if (version == 1)
        sysroot_integer(root, &period_us, "%s/cpu.cfs_period_us", folder);
    else if (period)
        parse_i64(period, &period_us);
    if (!parse_i64(quota, &quota_us) || quota_us <= 0 || period_us <= 0)
        return false;
    *out = (double)quota_us / (double)period_us;
    return true;
}

static void probe_quota(struct machine *machine)
{
    AUTO(strlist) struct strlist folders = {0};
    const int version = cgroup_folders(machine->root, "cpu", &folders);
    double tightest = 0;
    bool complete = true;

    if (!version || !sysroot_exists(machine->root, "%s", folders.items[folders.count - 1])) {
        probe_mark(machine, FACT_CGROUP_CPU_LIMIT, NOT_IN_SYS);
        return;
    }
    for (size_t i = 0; i < folders.count; i++) {
        double quota;

        complete &= read_quota(machine->root, folders.items[i], version, &quota);
        if (quota > 0 && (!tightest || quota < tightest))
            tightest = quota;
    }
    if (tightest > 0)
        facts_set_real(machine->facts, FACT_CGROUP_CPU_LIMIT, tightest);
    else
        probe_set(machine, FACT_CGROUP_CPU_LIMIT, complete ? "none" : NULL,
                  "a cgroup's CPU quota cannot be read");
}

/* A member belongs to the partition of its nearest ancestor that has one. */
static char *read_partition(const struct sysroot *root, const struct strlist *folders)
{
    for (size_t i = 0; i < folders->count; i++) {
        AUTO_FREE char *kind = sysroot_text(root, "%s/cpuset.cpus.partition", folders->items[i]);

        if (kind && !text_equal(kind, "member"))
            return TAKE(kind);
    }
    return xstrdup("none");
}

static void probe_cpuset(struct machine *machine)
{
    AUTO(strlist) struct strlist folders = {0};
    const int version = cgroup_folders(machine->root, "cpuset", &folders);
    const char *name = version == 1 ? "cpuset.effective_cpus" : "cpuset.cpus.effective";
    struct cpuset allowed;

    for (size_t i = 0; i < folders.count; i++) {
        if (!sysroot_cpus(machine->root, &allowed, "%s/%s", folders.items[i], name))
            continue;

        AUTO_FREE char *partition = read_partition(machine->root, &folders);
        facts_set_cpus(machine->facts, FACT_CGROUP_CPUS, &allowed);
        facts_set_text(machine->facts, FACT_CGROUP_PARTITION, partition);
        return;
    }
    probe_mark(machine, FACT_CGROUP_CPUS, NOT_IN_SYS);
    probe_mark(machine, FACT_CGROUP_PARTITION, NOT_IN_SYS);
}

const char *cgroup_shield_obstacle(const struct sysroot *root)
{
    AUTO_FREE char *controllers = sysroot_text(root, SYS_CGROUP "/cgroup.controllers");
    AUTO(strlist) struct strlist folders = {0};

    if (cgroup_folders(root, "cpuset", &folders) == 1)
        return "the cpuset controller is under cgroup v1, which has no partitions; boot with "
               "`systemd.unified_cgroup_hierarchy=1`";
    if (!controllers)
        return "cgroup v2 is not mounted at /" SYS_CGROUP "; mount it there";
    /* Every group has this file but the true root. */
    if (sysroot_exists(root, SYS_CGROUP "/cgroup.type"))
        return "this container sees only its own part of the cgroups; run on the host";
    if (!has_word(controllers, "cpuset"))
        return "this kernel offers no cpuset controller; boot one that has CONFIG_CPUSETS";
    return NULL;
}

static void probe_shield(struct machine *machine)
{
    AUTO_FREE char *kind = sysroot_text(machine->root, SYS_SHIELD "/cpuset.cpus.partition");
    const char *obstacle = cgroup_shield_obstacle(machine->root);
    struct cpuset cpus = {0};

    if (text_equal(kind, "root") || text_equal(kind, "isolated"))
        sysroot_cpus(machine->root, &cpus, SYS_SHIELD "/cpuset.cpus.effective");
    if (obstacle && !cpuset_count(&cpus))
        facts_mark(machine->facts, FACT_CPU_SHIELDED, FACT_ABSENT, obstacle);
    else
        facts_set_cpus(machine->facts, FACT_CPU_SHIELDED, &cpus);
}

struct memory_files {
    const char *limits[2], *usage;
    const char *cache[2]; /* lines of memory.stat: pages that the kernel can drop */
};

/* By cgroup version. */
static const struct memory_files memory_files[] = {
    [1] = {{"memory.limit_in_bytes"},
           "memory.usage_in_bytes",
           {"total_active_file", "total_inactive_file"}},
    [2] = {{"memory.max", "memory.high"}, "memory.current", {"active_file", "inactive_file"}},
};

/* Version 2 writes no limit as "max", and version 1 as the largest multiple of a page. */
static const int64_t no_memory_limit = INT64_C(1) << 62;

/* False if there is a file that cannot be read or understood. */
static bool read_memory_limit(const struct sysroot *root, const char *folder,
                              const struct memory_files *files, int64_t *out)
{
    *out = no_memory_limit;
    for (size_t i = 0; i < ARRAY_LEN(files->limits) && files->limits[i]; i++) {
        AUTO_FREE char *text = sysroot_text(root, "%s/%s", folder, files->limits[i]);
        uint64_t bytes;

        if (text ? text_equal(text, "max") : errno == ENOENT)
            continue;
        if (!text || !parse_u64(text, &bytes))
            return false;
        if (bytes < (uint64_t)*out)
            *out = (int64_t)bytes;
    }
    return true;
}

static bool memory_in_use(const struct sysroot *root, const char *folder,
                          const struct memory_files *files, int64_t *out)
{
    AUTO_FREE char *stat = sysroot_text(root, "%s/memory.stat", folder);

    if (!sysroot_integer(root, out, "%s/%s", folder, files->usage) || *out < 0)
        return false;
    for (size_t i = 0; i < ARRAY_LEN(files->cache); i++) {
        const int64_t bytes = field_count(stat, files->cache[i], 1);

        if (bytes > 0)
            *out -= bytes < *out ? bytes : *out;
    }
    return true;
}

/* The lowest limit and the least room may be those of different ancestors. */
static void probe_memory_limit(struct machine *machine)
{
    AUTO(strlist) struct strlist folders = {0};
    const int version = cgroup_folders(machine->root, "memory", &folders);
    int64_t lowest = no_memory_limit, room = no_memory_limit, limit, used;
    bool complete = true;

    if (!version || !sysroot_exists(machine->root, "%s", folders.items[folders.count - 1])) {
        probe_mark(machine, FACT_CGROUP_MEMORY_LIMIT, NOT_IN_SYS);
        return;
    }
    for (size_t i = 0; i < folders.count; i++) {
        complete &=
            read_memory_limit(machine->root, folders.items[i], &memory_files[version], &limit);
        if (limit < lowest)
            lowest = limit;
        if (limit < no_memory_limit &&
            memory_in_use(machine->root, folders.items[i], &memory_files[version], &used) &&
            limit - used < room)
            room = limit > used ? limit - used : 0;
    }
    if (lowest == no_memory_limit)
        probe_set(machine, FACT_CGROUP_MEMORY_LIMIT, complete ? "none" : NULL,
                  "a cgroup's memory limit cannot be read");
    else
        facts_set_integer(machine->facts, FACT_CGROUP_MEMORY_LIMIT, lowest);
    if (room < no_memory_limit)
        facts_set_integer(machine->facts, FACT_CGROUP_MEMORY_ROOM, room);
}

void probe_cgroup(struct machine *machine)
{
    probe_quota(machine);
    probe_cpuset(machine);
    probe_shield(machine);
    probe_memory_limit(machine);
    probe_cpu_list(machine, FACT_CPU_PARTITIONED, SYS_CGROUP "/cpuset.cpus.isolated");
}
