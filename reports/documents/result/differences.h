/* What differs between two sides, apart from their numbers. */
#pragma once

#include "core/model/fact_diff.h"
#include "reports/documents/document.h"

/* A field for each fact that differs. */
void fact_diff_view(struct document *document, const struct fact_diff *diff);
