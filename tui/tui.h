/* The dashboard: what surrounds the screens, and the keys that work on all of them. */
#pragma once

#include "tui/board.h"

/* Takes over the terminal until the user quits. */
int tui_run(const struct tui_request *request, struct error *err);
