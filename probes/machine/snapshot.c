#include "probes/machine/snapshot.h"

#include <fnmatch.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/machine/boot_args.h"
#include "probes/machine/cpus.h"
#include "probes/machine/daemons.h"
#include "probes/machine/fields.h"
#include "probes/machine/machine.h"
#include "probes/machine/task_stat.h"
#include "probes/machine/topics/cgroup.h"

#define DIGITS "0123456789"

/* Adds what may be kept of one line, without its newline. Adding nothing drops the line. */
typedef void line_filter(const char *line, struct strbuf *kept);

static void keep_cpuinfo(const char *line, struct strbuf *kept)
{
    const char *serial = strstr(line, "identification = ");

    if (serial)
        strbuf_printf(kept, "%.*sidentification = 0%s", (int)(serial - line), line,
                      serial + strcspn(serial, ","));
    else if (strncasecmp(line, "serial", strlen("serial")) != 0)
        strbuf_add(kept, line);
}

static void keep_status(const char *line, struct strbuf *kept)
{
    if (TEXT_ANY(text_starts, line, "Speculation", "Cpus_allowed_list", "THP_enabled"))
        strbuf_add(kept, line);
}

static void keep_boot_args(const char *line, struct strbuf *kept)
{
    AUTO(boot_args) struct boot_args args = {0};

    boot_args_parse(line, &args);

    AUTO_FREE char *relevant = boot_args_format(&args, BOOT_TOPIC_SPEED);
    strbuf_add(kept, relevant);
}

static void keep_release(const char *line, struct strbuf *kept)
{
    strbuf_add_bytes(kept, line, strcspn(line, "("));
}

static void keep_switches(const char *line, struct strbuf *kept)
{
    if (text_ends(line, "=y"))
        strbuf_add(kept, line);
}

static void keep_total(const char *line, struct strbuf *kept)
{
    if (text_starts(line, "cpu "))
        strbuf_add(kept, line);
}

/* The names after the counts may hold a network card's address. */
static void keep_counts(const char *line, struct strbuf *kept)
{
    size_t length = strspn(line, DIGITS " :");

    if (!memchr(line, ':', length))
        return;
    while (line[length] && length && line[length - 1] != ' ')
        length--;
    strbuf_add_bytes(kept, line, length);
}

