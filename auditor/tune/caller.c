#include "auditor/tune/caller.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/parse.h"
#include "probes/machine/task_stat.h"

static bool look(pid_t pid, const char *name, struct stat *out)
{
    AUTO_FREE char *path = xasprintf("/proc/%d/%s", (int)pid, name);

    return stat(path, out) == 0;
}

static pid_t parent_of(const struct sysroot *root, pid_t pid)
{
    AUTO_FREE char *line = sysroot_text(root, "proc/%d/stat", (int)pid);
    struct task_stat task;

    return line && task_stat_parse(line, &task) ? task.parent : 0;
}

static bool asked_sudo(uid_t user)
{
    const char *named = getenv("SUDO_UID");
    uint64_t id;

    return named && parse_u64(named, &id) && id == user;
}

int caller_find(const struct sysroot *root, pid_t *out, struct error *err)
{
    struct stat own, program, process;

    if (!look(getpid(), "exe", &own))
        return error_errno(err, "--shield cannot find benchvet's own file");
    for (pid_t pid = getppid(); look(pid, "exe", &program) && look(pid, ".", &process);
         pid = parent_of(root, pid)) {
        const bool same = program.st_dev == own.st_dev && program.st_ino == own.st_ino;

        if (same && (pid == getppid() || asked_sudo(process.st_uid))) {
            *out = pid;
            return 0;
        }
        if (same || process.st_uid != 0)
            break;
    }
    return error_set(err, EPERM,
                     "a shield is only for the benchvet that asks for it; use `benchvet run --tune "
                     "--shield`");
}
