/* The options of `run` and `wrap`: those of a spec, and how the result is shown. */
#pragma once

#include "auditor/experiment/spec.h"
#include "cli/experiment/metrics_option.h"
#include "cli/verb.h"
#include "reports/export/hyperfine_export.h"

/* The choices of each enum are in the order of its option's. */
enum style_choice {
    STYLE_AUTO,
    STYLE_BASIC,
    STYLE_FULL,
    STYLE_NOCOLOR,
    STYLE_COLOR,
    STYLE_NONE,
};

enum sort_choice {
    SORT_AUTO,
    SORT_COMMAND,
    SORT_MEAN_TIME,
};

struct experiment_options {
    struct spec spec; /* first, as its option groups have it */
    enum style_choice style;
    enum sort_choice sort;
    double time_unit_ns;
    struct chosen_metrics shown;
    const char *exports[EXPORT_FORMAT_COUNT];
};

extern const struct experiment_options experiment_defaults;

/* Each fills a `struct experiment_options`. */
extern const struct option_row display_rows[], run_display_rows[], run_export_rows[];
