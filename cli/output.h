/* Printing results. main reports a failure to write to stdout. */
#pragma once

#include <stdio.h>

#include "cli/verb.h"
#include "reports/documents/result/run_view.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

/* What suits `stream`: by the terminal, the locale, COLUMNS, NO_COLOR and --color. */
struct text_style output_style(const struct invocation *call, FILE *stream);

void output_document(const struct invocation *call, FILE *stream, const struct document *document);
void output_markdown(FILE *stream, const struct document *document);

/* Prints it on stdout, and drops the reference. */
void output_json(json_t *document);

/* Under --json the run's document on stdout; otherwise its view on `stream`. */
void output_run(const struct invocation *call, FILE *stream, const struct run *run,
                const struct run_view_options *options);
