/*
 * Runs hooks, through a launcher of their own, so that a server from one is neither pinned, nor
 * counted, nor taken for a command's stray.
 */
#pragma once

#include "auditor/experiment/process/process.h"

/* Fill in the first three; the launcher starts with the first hook. */
struct hooks {
    const struct strlist *shell; /* the words before the script */
    bool shown;                  /* their output is not hidden */
    int shown_fd;
    struct launcher *launcher;
    int64_t cpu_ns; /* used so far */
};

/*
 * `out_failure` gets how the hook failed, with the end of its stderr, or stays NULL. The call
 * itself fails only if the hook could not be tried.
 */
int hooks_run(struct hooks *hooks, const char *script, const char *directory,
              const struct pairs *variables, char **out_failure, struct error *err);

void hooks_clear(struct hooks *hooks);
