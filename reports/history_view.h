/* Lists of runs, and a benchmark's trend, as documents and as JSON. */
#pragma once

#include "auditor/history/trend.h"
#include "core/units.h"
#include "db/baselines.h"
#include "reports/document.h"
#include "reports/json.h"

/* The words of a list's cells. */
char *entry_benchmarks(const struct run_entry *entry);        /* "parse, lex, +3 more" */
char *entry_remarks(const struct run_entry *entry);           /* its baselines, tags and note */
struct label entry_median(const struct result_entry *result); /* "1.20 ms", "failed" */

/* Its status unless that is complete; else the worst of its findings: "warn". */
const char *entry_state(const struct run_entry *entry, enum tone *out_tone);

/* A table, oldest first. It names projects and hosts where there are several. */
void history_view_runs(struct document *document, const struct run_list *list);

/* The sparkline of all its runs, and a table of the newest `rows`. */
void history_view_trend(struct document *document, const struct trend *trend, size_t rows);

/* Each step with its cause; nothing if there is none. */
void history_view_changes(struct document *document, const struct trend *trend);

/* Adds a row to a table of baselines, given the newest of its runs (NULL if that is missing). */
struct table *history_view_baselines(struct document *document);
void history_view_baseline(struct table *table, const struct baseline *baseline,
                           const struct run_entry *newest);

/* An array, oldest first. */
json_t *json_from_run_list(const struct run_list *list);

/* A whole document, without "changes". */
json_t *json_from_trend(const struct trend *trend);

/* Appends the trend's changes to an array. */
void json_add_changes(json_t *array, const struct trend *trend);

json_t *json_from_baseline(const struct baseline *baseline);
