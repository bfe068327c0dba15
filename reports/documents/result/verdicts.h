/* Comparisons, in words and as a table. */
#pragma once

#include "core/model/comparison.h"
#include "reports/documents/document.h"

struct naming;

struct verdicts_options {
    const struct naming *naming; /* of the run that holds both sides; may be NULL */
    double time_unit_ns;
    bool across_runs; /* the sides are two runs, not two variants within one */
    bool values;      /* with the figures of both sides */
    bool best_first;
    bool bare; /* without what the rows rest on */
    bool full; /* every secondary metric, not only those that changed; and more of the reasons */
};

/* Whether a primary comparison has no figure at all, as when a side failed. */
bool verdict_is_blank(const struct comparison *comparison);

/* The one reason, such as a failed base, why all are blank; else NULL. */
const char *verdicts_obstacle(const struct comparisons *comparisons);

/* Whether the headline tells of the blank ones, with their reasons, so that they need no rows. */
bool verdicts_blanks_in_words(const struct comparisons *comparisons);

/* A sentence for each of a few primary comparisons; for many, a count and the extremes. */
void verdicts_headline(struct document *document, const struct comparisons *comparisons);

/* A line each; nothing if there is none. */
void verdicts_geomean(struct document *document, const struct geomean *geomean);
void verdicts_gate(struct document *document, const struct gate *gate);

/* The changes with their intervals, then what those rest on. */
void verdicts_table(struct document *document, const struct comparisons *comparisons,
                    const struct verdicts_options *options);

/* For the variants of one run: a heading that names their base, as `base` unless that is NULL. */
void verdicts_heading(struct document *document, const struct comparisons *comparisons,
                      const char *base);
