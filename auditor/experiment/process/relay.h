/* Carries what a command writes on to a screen or file, and into a copy. */
#pragma once

#include "core/base/strbuf.h"

/* What an execution printed, in bounded memory. `{0}` is empty. */
struct output_sample {
    struct strbuf start; /* of stdout: up to 16 MiB */
    uint64_t bytes;      /* of all of it */
    char *complaint;     /* the last line of stderr */
};

void output_sample_clear(struct output_sample *sample);

/* Each descriptor may be -1. The relay closes none. */
struct relay {
    int source, echo, copy;
    struct output_sample *sample; /* may be NULL */
    bool through_terminal;
    int echo_errno; /* why the echo ended; 0 if only its reader left, as in `| head` */
    int copy_errno; /* why the copy is not whole */
};

#define RELAY_IDLE ((struct relay){.source = -1, .echo = -1, .copy = -1})

/* Opens `source`, as a terminal if `echo` is one. Returns the command's end, or -1. */
int relay_open(struct relay *relay, int echo);

/* Carries one chunk, without waiting for it. Returns whether anything came. */
bool relay_pass(struct relay *relay);

/* Adds to the copy alone. */
void relay_keep(struct relay *relay, const char *bytes, size_t length);

/* Gives the command's terminal the size that the real one has now. */
void relay_follow_size(const struct relay *relay);