/* Groups are named after containers and users. Only their depth matters, and the mount's name. */
static void add_anonymous_group(const char *path, size_t length, struct strbuf *out)
{
    for (size_t at = 0; at < length;) {
        AUTO_FREE char *name = xstrndup(path + at, strcspn(path + at, "/"));
        const bool mount =
            text_equal(name, "memory") || text_equal(name, SHIELD_NAME) ||
            (strstr(name, "cpu") && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz,_")]);

        strbuf_add(out, !*name || mount || text_equal(name, "..") ? name : "group");
        at += strlen(name);
        if (at++ < length)
            strbuf_add_char(out, '/');
    }
}

static void keep_cgroup(const char *line, struct strbuf *kept)
{
    const char *group = strstr(line, ":/");

    if (group && !strstr(line, ":name=")) {
        strbuf_add_bytes(kept, line, (size_t)(++group - line));
        add_anonymous_group(group, strlen(group), kept);
    }
}

static const struct {
    const char *pattern;
    line_filter *filter;
} filters[] = {
    {"proc/cpuinfo", keep_cpuinfo},    {"proc/self/status", keep_status},
    {"proc/cmdline", keep_boot_args},  {"proc/version", keep_release},
    {"proc/stat", keep_total},         {"proc/interrupts", keep_counts},
    {"proc/self/cgroup", keep_cgroup}, {"boot/config-*", keep_switches},
};

static char *filter_lines(const char *content, line_filter *filter)
{
    struct strbuf kept = {0};

    for (const char *at = content; at; at = line_next(at)) {
        AUTO_FREE char *line = xstrndup(at, strcspn(at, "\n"));
        const size_t before = kept.length;

        filter(line, &kept);
        if (kept.length > before || !*line)
            strbuf_add_char(&kept, '\n');
    }
    strbuf_truncate(&kept, kept.length ? kept.length - 1 : 0);
    return strbuf_take(&kept);
}

/* Only the tasks that a rule looks for are kept, each as a process, and without their names. */
static void add_task(struct pairs *files, const char *content)
{
    struct task_stat task;

    if (!task_stat_parse(content, &task) ||
        !(task.runnable || daemon_is_watched(task.name) || task.pid == 1))
        return;

    AUTO_FREE char *path = xasprintf("proc/%d/stat", task.pid);
    AUTO_FREE char *line =
        task_stat_format(&task, daemon_is_watched(task.name) ? task.name : "task");
    pairs_set(files, path, line);
}

/* `supplies` maps a power supply's name, which may be a serial number, to its alias. */
static char *anonymous_path(struct pairs *supplies, const char *path)
{
    const char *supply = text_after(path, "sys/class/power_supply/");
    const char *group = text_after(path, "sys/fs/cgroup/");
    struct strbuf renamed = {0};

    if (supply && *supply) {
        AUTO_FREE char *name = xstrndup(supply, strcspn(supply, "/"));
        AUTO_FREE char *alias = xasprintf("supply%zu", supplies->count);

        if (!pairs_get(supplies, name))
            pairs_set(supplies, name, alias);
        return xasprintf("%.*s%s%s", (int)(supply - path), path, pairs_get(supplies, name),
                         supply + strlen(name));
    }
    if (!group)
        return xstrdup(path);
    strbuf_add_bytes(&renamed, path, (size_t)(group - path));
    add_anonymous_group(group, (size_t)(path_name(group) - group), &renamed);
    strbuf_add(&renamed, path_name(group));
    return strbuf_take(&renamed);
}

static void add_file(struct pairs *files, struct pairs *supplies, const char *path,
                     const char *content)
{
    AUTO_FREE char *renamed = anonymous_path(supplies, path);
    AUTO_FREE char *filtered = NULL;

    if (fnmatch("proc/[0-9]*/stat", path, 0) == 0) {
        add_task(files, content);
        return;
    }
    if (fnmatch("proc/[0-9]*/task/", path, 0) == 0 ||
        (fnmatch("proc/[0-9]*/comm", path, 0) == 0 && !daemon_is_watched(content)))
        return;
    for (size_t i = 0; i < ARRAY_LEN(filters) && !filtered; i++)
        if (fnmatch(filters[i].pattern, path, 0) == 0)
            filtered = filter_lines(content, filters[i].filter);
    pairs_set(files, renamed, filtered ? filtered : content);
}

/* What came from a system call, or from a name that was removed, goes where it is looked for. */
static void add_conclusions(const struct facts *facts, struct pairs *files)
{
    const char *arch = facts_text(facts, FACT_CPU_ARCH);
    const char *container = facts_text(facts, FACT_SYSTEM_CONTAINER);

    if (arch)
        pairs_set(files, "proc/sys/kernel/arch", arch);
    if (container && !text_equal(container, "none"))
        pairs_set(files, "run/systemd/container", container);
}

int snapshot_take(const char *sysroot, struct pairs *files, struct error *err)
{
    struct machine_request request = {.exhaustive = true};
    AUTO(pairs) struct pairs supplies = {0};
    AUTO(pairs) struct pairs record = {0};
    SCOPED(facts) facts = facts_new();
    AUTO(sysroot) struct sysroot root = {0};
    int rc = sysroot_open(sysroot, &root, err);

    if (rc < 0)
        return rc;
    cpus_online(&root, &request.cpus);
    root.record = &record;
    rc = machine_observe(&root, &request, facts, err);
    if (rc < 0)
        return rc;
    for (size_t i = 0; i < record.count; i++)
        add_file(files, &supplies, record.items[i].key, record.items[i].value);
    add_conclusions(facts, files);
    return 0;
}
