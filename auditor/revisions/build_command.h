/* Running the user's build command. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/* What is returned if the command itself failed, and not benchvet or git. */
#define BUILD_FAILED (-ECHILD)

struct build_watch {
    void *context;
    /* Called several times a second with the last line of output. False stops the build: -EINTR. */
    bool (*proceed)(void *context, int64_t elapsed_ns, const char *line);
    const struct pairs *variables; /* added to the build's environment; may be NULL */
};

/*
 * Runs `command` with /bin/sh in `folder`. Whatever it started is ended when it is done, or when
 * benchvet dies. After BUILD_FAILED the error says how it ended, and gives the end of its output.
 */
int build_command_run(const char *command, const char *folder, const struct build_watch *watch,
                      struct error *err);
