/* Where, when and on what a run was measured. */
#pragma once

#include "core/model/run.h"
#include "reports/documents/document.h"

/* "1a2b3c4d5e, 2026-03-01 13:00:00, commit 9f8e7d6c5b4a". */
char *origin_summary(const struct run *run);

/* Fields: its date, commit, tags and note. They name its host, directory and file. */
void origin_fields(struct document *document, const struct run *run);

/* The "measured on" fields, to quote beside a result. What was not recorded says so. */
void origin_conditions(struct document *document, const struct run *run);

/* The same in a few lines, under a picture. What was not recorded is left out. */
void origin_caption(struct document *document, const struct run *run);

/* The line with the id to find it by. */
void origin_stored(struct document *document, const struct run *run);

/* The commands that would measure it again. */
void origin_reproduce(struct document *document, const struct run *run);

/*
 * How a report ends: the findings, folded unless `open`; the conditions; and those commands.
 * `whose` is "the candidate", say. It and `base` may be NULL.
 */
void origin_ending(struct document *document, const struct run *run, const char *whose,
                   const struct run *base, bool open);
