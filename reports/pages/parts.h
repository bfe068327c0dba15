/* What the pages share. */
#pragma once

#include "reports/pages/page.h"

/* The histogram of one benchmark over `range`, and its samples in order. */
void parts_distribution(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose);

/*
 * One axis for the histograms of several benchmarks, so that they can be compared by eye. False if
 * they lie so far apart that it would leave each a sliver.
 */
bool parts_shared_range(const struct benchmark *const *benchmarks, size_t count,
                        struct plot_range *out);

/* Says so if there were more to plot than PAGE_PLOTTED_MAX. */
void parts_plot_limit(struct document *document, size_t count);

/* A section with the trends of `options`; nothing without any. */
void parts_trends(struct document *document, const struct page_options *options);

/* The run's findings, folded away unless `open`; nothing without any. */
void parts_findings(struct document *document, const struct run *run, const char *heading,
                    bool open);
