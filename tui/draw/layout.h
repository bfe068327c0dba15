/* Documents as lines: the text is what the commands print, and the plots are drawn tall. */
#pragma once

#include "tui/draw/lines.h"

/* Plots are sized by the height of `out`. The small plots of intervals are taken from tables. */
void layout_document(struct lines *out, struct document *document);

/* The same for the blocks from `first` up to `end`. */
void layout_blocks(struct lines *out, struct document *document, size_t first, size_t end);

/* Text only, and a line for each row of a table however narrow the room: for lists. */
void layout_text(struct lines *out, const struct document *document);
