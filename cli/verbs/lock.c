#include "auditor/experiment/lock/lock_command.h"
#include "auditor/experiment/lock/lock_options.h"
#include "cli/message.h"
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

static int lock_main(const struct invocation *call, const void *parsed, struct error *err)
{
    const struct options *options = parsed;
    const struct operands *operands = &call->operands;
    SCOPED(lock) lock = NULL;
    AUTO(pairs) struct pairs environment = {0};

    if (operands->words.count > 0 || operands->program.count == 0)
        return error_set(err, EINVAL, "the program goes after `--`, as in `benchvet lock -- make`");

    int rc = lock_options_take(&options->lock, options->shared, tell, NULL, &lock, err);
    if (rc < 0)
        return rc;
    lock_environment(lock, &environment);
    rc = lock_command_run(&operands->program, &environment, err);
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
