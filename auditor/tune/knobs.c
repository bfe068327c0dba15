#include "auditor/tune/knobs.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "probes/machine/fields.h"
#include "probes/machine/topics/cgroup.h"

#define CPU_FOLDER SYS_CPU "/cpu[0-9]*/"
#define POLICY_FOLDER SYS_CPU "/cpufreq/policy[0-9]*/"
#define OLD_POLICY_FOLDER CPU_FOLDER "cpufreq/" /* before Linux 4.4 */

const struct knob_row knobs[KNOB_COUNT] = {
    [KNOB_SMT] = {.id = "smt", .label = "SMT", .pattern = SYS_CPU "/smt/control"},
    [KNOB_NO_TURBO] = {.id = "no_turbo",
                       .label = "turbo",
                       .pattern = SYS_CPU "/intel_pstate/no_turbo",
                       .type = KNOB_ZERO_IS_ON},
    [KNOB_BOOST] = {.id = "boost",
                    .label = "turbo",
                    .pattern = SYS_CPU "/cpufreq/boost",
                    .type = KNOB_ZERO_IS_OFF},
    [KNOB_POLICY_BOOST] = {.id = "policy_boost",
                           .label = "turbo",
                           .place = KNOB_IN_POLICY,
                           .pattern = "boost",
                           .type = KNOB_ZERO_IS_OFF},
    [KNOB_GOVERNOR] = {.id = "governor",
                       .label = "governor",
                       .place = KNOB_IN_POLICY,
                       .pattern = "scaling_governor"},
    [KNOB_GOVERNOR_TUNABLE] = {.id = "governor_tunable",
                               .label = "governor's own setting",
                               .place = KNOB_IN_GOVERNOR,
                               .pattern = "@(ondemand|conservative|schedutil)/*"},
    [KNOB_SETSPEED] = {.id = "setspeed",
                       .label = "userspace frequency",
                       .place = KNOB_IN_POLICY,
                       .pattern = "scaling_setspeed",
                       .type = KNOB_LIMIT_KHZ},
    [KNOB_EPP] = {.id = "epp",
                  .label = "energy preference",
                  .place = KNOB_IN_POLICY,
                  .pattern = "energy_performance_preference",
                  .type = KNOB_REMARKED},
    [KNOB_MAX_PERF] = {.id = "max_perf_pct",
                       .label = "percent of full speed allowed",
                       .pattern = SYS_CPU "/intel_pstate/max_perf_pct"},
    [KNOB_MIN_FREQ] = {.id = "min_freq",
                       .label = "lowest frequency",
                       .place = KNOB_IN_POLICY,
                       .pattern = "scaling_min_freq",
                       .type = KNOB_LIMIT_KHZ},
    [KNOB_MAX_FREQ] = {.id = "max_freq",
                       .label = "highest frequency",
                       .place = KNOB_IN_POLICY,
                       .pattern = "scaling_max_freq",
                       .type = KNOB_LIMIT_KHZ},
    [KNOB_IDLE_STATE] = {.id = "idle_state",
                         .label = "deep idle states",
                         .place = KNOB_IN_CPU,
                         .pattern = "cpuidle/state[0-9]*/disable",
                         .type = KNOB_ZERO_IS_ON},
    [KNOB_IRQ] = {.id = "irq",
                  .label = "IRQ affinity",
                  .pattern = "proc/irq/[0-9]*/smp_affinity_list"},
    [KNOB_WORKQUEUES] = {.id = "workqueues",
                         .label = "workqueues",
                         .pattern = "sys/devices/virtual/workqueue/cpumask"},
    [KNOB_WATCHDOG] = {.id = "nmi_watchdog",
                       .label = "NMI watchdog",
                       .pattern = "proc/sys/kernel/nmi_watchdog",
                       .type = KNOB_ZERO_IS_OFF},
    [KNOB_THP] = {.id = "thp",
                  .label = "transparent huge pages",
                  .pattern = "sys/kernel/mm/transparent_hugepage/enabled",
                  .type = KNOB_CHOICE},
    [KNOB_ASLR] = {.id = "aslr",
                   .label = "ASLR",
                   .pattern = "proc/sys/kernel/randomize_va_space",
                   .type = KNOB_ZERO_IS_OFF},
    [KNOB_CPU_ONLINE] = {.id = "cpu_online",
                         .label = "CPU",
                         .place = KNOB_IN_CPU,
                         .pattern = "online",
                         .type = KNOB_ZERO_IS_OFF},
    [KNOB_CPUSETS] = {.id = "cpusets",
                      .label = "cpusets",
                      .pattern = SYS_CGROUP "/cgroup.subtree_control",
                      .type = KNOB_CONTROLLERS},
    [KNOB_SHIELD] = {.id = "shield",
                     .label = "shield",
                     .pattern = SYS_SHIELD "/cpuset.cpus",
                     .type = KNOB_PARTITION},
};

