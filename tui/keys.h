/* The keys that work on every screen, and typing into a prompt. */
#pragma once

#include "tui/board.h"

/* Acts on an input. Gives what is left for the screen, or INPUT_NONE; INPUT_CLOSED means quit. */
int keys_handle(struct board *board, int input);
