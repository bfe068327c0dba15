#include "cli/experiment/options.h"

#include "core/base/clock.h"
#include "core/base/units.h"

#define FIELD(name) .offset = offsetof(struct experiment_options, name)

const struct experiment_options experiment_defaults = {.spec = SPEC_DEFAULTS};

static int option_time_unit(const struct option_row *row, const char *text, void *field,
                            struct error *err)
{
    double *unit_ns = field;

    if (!unit_time_ns(text, unit_ns) || *unit_ns < NS_PER_US || *unit_ns > NS_PER_S)
        return error_set(err, EINVAL, "--%s takes microsecond, millisecond or second; not '%s'",
                         row->name, text);
    return 0;
}

const struct option_row display_rows[] = {
    {.name = "time-unit",
     .letter = 'u',
     .value = "UNIT",
     .choices = "microsecond|millisecond|second",
     .help = "show times in this unit",
     .parse = option_time_unit,
     FIELD(time_unit_ns)},
    {.name = "sort",
     .value = "ORDER",
     .choices = "auto|command|mean-time",
     .help = "mean-time lists the best first",
     .parse = option_choice,
     FIELD(sort)},
    {.name = "style",
     .value = "STYLE",
     .choices = "auto|basic|full|nocolor|color|none",
     .help = "colour and a progress bar (full), one of them (color, nocolor), neither (basic), or "
             "no result at all (none)",
     .parse = option_choice,
     FIELD(style)},
    {0},
};

const struct option_row run_display_rows[] = {
    {.name = "metrics",
     .value = "LIST",
     .help = "count and show these of hyperfine 2, such as "
             "time_cpu:ms,memory_peak_resident:MiB,instructions, or `default`, `time` or `all`; "
             "the first decides the verdict",
     .parse = option_metrics,
     FIELD(shown)},
    {0},
};

const struct option_row run_export_rows[] = {
    {.name = "export-json",
     .value = "FILE",
     .help = "write the JSON of hyperfine 1; here and below, - is stdout",
     .parse = option_text,
     FIELD(exports[EXPORT_JSON])},
    {.name = "export-json-v2",
     .value = "FILE",
     .help = "write the JSON of hyperfine 2 (schema 2), which has each metric of each run",
     .parse = option_text,
     FIELD(exports[EXPORT_JSON_2])},
    {.name = "export-csv",
     .value = "FILE",
     .help = "write hyperfine's CSV",
     .parse = option_text,
     FIELD(exports[EXPORT_CSV])},
    {.name = "export-markdown",
     .value = "FILE",
     .help = "write hyperfine's table in Markdown",
     .parse = option_text,
     FIELD(exports[EXPORT_MARKDOWN])},
    {.name = "export-asciidoc",
     .value = "FILE",
     .help = "the same in AsciiDoc",
     .parse = option_text,
     FIELD(exports[EXPORT_ASCIIDOC])},
    {.name = "export-orgmode",
     .value = "FILE",
     .help = "the same for Org mode",
     .parse = option_text,
     FIELD(exports[EXPORT_ORGMODE])},
    {0},
};
