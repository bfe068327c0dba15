/* Reports: documents to hand to someone else. They name no host and no directory. */
#pragma once

#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/history/context.h"
#include "reports/documents/document.h"

enum {
    PAGE_PLOTTED_MAX = 40, /* benchmarks; the rest are only in the tables */
};

struct page_options {
    const char *title; /* NULL chooses one */
    bool plotted;      /* for HTML: with plots, and in more detail than suits a pull request */
    struct run_context context; /* of the run, or of the candidate */
};

void page_run(struct document *document, const struct run *run, const struct page_options *options);
void page_comparison(struct document *document, const struct run_comparison *comparison,
                     const struct page_options *options);

/* `newest` is the last run of the trend, which must have one. */
void page_trend(struct document *document, const struct trend *trend, const struct run *newest,
                const struct page_options *options);

/* Says so if there were more to plot than PAGE_PLOTTED_MAX. */
void page_add_plot_limit(struct document *document, size_t count);

/* A section with the trends of `options`; nothing without any. */
void page_add_trends(struct document *document, const struct page_options *options);

/* The run's findings, folded away unless `open`; nothing without any. */
void page_add_findings(struct document *document, const struct run *run, const char *heading,
                       bool open);
