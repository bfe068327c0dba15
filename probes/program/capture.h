/* Asking another program a question. */
#pragma once

#include "core/strbuf.h"

/*
 * Runs `argv`, searching our own PATH, with empty input and `environment`. Appends its stdout to
 * `out`, and its stderr too if `with_stderr`. Returns its exit status, or -1 if it has none.
 */
int capture_output(const char *const *argv, char *const *environment, bool with_stderr,
                   struct strbuf *out);
