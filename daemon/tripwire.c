#include "daemon/tripwire.h"

#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "core/base/text.h"

/* A "*" stands for each entry of a folder. */
static const char *const patterns[] = {
    SYS_CPU "/online",
    SYS_CPU "/smt/control",
    SYS_CPU "/cpufreq/boost",
    SYS_CPU "/cpufreq/*/scaling_governor",
    SYS_CPU "/cpufreq/*/energy_performance_preference",
    SYS_CPU "/cpufreq/*/boost",
    SYS_CPU "/intel_pstate/no_turbo",
    SYS_CPU "/intel_pstate/max_perf_pct",
    SYS_CPU "/intel_pstate/status",
    SYS_CPU "/amd_pstate/status",
    "sys/class/power_supply/*/online",
    "sys/firmware/acpi/platform_profile",
    "sys/devices/system/clocksource/clocksource0/current_clocksource",
    "sys/kernel/mm/transparent_hugepage/enabled",
    "sys/kernel/mm/transparent_hugepage/defrag",
    "proc/sys/kernel/nmi_watchdog",
    "proc/sys/kernel/numa_balancing",
    "proc/sys/kernel/perf_event_paranoid",
    "proc/sys/kernel/randomize_va_space",
};

static void add_file(struct tripwire *tripwire, const char *path)
{
    AUTO_CLOSE int fd = sysroot_descriptor(tripwire->root, O_PATH, "%s", path);

    if (fd < 0)
        return;

    /* A file that is watched already keeps its watch, and one that went has lost it. */
    AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", fd);
    inotify_add_watch(tripwire->inotify, handle, IN_CLOSE_WRITE);

    AUTO_FREE char *text = sysroot_text(tripwire->root, "%s", path);
    pairs_set(&tripwire->files, path, text ? text : "");
}

static void add_matches(struct tripwire *tripwire, const char *pattern)
{
    const char *star = strstr(pattern, "/*/");
    AUTO(strlist) struct strlist names = {0};

    if (!star) {
        add_file(tripwire, pattern);
        return;
    }

    AUTO_FREE char *folder = xstrndup(pattern, (size_t)(star - pattern));
    sysroot_list(tripwire->root, &names, "%s", folder);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s%s", folder, names.items[i], star + strlen("/*"));

        add_file(tripwire, path);
    }
}

void tripwire_renew(struct tripwire *tripwire)
{
    if (tripwire->inotify < 0)
        tripwire->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    pairs_clear(&tripwire->files);
    for (size_t i = 0; i < ARRAY_LEN(patterns); i++)
        add_matches(tripwire, patterns[i]);
}

void tripwire_clear(struct tripwire *tripwire)
{
    descriptor_drop(&tripwire->inotify);
    pairs_clear(&tripwire->files);
}

bool tripwire_tripped(struct tripwire *tripwire)
{
    char notices[4096];
    bool tripped = false;

    /* A notice only says that it is worth looking: many writes change nothing. */
    while (read(tripwire->inotify, notices, sizeof notices) == sizeof notices)
        continue;
    for (size_t i = 0; i < tripwire->files.count; i++) {
        struct pair *file = &tripwire->files.items[i];
        AUTO_FREE char *text = sysroot_text(tripwire->root, "%s", file->key);

        tripped |= !text_equal(file->value, text ? text : "");
        text_set(&file->value, text ? text : "");
    }
    return tripped;
}
