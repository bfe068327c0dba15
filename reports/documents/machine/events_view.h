/* The daemon's timeline, for people. */
#pragma once

#include "db/timeline.h"
#include "reports/documents/document.h"

/* "governor: powersave → performance", "the daemon started". */
char *event_describe(const struct event *event);

/* Each is one table, which names the hosts only if there are several. */
void events_view(struct document *document, const struct events *events);
void machine_samples_view(struct document *document, const struct machine_samples *samples);
