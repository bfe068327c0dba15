/* The options of `run` and `wrap`: those of a spec, and how the result is shown. */
#pragma once

#include "auditor/experiment/spec.h"
#include "cli/verb.h"
#include "reports/documents/result/result.h"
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

enum {
    CHOSEN_METRICS_MAX = 16 /* none twice, and the catalogue has ten names of hyperfine's */
};

/* hyperfine 2's --metrics NAME[:UNIT],...: what is shown, and with the first, what is compared. */
struct chosen_metrics {
    struct shown_metric items[CHOSEN_METRICS_MAX];
    size_t count;
};

/* Has the spec count them, and judge by the first unless --by says. It then borrows `counters`. */
void chosen_metrics_apply(const struct chosen_metrics *chosen, struct spec *spec,
                          struct strlist *counters);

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
