/* What surrounds every screen: the tabs, the machine's conditions, and the key bar. */
#pragma once

#include "tui/board.h"
#include "tui/draw/lines.h"

void frame_head(struct lines *out, const struct board *board);

/* The prompt, else the notice, else the keys. */
void frame_foot(struct lines *out, const struct board *board);
