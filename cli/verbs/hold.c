#include "auditor/tune/hold.h"

#include <unistd.h>

#include "cli/verb.h"

static int hold_main(const struct invocation *call, const void *request, struct error *err)
{
    const struct tune_target target = tune_target_for(&sysroot_live);

    (void)call;
    if (geteuid() != 0)
        return error_set(err, EPERM, "`hold` needs root; `benchvet run --tune` starts it");

    const int rc = hold_serve(&target, request, STDIN_FILENO, STDOUT_FILENO, err);
    return rc > 0 ? EXIT_ERROR : rc;
}

const struct verb verb_hold = {
    .name = "hold",
    .summary = "keep the machine tuned until standard input ends",
    .usages = {"[OPTION]..."},
    .description = "The part of `run --tune` and `wrap --tune` that runs as root.",
    .groups = {{"What to tune", tune_option_rows, 0}, {"For one run", hold_option_rows, 0}},
    .options_size = sizeof(struct tune_request),
    .hidden = true,
    .main = hold_main,
};
