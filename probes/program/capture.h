/* Asking another program a question. */
#pragma once

#include "core/base/strbuf.h"
#include "core/base/strlist.h"

struct capture_request {
    const char *const *argv; /* the program is searched in our own PATH */
    char *const *environment;
    const char *folder; /* NULL for ours */
    bool with_stderr;
    size_t output_max_bytes;     /* 0 for a limit that suits an answer */
    const struct strlist *input; /* each is sent with a NUL after it; NULL for no input */
    const int *stop_fd;          /* once that is readable, the program is ended; may be NULL */
};

/* Runs it, and appends its output. Returns its exit status, or -1 without one. */
int capture_output(const struct capture_request *request, struct strbuf *out);
