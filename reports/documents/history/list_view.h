/* Lists of runs. */
#pragma once

#include "core/base/units.h"
#include "db/listing.h"
#include "reports/documents/document.h"

enum {
    COMMIT_SHOWN = 8
};

#define COMMIT_PLACEHOLDER "{commit}"

/* The words for a run in a list, shared by the tables, the exports and the dashboard. */
char *entry_benchmarks(const struct run_entry *entry);        /* "parse, lex, +3 more" */
struct label entry_minute(int64_t time_ns);                   /* "2026-03-01 13:00" */
struct label entry_median(const struct result_entry *result); /* "1.20 ms", "failed" */

/* How many samples count; NaN while the run is unanalysed, or without the metric. */
double entry_count(const struct run_entry *entry, const struct result_entry *result);

/* Whether the runs differ in project, and in host. */
struct variety {
    bool projects, hosts;
};

struct variety entries_variety(const struct run_entry *entries, size_t count);

/* The cells before a row's figures, and those after them. `commit_url` may be NULL. */
void entry_begin_row(struct table *table, const struct run *run, enum tone tone,
                     struct variety variety);
void entry_close_row(struct table *table, const struct run_entry *entry, bool with_remarks,
                     const char *commit_url);

/* As table_put, for a commit or NULL. It is a link if there is a `url` with {commit} in it. */
struct cell *table_commit(struct table *table, const char *title, const char *commit, bool dirty,
                          const char *url);

/* Its remarks, and what else the cells of its answer leave out: "[main]; 3 sections; 1 problem". */
char *entry_details(const struct run_entry *entry);

/*
 * The rest of a row in a list of runs: its outcome, and the benchmark that matters most with its
 * change. If it compares nothing, that result with its median, and the number of `others`.
 */
void entry_add_answer(struct table *table, const struct run_entry *entry, size_t result,
                      size_t others);

/* A table, oldest first. It names projects and hosts where there are several. */
void history_view_runs(struct document *document, const struct run_list *list);
