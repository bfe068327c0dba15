/* The CPUs of a live reading. */
#pragma once

#include "core/model/facts.h"
#include "probes/noise/live.h"
#include "tui/draw/lines.h"

enum folding {
    FOLD_IF_NEEDED,
    FOLD_ALWAYS,
    FOLD_NEVER,
};

/*
 * Fills `out` with a row for each CPU or, folded, a cell for each; and tells whether it folded. A
 * capture is `still`: it has no load, so its cells show the clock.
 */
bool cpus_draw(struct lines *out, const struct live_reading *reading, const struct facts *facts,
               bool still, enum folding folding);
