/* The figures of a run's benchmarks. */
#pragma once

#include "reports/documents/result/run_view.h"

/* The benchmarks in the order in which to show them, in an array for the caller to free. */
const struct benchmark **results_order(const struct run *run, enum run_view_sort sort);

/* A few lines on one benchmark, under its name. */
void results_card(struct document *document, const struct run *run,
                  const struct benchmark *benchmark, const struct run_view_options *options);

/* A row a benchmark, with its primary metric. */
void results_table(struct document *document, const struct run *run,
                   const struct run_view_options *options);

/* The same under a heading, for those that are in no ranking across the first axis; if any. */
void results_unranked(struct document *document, const struct run *run,
                      const struct run_view_options *options);

/* A subheading: its name, and how many samples it has. */
void results_heading(struct document *document, const struct run *run,
                     const struct benchmark *benchmark);

/* How the first few benchmarks that failed did so, each under its name. */
void results_failures(struct document *document, const struct run *run);

/* A row for each metric of one benchmark that has samples. */
void results_metrics(struct document *document, const struct benchmark *benchmark,
                     double time_unit_ns);

/* A field per distinct note on how samples are limited; with `all`, also why there are none. */
void results_notes(struct document *document, const struct run *run, bool all);

/* For each benchmark, a table of the metrics that the options name; nothing without any. */
void results_shown(struct document *document, const struct run *run,
                   const struct run_view_options *options);

/* The medians of secondary metrics under a heading, `columns` to a table; nothing without any. */
void results_secondary(struct document *document, const struct run *run, size_t columns,
                       const struct run_view_options *options);
