/* The events that this machine offers, for `benchvet counters`. */
#pragma once

#include "probes/counters/offer.h"
#include "reports/documents/document.h"

/* `word` is what was searched for, or NULL. */
struct document *counters_view(const struct offer *offer, const char *word);
