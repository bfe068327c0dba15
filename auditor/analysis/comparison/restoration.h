/* How to bring back the conditions of an earlier run. */
#pragma once

#include "core/model/run.h"

/*
 * Adds, for each difference that can be undone, a shell command, or a comment where it takes more
 * than one. Values from the history are quoted, as it may be someone else's.
 */
void restoration_list(const struct judgement *judgement, const struct run *then,
                      const struct run *now, struct strlist *out);