/* What may stand before a pattern, by place; each list ends with NULL. */
static const char *const folders[][4] = {
    [KNOB_AT_ROOT] = {""},
    [KNOB_IN_CPU] = {CPU_FOLDER},
    [KNOB_IN_POLICY] = {POLICY_FOLDER, OLD_POLICY_FOLDER},
    [KNOB_IN_GOVERNOR] = {POLICY_FOLDER, OLD_POLICY_FOLDER, SYS_CPU "/cpufreq/"},
};

bool knob_find(const char *path, enum knob *out)
{
    for (enum knob knob = 0; knob < KNOB_COUNT; knob++) {
        for (const char *const *folder = folders[knobs[knob].place]; *folder; folder++) {
            AUTO_FREE char *pattern = xasprintf("%s%s", *folder, knobs[knob].pattern);

            /* With these flags no wildcard matches a slash or "..". */
            if (fnmatch(pattern, path, FNM_PATHNAME | FNM_PERIOD | FNM_EXTMATCH) == 0) {
                *out = knob;
                return true;
            }
        }
    }
    return false;
}

char *knob_writable(enum knob knob, const char *text)
{
    const char *chosen = strchr(text, '[');

    if (knobs[knob].type == KNOB_CHOICE && chosen)
        return xstrndup(chosen + 1, strcspn(chosen + 1, "]"));
    return xstrndup(text, strcspn(text, knobs[knob].type == KNOB_REMARKED ? "(" : ""));
}

char *knob_read(const struct sysroot *root, enum knob knob, const char *path)
{
    AUTO_FREE char *text = sysroot_text(root, "%s", path);

    if (!text)
        return NULL;
    if (knobs[knob].type == KNOB_CONTROLLERS)
        return xstrdup(has_word(text, "cpuset") ? "+cpuset" : "-cpuset");

    AUTO_FREE char *value = knob_writable(knob, text);
    if (*value && !strchr(value, '\n'))
        return TAKE(value);
    errno = EINVAL;
    return NULL;
}

struct cpuset knob_cpus(const struct sysroot *root, enum knob knob, const char *path)
{
    AUTO_FREE char *folder = path_folder(path);
    const enum knob_place place = knobs[knob].place;
    struct cpuset cpus = {0};

    if (place == KNOB_IN_POLICY && (sysroot_cpus(root, &cpus, "%s/affected_cpus", folder) ||
                                    sysroot_cpus(root, &cpus, "%s/related_cpus", folder)))
        return cpus;
    /* A policy is numbered after its first CPU. */
    if (place == KNOB_IN_POLICY || place == KNOB_IN_CPU)
        cpuset_add(&cpus, (int)strtol(path + strcspn(path, "0123456789"), NULL, 10));
    return cpus;
}

char *knob_describe(enum knob knob, const char *value)
{
    const enum knob_type type = knobs[knob].type;
    int64_t number;

    if (type == KNOB_PARTITION && *value == '/')
        return xstrdup("off");
    if (!parse_i64(value, &number))
        return xstrdup(value);
    if (type == KNOB_LIMIT_KHZ)
        return xasprintf("%.4g GHz", (double)number / 1e6);
    if (type == KNOB_ZERO_IS_OFF || type == KNOB_ZERO_IS_ON)
        return xstrdup((number == 0) == (type == KNOB_ZERO_IS_ON) ? "on" : "off");
    return xstrdup(value);
}

static int write_file(const struct tune_target *target, const char *path, const char *value)
{
    AUTO_FREE char *line = xasprintf("%s\n", value);
    AUTO_CLOSE int fd =
        sysroot_descriptor(target->root, O_WRONLY | O_TRUNC | O_NOFOLLOW, "%s", path);

    return fd < 0 ? -errno : fd_write_all(fd, line, strlen(line));
}

static int set_folder(const struct tune_target *target, const char *path, bool present)
{
    AUTO_FREE char *above = path_folder(path);
    AUTO_CLOSE int fd = sysroot_descriptor(target->root, O_PATH | O_DIRECTORY, "%s", above);

    if (fd < 0 || (present ? mkdirat(fd, path_name(path), 0755)
                           : unlinkat(fd, path_name(path), AT_REMOVEDIR)) < 0)
        return -errno;
    /* Whatever the umask, an ordinary user's audit must be able to look. */
    return present && fchmodat(fd, path_name(path), 0755, 0) < 0 ? -errno : 0;
}

struct tune_target tune_target_for(const struct sysroot *root)
{
    return (struct tune_target){
        .root = root, .write = write_file, .set_folder = set_folder, .patience_ns = 3 * NS_PER_S};
}
