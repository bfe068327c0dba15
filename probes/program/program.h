/*
 * What a command will run, found without running it. Here and in all that builds on it, `argv` is
 * exactly what is executed (`sh -c TEXT` where it goes through a shell), and `env`, which may be
 * NULL, holds the variables that are set over our own.
 */
#pragma once

#include "core/base/error.h"
#include "core/model/facts.h"

/* Searches PATH as exec does. ENOENT if there is none; EACCES if it cannot be executed. */
int program_find(const char *name, const struct pairs *env, char **out_path, struct error *err);

/*
 * Adds the workload facts: the binary, its allocator with the evidence, how it was built, and the
 * variables that affect speed. The allocator of a missing program is unknown, with that reason.
 * `hashes`, which may be NULL, remembers the binaries of earlier calls, so that each is hashed
 * once.
 */
void program_observe(const struct strlist *argv, const struct pairs *env, struct pairs *hashes,
                     struct facts *out);
