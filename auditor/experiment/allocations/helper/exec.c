/*
 * Counts the programs that this one starts. If fewer report themselves as counted, one was static,
 * had its own malloc or lost the preload, and the totals would be too low.
 */
#include <spawn.h>
#include <unistd.h>

#include "auditor/experiment/allocations/helper/ledger.h"

static struct {
    __typeof__(execv) *execv, *execvp;
    __typeof__(execve) *execve, *execvpe;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

/* Ahead of time where possible: dlsym is not safe after vfork. */
__attribute__((constructor)) static void find_hidden(void)
{
    if (next.posix_spawnp)
        return;
    FIND_NEXT(next, execv);
    FIND_NEXT(next, execvp);
    FIND_NEXT(next, execve);
    FIND_NEXT(next, execvpe);
    FIND_NEXT(next, posix_spawn);
    FIND_NEXT(next, posix_spawnp);
}

static void note_start(void)
{
    find_hidden();
    ledger_tally()->programs_started++;
}

/* All of these give 0, or do not return, if they succeed. */
static int note_result(int rc)
{
    if (rc != 0)
        ledger_tally()->programs_started--;
    return rc;
}

EXPORTED int execv(const char *path, char *const argv[])
{
    note_start();
    return note_result(next.execv(path, argv));
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    note_start();
    return note_result(next.execvp(file, argv));
}

EXPORTED int execve(const char *path, char *const argv[], char *const envp[])
{
    note_start();
    return note_result(next.execve(path, argv, envp));
}

EXPORTED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    note_start();
    return note_result(next.execvpe(file, argv, envp));
}

EXPORTED int posix_spawn(pid_t *pid, const char *path,
                         const posix_spawn_file_actions_t *file_actions,
                         const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_start();
    return note_result(next.posix_spawn(pid, path, file_actions, attrp, argv, envp));
}

EXPORTED int posix_spawnp(pid_t *pid, const char *file,
                          const posix_spawn_file_actions_t *file_actions,
                          const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])
{
    note_start();
    return note_result(next.posix_spawnp(pid, file, file_actions, attrp, argv, envp));
}
