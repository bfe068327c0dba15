#include "auditor/experiment/lock/lock_command.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const int awaited_signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static int wait_and_forward(pid_t child, const sigset_t *awaited)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;

        /* What the terminal sends has reached the child too; a hangup may not have. */
        if (sigwaitinfo(awaited, &info) > 0 && info.si_signo != SIGCHLD &&
            (info.si_code != SI_KERNEL || info.si_signo == SIGHUP))
            kill(child, info.si_signo);
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int lock_command_run(const struct strlist *argv, const struct pairs *environment, struct error *err)
{
    posix_spawnattr_t attributes;
    sigset_t awaited, old_mask;
    pid_t child;

    for (size_t i = 0; i < environment->count; i++)
        setenv(environment->items[i].key, environment->items[i].value, 1);
    sigemptyset(&awaited);
    for (size_t i = 0; i < ARRAY_LEN(awaited_signals); i++)
        sigaddset(&awaited, awaited_signals[i]);
    sigprocmask(SIG_BLOCK, &awaited, &old_mask);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &old_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    const int code = posix_spawnp(&child, argv->items[0], NULL, &attributes, argv->items, environ);
    posix_spawnattr_destroy(&attributes);
    errno = code;

    const int rc = code ? error_errno(err, "cannot run %s", argv->items[0])
                        : wait_and_forward(child, &awaited);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return rc;
}
