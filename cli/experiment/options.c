#include "cli/experiment/options.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/harness/quantity.h"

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

static const char *const metric_presets[][2] = {
    {"default", "time_wall_clock,memory_peak_resident"},
    {"time", "time_wall_clock,time_cpu,time_user,time_system"},
};

/* 0 unless `text` is a unit of that metric. For a count, B is a billion. */
static double divisor_of(const struct metric_spec *metric, const char *text)
{
    static const char *const counts[] = {"count", "k", "M", "B"};
    static const double powers[] = {1, 1e3, 1e6, 1e9};
    const int power = text_index(text, counts, ARRAY_LEN(counts));
    const struct unit unit = unit_normal(text);

    if (unit_quantity(metric->unit) == QUANTITY_NUMBER)
        return power < 0 ? 0 : powers[power];
    return text_equal(unit.name, metric->unit) ? unit.factor : 0;
}

static void list_metrics(struct strlist *out)
{
    for (const struct metric_spec *metric = metric_catalogue; metric->name; metric++)
        if (metric->hyperfine)
            strlist_add(out, metric->hyperfine);
}

static int refuse_metric(const char *name, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};

    list_metrics(&names);

    AUTO_FREE char *listed = strlist_join(&names, ", ");
    return error_set(err, EINVAL,
                     "--metrics takes %s, or one of default, time and all; not '%s' (--metric, "
                     "without the s, reads a number from the output)",
                     listed, name);
}

static int choose_metric(struct chosen_metrics *chosen, char *item, struct error *err)
{
    const char *name = strsep(&item, ":");
    const struct metric_spec *metric = metric_catalogue;

    while (metric->name && !text_equal(name, metric->hyperfine))
        metric++;
    if (!metric->name)
        return refuse_metric(name, err);
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i].name == metric->name)
            return error_set(err, EINVAL, "--metrics has %s twice; name it once", name);
    if (item && divisor_of(metric, item) == 0)
        return error_set(err, EINVAL,
                         "--metrics: '%s' is no unit of %s; times take ns to h, memory B, kB, "
                         "MiB and the like, and counters k, M or B",
                         item, name);
    chosen->items[chosen->count++] = (struct shown_metric){
        metric->name, {item ? divisor_of(metric, item) : 0, label_printf("%s", item ? item : "")}};
    return 0;
}

static int option_metrics(const struct option_row *row, const char *text, void *field,
                          struct error *err)
{
    AUTO(strlist) struct strlist items = {0};
    int rc = 0;

    for (size_t i = 0; i < ARRAY_LEN(metric_presets); i++)
        text = text_equal(text, metric_presets[i][0]) ? metric_presets[i][1] : text;
    if (text_equal(text, "all"))
        list_metrics(&items);
    else
        rc = option_words(row, text, &items, err);
    for (size_t i = 0; rc == 0 && i < items.count; i++)
        rc = choose_metric(field, items.items[i], err);
    return rc;
}

void chosen_metrics_apply(const struct chosen_metrics *chosen, struct spec *spec,
                          struct strlist *counters)
{
    strlist_extend(counters, &spec->counters);
    for (size_t i = 0; i < chosen->count; i++)
        if (unit_quantity(metric_spec(chosen->items[i].name)->unit) == QUANTITY_NUMBER)
            strlist_add(counters, chosen->items[i].name);
    spec->counters = *counters;
    if (chosen->count && !spec->gate.by && !text_equal(chosen->items[0].name, METRIC_WALL))
        spec->gate.by = chosen->items[0].name;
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
