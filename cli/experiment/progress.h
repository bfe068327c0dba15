/* The progress bar on stderr, and the messages that come while it is there. */
#pragma once

#include "auditor/experiment/observer.h"
#include "cli/experiment/options.h"
#include "reports/render/render.h"

struct progress_bar {
    bool enabled;
    bool shows_builds;      /* in a redrawn line, even where there can be no bar */
    bool builds_in_passing; /* a build leaves no line of its own */
    struct strlist *told;   /* if not NULL, it collects the notices, and none is repeated */
    struct text_style style;
    bool visible;
    int64_t drawn_ns;
    int64_t build_due_ns; /* when the present build is shown next, from its start */
};

struct progress_bar progress_bar_for(const struct spec *spec, const struct invocation *call,
                                     enum style_choice style);
struct observer progress_observer(struct progress_bar *bar);

/* Takes it off the screen. */
void progress_bar_clear(struct progress_bar *bar);
