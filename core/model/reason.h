/*
 * The words for a judgement's state. They are here, below the documents, because the history's
 * views show them too. Nothing reads them back. Each result is for the caller to free.
 */
#pragma once

#include "core/model/judgement.h"

/* Of a command with REMARK_UNREAD. */
#define UNREAD_WORDS                                                                        \
    "printed figures that were not read, and may run for a fixed time; name a figure with " \
    "`--metric`, or judge its time with `--by wall`"

/* Its evidence or obstacle and, if it is inconclusive, what would settle it. */
char *comparison_reason(const struct comparison *one);

/* "the candidate uses more than one CPU". */
char *obstacle_reason(const struct obstacle *obstacle);

/* One line. `name` is what to call the gate's row; NULL for the name of its candidate. */
char *gate_reason(const struct judgement *judgement, const char *name);

/* The comparison that the gate's cause is about; NULL if it is about none. */
const struct comparison *gate_row(const struct judgement *judgement);
