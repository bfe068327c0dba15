/* Whether a run's numbers can be believed: its findings and its warmup. */
#pragma once

#include "core/model/run.h"
#include "reports/documents/document.h"

/* What went wrong in this very run, worst first. Standing warnings are left to hygiene_machine. */
void hygiene_incidents(struct document *document, const struct run *run);

/*
 * Every finding, worst first: the unknown ones grouped by their reason, and the passes on one line.
 * Only `local` adds the notes on each program, which give its path.
 */
void hygiene_findings(struct document *document, const struct run *run, enum finding_detail detail,
                      bool local);

/* Those of a report, under a heading and folded away unless `open`; nothing without any. */
void hygiene_published(struct document *document, const struct run *run, const char *heading,
                       bool open);

/* One field each; nothing where there is nothing to say. */
void hygiene_machine(struct document *document, const struct run *run);
void hygiene_warmup(struct document *document, const struct run *run);

/* A paragraph if it has warnings or failures, for beside a verdict. `listed`: findings follow. */
void hygiene_caveat(struct document *document, const struct run *run, bool listed);

/* A paragraph if the run is not complete. */
void hygiene_status(struct document *document, const struct run *run);
