/* A bisection: its steps as they come, and its answer. */
#pragma once

#include "auditor/campaign/bisection.h"
#include "reports/documents/document.h"

/* One line on the last step: a picture of the part of the range that is left, and what it showed.
 */
char *bisect_view_step(const struct bisection *bisection, bool unicode);

void bisect_view(struct document *document, const struct bisection *bisection, bool unicode);
