/* INT, TERM and HUP while an experiment runs: noted, so that it can end in order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

/*
 * Starts noting them, unless they are ignored. A closed pipe or a file size limit becomes an error,
 * and no death.
 */
void interrupt_catch(void);

/* Starts noting them, and has one come by itself after that long: the deadline. */
int interrupt_after(int64_t duration_ns, struct error *err);

/* Whether the first one that came was the deadline. */
bool interrupt_is_deadline(void);

/* While `on`, the deadline is noted, but lets what is running finish. */
void interrupt_spare(bool on);

/* While `on`, one that is noted also ends a blocking call, with EINTR. */
void interrupt_end_waits(bool on);

/* The first one that came, or 0. */
int interrupt_signal(void);

/*
 * For long work that is worth finishing if it can be soon: whether one has come, and half a second
 * has passed since this first found so.
 */
bool interrupt_is_overdue(void);

/* Readable while one has come that interrupt_take has not yet given out; -1 before catching. */
int interrupt_fd(void);

/*
 * Takes one, if there is any. `out_forward` is the signal that the command must be sent: 0 if it
 * came from the terminal, which has sent it to the command too.
 */
bool interrupt_take(int *out_forward);

/* Takes all that have come, so that only a further one ends what is started next. */
void interrupt_drain(void);

/* Whether the job was continued after a stop, such as Ctrl-Z, since the last call. */
bool interrupt_take_resumption(void);
