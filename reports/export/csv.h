/* CSV (RFC 4180, with plain newlines) that a spreadsheet cannot take for formulas. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "core/base/strbuf.h"

/* Start from `{.out = &buffer}`. Between rows, the buffer may be written out and emptied. */
struct csv {
    struct strbuf *out;
    bool within_row;
};

/*
 * Text that starts with = + - or @ gets an apostrophe before it, unless it is a number. Control
 * characters are spelt out. NULL is an empty field.
 */
void csv_text(struct csv *csv, const char *text);

/* Exact. NaN is an empty field. */
void csv_number(struct csv *csv, double value);

void csv_end_row(struct csv *csv);

/* These append a header and rows, as in docs/reports.md. One for each metric of each benchmark: */
void csv_summaries(const struct runs *runs, struct strbuf *out);

/* A row for each sample, warmups and failures included. */
void csv_samples(const struct runs *runs, struct strbuf *out);

void csv_comparisons(const struct comparisons *comparisons, struct strbuf *out);

/* A row for each run, the oldest first. */
void csv_trend(const struct trend *trend, struct strbuf *out);
