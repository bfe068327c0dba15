/* The words for a run in a list, shared by the tables, the exports and the dashboard. */
#pragma once

#include "core/base/units.h"
#include "db/listing.h"
#include "reports/documents/document.h"

enum {
    ENTRY_NAMES_SHOWN = 3
};

char *entry_benchmarks(const struct run_entry *entry);        /* "parse, lex, +3 more" */
char *entry_remarks(const struct run_entry *entry);           /* its baselines, tags and note */
struct label entry_minute(int64_t time_ns);                   /* "2026-03-01 13:00" */
struct label entry_median(const struct result_entry *result); /* "1.20 ms", "failed" */

/* How many samples count; NaN while the run is unanalysed, or without the metric. */
double entry_count(const struct run_entry *entry, const struct result_entry *result);

/* "1 problem" or "3 warnings" for a complete run with such findings; else its status, or
 * "imported". */
struct label entry_state(const struct run_entry *entry, enum tone *out_tone);
