/* How a binary was built, as far as it shows. */
#pragma once

#include "probes/program/binary.h"
#include "probes/program/target.h"

/* Adds their names as -fsanitize takes them: "address", "undefined". */
void build_sanitizers(const struct binary *binary, struct strlist *out);

/* The name of one that replaces malloc, or NULL. */
const char *build_allocating_sanitizer(const struct binary *binary);

/* Whether this library is the run-time part of a sanitizer, which some builds must preload. */
bool build_is_sanitizer_runtime(const char *path);

/* What gives it away as a debug build. NULL if nothing does, which proves no optimisation. */
char *build_debug_evidence(const struct target *target, const struct binary *binary);
