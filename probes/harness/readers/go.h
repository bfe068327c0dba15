/* The output of one package under `go test -bench`, whether it comes as text or inside JSON. */
#pragma once

#include "probes/harness/reading.h"

/* `{0}` is ready. */
struct go_log {
    char *package;
    bool open;  /* a header has come, and no PASS or FAIL yet */
    bool ended; /* one of those has, unless the running benchmark printed it */
    bool started;
    bool running;  /* the package has reported a result */
    bool quoting;  /* what is indented further than the first line is a benchmark's own log */
    size_t indent; /* of the first line */
    struct words words;

    /* The benchmark whose result has yet to come. What it prints itself comes before that. */
    char *announced;
    int certainty; /* that this is a name, and not such output */
    char *crash;   /* why it failed, unless the result does come */
    bool traced;   /* a trace of goroutines followed the crash */

    /* Configuration lines, "key: value": those before the first result, and what differs now. */
    struct pairs initial, changed;
};

void go_log_line(struct go_log *log, struct reading *reading, const char *line);

/* Settles the last benchmark, and marks the run as incomplete if the package did not finish. */
void go_log_end(struct go_log *log, struct reading *reading);

void go_log_clear(struct go_log *log);
