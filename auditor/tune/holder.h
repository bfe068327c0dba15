/*
 * Tuning for the length of one run. A second process, `benchvet hold`, tunes as root and restores
 * when its standard input closes, which the kernel sees to however the first one ends.
 */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "auditor/tune/request.h"

/* `{0}` is none. */
struct holder {
    pid_t pid;
    int lifeline_fd;
    FILE *reports;
};

/*
 * Starts the holder, through sudo unless already root, and returns once the machine is tuned. Call
 * it after taking the lock and before the audit. `notes` gets lines for the user: what was tuned,
 * and what the kernel refused. The holder is a child process until it is stopped. Clear it either
 * way.
 */
int holder_start(const struct tune_request *request, struct holder *holder, struct strlist *notes,
                 struct error *err);

/*
 * Makes the switches in "turbo=on governor=powersave", of topics that the request varies, in place
 * of the last ones. After a failure the machine is restored, and the holder has ended.
 */
int holder_switch(struct holder *holder, const char *switches, struct error *err);

/* Returns once the machine is restored; fails if a setting did not come back. */
int holder_stop(struct holder *holder, struct error *err);

/* Stops it if that has not been done. */
void holder_clear(struct holder *holder);
