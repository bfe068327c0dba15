/* The plots of a benchmark's samples. */
#pragma once

#include "core/model/benchmark.h"
#include "reports/documents/document.h"

/* The histogram of one benchmark over `range`, and its samples in order. */
void distribution_plots(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose);

/*
 * One axis for the histograms of several benchmarks, so that they can be compared by eye. False if
 * they lie so far apart that it would leave each a sliver.
 */
bool distribution_shared_range(const struct benchmark *const *benchmarks, size_t count,
                               struct plot_range *out);
