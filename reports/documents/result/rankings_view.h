/* Rankings, in words and as tables. */
#pragma once

#include "reports/documents/result/naming.h"

/* Neighbouring rankings across one axis. */
struct ranking_span {
    const struct ranking *items;
    size_t count;
    const struct axis *across;
};

/* The span that starts at `first`; it is empty at the end. */
struct ranking_span ranking_span_at(const struct naming *naming, size_t first);

/* Whether the span's rankings lie at different values of that axis. */
bool ranking_span_varies(struct ranking_span span, const struct axis *axis);

/* Who wins, and whether that changes with another axis: a sentence for each of a few groups. */
void rankings_headline(struct document *document, const struct naming *naming,
                       struct ranking_span span);

/* A heading, a row for each benchmark, and the evidence. */
void rankings_table(struct document *document, const struct naming *naming,
                    struct ranking_span span, double time_unit_ns);

/* "best", "tied", "worse", "failed". */
const char *standing_words(const struct run *run, const struct ranking *ranking,
                           const struct standing *standing);
