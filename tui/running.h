/* The benchmark that is running, as its checkpoints tell; after its end, its result. */
#pragma once

#include "tui/board.h"
#include "tui/draw/lines.h"

/* `{0}` is none. */
struct running {
    struct run *run; /* analysed; may be NULL */
    struct document *figures;
    unsigned revision;  /* of the history, when it was read */
    int64_t read_at_ns; /* when it may be read again, on the monotonic clock */
};

/* Reads it again if the history has changed, with at most 1% of a CPU. */
void running_follow(struct running *running, const struct board *board);

/* Adds no more lines than `out` has room for, and none without a run. */
void running_draw(const struct running *running, struct lines *out);

void running_clear(struct running *running);
