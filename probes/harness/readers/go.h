/* The output of one package under `go test -bench`, whether it comes as text or inside JSON. */
#pragma once

#include "probes/harness/reading.h"
#include "probes/harness/words.h"

/* `{0}` is ready. */
struct go_log {
    char *package;
    char *announced; /* the benchmark whose result has yet to come */
    bool open;       /* a header has come, and no PASS or FAIL yet */
    bool started;
    size_t indent; /* of the first line; what is indented further is a benchmark's own log */
    struct words words;
};

void go_log_line(struct go_log *log, struct reading *reading, const char *line);

/* Marks the run as incomplete if the package did not finish. */
void go_log_end(const struct go_log *log, struct reading *reading);

void go_log_clear(struct go_log *log);
