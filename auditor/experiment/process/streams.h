/* The standard streams of one execution: where they lead, and what is kept of them. */
#pragma once

#include <poll.h>

#include "auditor/experiment/launcher/protocol.h"
#include "core/base/error.h"
#include "core/base/strbuf.h"

enum {
    STREAMS_RELAYS = 2
};

/* What an execution printed, in bounded memory. `{0}` is empty. */
struct output_sample {
    struct strbuf start; /* of stdout: up to 16 MiB */
    uint64_t bytes;      /* of all of it */
    char *complaint;     /* the last line of stderr */
};

void output_sample_clear(struct output_sample *sample);

struct streams_request {
    const char *input;  /* NULL or "null", "inherit", or a file */
    const char *output; /* NULL or "null", "pipe", "inherit" (stderr too), or a file */
    const char *taken;  /* the `output` of an execution that has just started; may be NULL */
    int shown_fd;       /* where "inherit" leads stdout */
    bool capture;       /* keep a copy of both outputs */
    bool merged;        /* with `lasting`: stdout goes where stderr does */
    bool lasting;       /* what it starts may go on writing for long, so not into memory */
    struct output_sample *sample; /* with "pipe": it is filled in; may be NULL */
};

struct streams;

/* Where captured output is also shown on a terminal, the command gets a terminal too. */
int streams_open(const struct streams_request *request, struct streams **out, struct error *err);
void streams_free(struct streams *streams);
DEFINE_SCOPED(streams);

/* The command's ends of stdin, stdout and stderr. */
void streams_for_command(const struct streams *streams, int out[static LAUNCH_STREAMS]);

/* While the command runs: poll these, and call streams_pump at each wakeup and twice a second. */
void streams_watch(const struct streams *streams, struct pollfd out[static STREAMS_RELAYS]);
void streams_pump(struct streams *streams);

/* After it has ended. Fails if the copy is not whole. */
int streams_finish(struct streams *streams, struct error *err);

/* Whether the request is the default: nothing read, shown or captured. */
bool streams_request_is_quiet(const struct streams_request *request);

/* Of quiet streams: whether stderr stayed empty, so that they can serve another execution. */
bool streams_untouched(const struct streams *streams);

/* The errno that kept a captured stdout from being passed on whole, or 0. */
int streams_lost(const struct streams *streams);

/* A regular file with the captured stdout, then stderr; -1 without `capture`. */
int streams_captured(const struct streams *streams);

/* The last few lines of stderr, for the caller to free; empty if none was kept. */
char *streams_error_tail(const struct streams *streams);
char *streams_tail(const struct streams *streams, int most_lines);
