/* The answer to what a run asked: its comparisons, or its rankings and scaling. */
#pragma once

#include "reports/documents/result/naming.h"
#include "reports/documents/result/verdicts.h"

/*
 * Whether rankings or scaling are the answer. They are not in a plain race, or where builds of one
 * suite are compared: there it is each variant against its base.
 */
bool answer_leads(const struct naming *naming);

/* The sentences of whichever is the answer. False if there is nothing to say. */
bool answer_headline(struct document *document, const struct naming *naming);

/* The rankings and the scaling; without `all`, only the rankings across the first axis. */
void answer_tables(struct document *document, const struct naming *naming, bool all,
                   double time_unit_ns);

/*
 * The run's comparisons as a table. Where the answer leads, they are left out if they would repeat
 * it, or pair unlike things, unless a gate rests on them.
 */
void answer_comparisons(struct document *document, const struct naming *naming,
                        struct verdicts_options options);

/* Where the answer does not lead: the rankings and scaling that the comparisons do not tell. */
void answer_extras(struct document *document, const struct naming *naming, bool tables,
                   double time_unit_ns);
