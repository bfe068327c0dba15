/* How a binary was built, as far as it shows. */
#pragma once

#include "probes/program/binary.h"
#include "probes/program/target.h"

/* Whether Rust's standard library is inside. */
bool build_is_rust(const struct binary *binary);

/* Adds their names as -fsanitize takes them: "address", "undefined". */
void build_sanitizers(const struct binary *binary, struct strlist *out);

/* The name of one that replaces malloc, or NULL. */
const char *build_allocating_sanitizer(const struct binary *binary);

/* What gives it away as a debug build. NULL if nothing does, which proves no optimisation. */
char *build_debug_evidence(const struct target *target, const struct binary *binary);
