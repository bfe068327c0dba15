/*
 * Counts the programs that this one starts. If fewer report themselves as counted, one was static,
 * had its own malloc or lost the preload, and the totals would be too low. The C library
 * calls none of these functions through another, so each needs its own definition.
 */
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/allocations/helper/ledger.h"

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

/* Ahead of time where possible: dlsym is not safe after vfork. */
__attribute__((constructor)) static void find_hidden(void)
{
    if (next.posix_spawnp)
        return;
    FIND_NEXT(next, execve);
    FIND_NEXT(next, execvpe);
    FIND_NEXT(next, fexecve);
    FIND_NEXT(next, system);
    FIND_NEXT(next, popen);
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
    return execve(path, argv, environ);
}

EXPORTED int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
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

EXPORTED int fexecve(int fd, char *const argv[], char *const envp[])
{
    note_start();
    return note_result(next.fexecve(fd, argv, envp));
}

/* The list holds the arguments after `first`, a NULL, and perhaps the environment. */
static int exec_list(__typeof__(execve) *exec, const char *file, const char *first, va_list list,
                     bool has_environment)
{
    size_t count = 0;
    va_list copy;

    va_copy(copy, list);
    for (const char *word = first; word; word = va_arg(copy, const char *))
        count++;
    va_end(copy);

    char **argv = alloca((count + 1) * sizeof *argv); /* malloc is not safe after vfork */
    memcpy(argv, &first, sizeof first);
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(list, char *);
    return exec(file, argv, has_environment ? va_arg(list, char **) : environ);
}

#define DEFINE_EXEC_LIST(name, file, exec, has_environment)               \
    EXPORTED int name(const char *file, const char *arg, ...)             \
    {                                                                     \
        va_list list;                                                     \
        va_start(list, arg);                                              \
        const int rc = exec_list(exec, file, arg, list, has_environment); \
        va_end(list);                                                     \
        return rc;                                                        \
    }

DEFINE_EXEC_LIST(execl, path, execve, false)
DEFINE_EXEC_LIST(execle, path, execve, true)
DEFINE_EXEC_LIST(execlp, file, execvpe, false)

/* These two start a shell, which would otherwise be counted in place of its program. */
EXPORTED int system(const char *command)
{
    note_start();

    const int status = next.system(command);
    note_result(status == -1);
    return status;
}

EXPORTED FILE *popen(const char *command, const char *modes)
{
    note_start();

    FILE *stream = next.popen(command, modes);
    note_result(!stream);
    return stream;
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
