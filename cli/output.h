/* Printing results and messages. main reports a failure to write to stdout. */
#pragma once

#include <stdio.h>

#include "cli/verb.h"
#include "reports/documents/result/result.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

/* Prints "benchvet: TEXT" on stderr. Control characters other than newlines are spelt out. */
PRINTF_LIKE(1, 2) void message(const char *format, ...);

/* What suits `stream`: by the terminal, the locale, COLUMNS, NO_COLOR and --color. */
struct text_style output_style(const struct invocation *call, FILE *stream);

void output_document(const struct invocation *call, FILE *stream, const struct document *document);
void output_markdown(const struct document *document);

/* Prints it on stdout, and drops the reference. */
void output_json(json_t *document);

/* The views for a pull request are in Markdown. */
void output_result(const struct invocation *call, const struct result *result, enum view_kind view);

/* The exit status for its gate; EXIT_DONE if it has none. `announce` tells it on stderr too. */
enum exit_status output_gate(const struct judgement *judgement, bool announce);
