/* What the verbs that perform an experiment share: from their options to their exit status. */
#pragma once

#include <stdio.h>

#include "auditor/experiment/perform.h"
#include "cli/experiment/options.h"
#include "reports/documents/document.h"

/* All of `run` and `wrap`. */
int perform_experiment(enum run_kind kind, const struct invocation *call,
                       const struct experiment_options *options, struct error *err);

/* The spec with what the invocation adds to it. It borrows from all three. */
struct spec perform_spec(const struct spec *given, enum run_kind kind,
                         const struct invocation *call, const char *project);

/* experiment_perform, with a progress bar and its notices on stderr. */
int perform_with_progress(const struct spec *spec, const struct invocation *call,
                          enum style_choice style, struct history *history, struct outcome *out,
                          struct error *err);

/* output_document, in the colours of --style unless --color was given. */
void perform_show(const struct invocation *call, enum style_choice style, FILE *stream,
                  const struct document *document);

/*
 * What a verb returns after showing the result: the status for an interrupt, a refusal or a failed
 * command, or the late error. EXIT_DONE leaves it to the verdict.
 */
int perform_status(const struct outcome *outcome, bool passes_status, struct error *err);
