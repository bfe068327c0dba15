/* The progress bar on stderr, and the messages that come while it is there. */
#pragma once

#include "auditor/experiment/perform.h"
#include "reports/render/render.h"

/* Fill in the first two. */
struct progress_bar {
    bool enabled;
    struct text_style style;
    bool visible;
    int64_t drawn_ns;
};

struct observer progress_observer(struct progress_bar *bar);

/* Takes it off the screen. */
void progress_bar_clear(struct progress_bar *bar);
