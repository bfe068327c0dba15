#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/experiment/lock.h"
#include "cli/output.h"
#include "cli/verb.h"

struct options {
    bool shared;
    struct lock_options lock;
};

static const struct option_row rows[] = {
    {.name = "shared",
     .help = "run beside other shared work, but never beside a benchmark",
     .parse = option_switch,
     .offset = offsetof(struct options, shared)},
    {0},
};

static void tell(void *context, const char *text)
{
    (void)context;
    message("%s", text);
}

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

/*
 * Adds `environment` to our own, passes on the signals that ask us to end, and waits. Gives the
 * exit status as a shell would (128+N after signal N), or a negative errno if it did not start.
 */
static int run_program(const struct strlist *argv, const struct pairs *environment,
                       struct error *err)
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

static int lock_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct options *options = parsed;
    const struct operands *operands = &call->operands;
    SCOPED(lock) lock = NULL;
    AUTO(pairs) struct pairs environment = {0};

    if (operands->words.count > 0 || operands->program.count == 0)
        return error_set(err, EINVAL, "the program goes after `--`, as in `benchvet lock -- make`");

    int rc = lock_take(&options->lock, options->shared, tell, NULL, &lock, err);
    if (rc < 0)
        return rc;
    lock_environment(lock, &environment);
    rc = run_program(&operands->program, &environment, err);
    if (rc >= 0)
        return rc;
    message("%s", err->message);
    return rc == -ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

const struct verb verb_lock = {
    .name = "lock",
    .summary = "make other work take turns with benchmarks",
    .usages = {"[OPTION]... -- PROGRAM [ARG]..."},
    .description =
        "Runs a program while holding the machine-wide lock that `run`, `wrap` and `verify` take, "
        "so that it never overlaps a benchmark of any user. The lock is /run/lock/benchvet.lock, "
        "or $BENCHVET_LOCK. It is free again when the program ends, whatever that leaves running. "
        "A benchvet that the program starts does not wait for it.\n\n"
        "The exit status is the program's own; 125 if the lock could not be had, 126 if the "
        "program cannot be executed, and 127 if it is not found.",
    .examples = {{"benchvet lock --shared -- make -j", "build when no benchmark runs"},
                 {"benchvet lock -- ./nightly.sh", "keep the machine for a whole script"},
                 {"benchvet lock --lock-timeout 0 -- true",
                  "fail, naming the holder, if it is held"}},
    .groups = {{"Options", rows, 0},
               {"Options", lock_timeout_rows, offsetof(struct options, lock)}},
    .options_size = sizeof(struct options),
    .takes_program = true,
    .passes_status = true,
    .operands_max = SIZE_MAX,
    .main = lock_main,
};
