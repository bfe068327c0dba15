/*
 * Claims tell a run that is being measured from one whose process was killed. The process locks one
 * byte, chosen by the run's id, of an empty file beside the history; the kernel unlocks it when the
 * process ends. Unlike a process id, that holds across reboots, containers and copies of the file.
 */
#pragma once

#include "db/sql.h"

/* Holds the claim until the handle is closed. */
void claim_take(struct history *history, const char *id);

/* By any handle, this one too. */
bool claim_is_held(const struct history *history, const char *id);
