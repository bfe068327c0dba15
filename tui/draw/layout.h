/* Documents as lines: the text is what the commands print, and the plots are drawn tall. */
#pragma once

#include "tui/draw/lines.h"

/* Plots are sized by the height of `out`. The small plots of intervals are taken from tables. */
void layout_document(struct lines *out, struct document *document);

/* A wrapped paragraph. */
PRINTF_LIKE(3, 4) void layout_say(struct lines *out, enum tone tone, const char *format, ...);

/* Text only, and a line for each row of a table however narrow the room: for lists. */
void layout_text(struct lines *out, const struct document *document);
