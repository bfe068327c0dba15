/* A bisection: its steps as they come, and its answer. */
#pragma once

#include "auditor/campaign/bisection.h"
#include "reports/documents/document.h"

/* One line on the last step: a picture of the range that is left, and what the step showed. */
char *bisect_view_step(const struct bisection *bisection, const struct bisect_range *range,
                       bool unicode);

/* A culprit, while the search goes on. */
void bisect_view_culprit(struct document *document, const struct bisection *bisection,
                         const struct suspects *culprit);

void bisect_view(struct document *document, const struct bisection *bisection, bool unicode);
