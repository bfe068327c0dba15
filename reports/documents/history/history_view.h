/* A benchmark's trend. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "core/base/units.h"
#include "db/transfer.h"
#include "reports/documents/history/list_view.h"

/* Says how many runs were left out for their commits; nothing if none was. */
void history_view_astray(struct document *document, const struct run_list *list);

/* "median", "p99": what its values are; and one run's, such as "1.20 ms" or "failed". */
const char *trend_statistic(const struct trend *trend);
struct label trend_figure(const struct trend *trend, size_t index);

/* "2026-03-01": its commit's where commits give the order, else when it was measured. */
struct label trend_date(const struct trend *trend, size_t index);

/* "1.50× slower"; and its interval, which is "" without a race. */
struct label trend_difference(const struct trend *trend, const struct trend_change *change);
struct label trend_difference_interval(const struct trend_change *change);

/*
 * The ratio over its newest chain, which ends at `*out_last`: steps too small to be told still add
 * up. Unknown without a chain of two races.
 */
struct interval trend_total(const struct trend *trend, size_t *out_last);

/* How often it changed, and how last; after `whose`, unless that is NULL. */
void history_view_verdict(struct document *document, const struct trend *trend, enum tone tone,
                          const char *whose);

/* The sparkline of all its runs, and a table of the newest `rows`. */
void history_view_trend(struct document *document, const struct trend *trend, size_t rows);

/*
 * Adds its line to `*plot`, which starts as NULL and stays so without a value. `columns` places its
 * runs among `total`; if that is NULL, they are all. `name` may be NULL.
 */
void trend_plot(struct plot **plot, const struct trend *trend, const size_t *columns, size_t total,
                const char *name);
void history_view_plot(struct document *document, const struct trend *trend);

/* Folded: the facts that differ at each step, and that table without hosts and remarks. */
void history_view_published(struct document *document, const struct trend *trend, size_t rows,
                            const char *commit_url);

/* Each step with its cause; nothing if there is none. */
void history_view_changes(struct document *document, const struct trend *trend);

/* "merged 3 runs from a.db", given the words `done` and `direction`. */
void history_view_transfer(struct document *document, const char *done,
                           const struct transfer *transfer, const char *direction,
                           const char *path);

/* A report on it, to hand to someone else. `newest` is its last run; `title` may be NULL. */
void history_view_report(struct document *document, const struct trend *trend,
                         const struct run *newest, const char *title, bool plotted);
