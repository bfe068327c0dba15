/* Runs the program of `benchvet lock` as if the shell had started it. */
#pragma once

#include "core/base/error.h"
#include "core/base/strlist.h"

/*
 * Adds `environment` to our own, passes on the signals that ask us to end, and waits. Gives the
 * exit status as a shell would (128+N after signal N), or a negative errno if it did not start.
 */
int lock_command_run(const struct strlist *argv, const struct pairs *environment,
                     struct error *err);
