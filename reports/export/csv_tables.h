/* The model as CSV, described in docs/reports.md. Each appends a header and its rows. */
#pragma once

#include "auditor/analysis/history/trend.h"
#include "reports/export/csv.h"

/* A row for each metric of each benchmark. */
void csv_summaries(const struct runs *runs, struct strbuf *out);

/* A row for each sample, warmups and failures included. */
void csv_samples(const struct runs *runs, struct strbuf *out);

void csv_comparisons(const struct comparisons *comparisons, struct strbuf *out);

/* A row for each run, the oldest first. */
void csv_trend(const struct trend *trend, struct strbuf *out);
