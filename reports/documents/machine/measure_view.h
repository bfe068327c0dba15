/* The figures of `check --measure`. */
#pragma once

#include "core/model/facts.h"
#include "reports/documents/document.h"

/* Ends with the smallest difference that can be resolved. Adds nothing without measure.* facts. */
void measure_view(struct document *document, const struct facts *facts);
