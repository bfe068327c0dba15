/* CSV (RFC 4180, with plain newlines) that a spreadsheet cannot take for formulas. */
#pragma once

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
