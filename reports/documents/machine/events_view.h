/* The daemon's timeline, for people. */
#pragma once

#include "db/timeline.h"
#include "reports/documents/document.h"

/* "governor: powersave → performance", "the daemon started". */
char *event_describe(const struct event *event);

/*
 * One table: of the events if there are any, else of the samples. It names the hosts only if there
 * are several.
 */
void timeline_view(struct document *document, const struct events *events,
                   const struct machine_samples *samples, bool newest_first);
