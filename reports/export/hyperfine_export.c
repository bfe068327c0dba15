#include "reports/export/hyperfine_export.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/base/version.h"
#include "reports/export/csv.h"
#include "reports/export/json.h"
#include "reports/render/render.h"

struct row {
    const char *command;
    const struct benchmark *benchmark;
    const struct summary *wall;
};

static const struct markup {
    const char *opening, *rule; /* before and after the titles */
    const char *row_start, *between, *row_end, *closing;
} markups[EXPORT_FORMAT_COUNT] = {
    [EXPORT_MARKDOWN] = {.opening = "",
                         .rule = "|:---|---:|---:|---:|---:|\n",
                         .row_start = "| ",
                         .between = " | ",
                         .row_end = " |\n",
                         .closing = ""},
    [EXPORT_ASCIIDOC] = {.opening = "[cols=\"<,>,>,>,>\"]\n|===",
                         .rule = "",
                         .row_start = "\n| ",
                         .between = " \n| ",
                         .row_end = " \n",
                         .closing = "|===\n"},
    [EXPORT_ORGMODE] = {.opening = "",
                        .rule = "|--+--+--+--+--|\n",
                        .row_start = "| ",
                        .between = " | ",
                        .row_end = " |\n",
                        .closing = ""},
};

static const struct summary *summary_of(const struct benchmark *benchmark, const char *metric)
{
    return &benchmark_find_metric(benchmark, metric)->summary;
}

static const char *const statistic_names[] = {"mean",   "stddev", "median", "user",
                                              "system", "min",    "max"};

static double statistic_seconds(const struct row *row, size_t index)
{
    const double values_ns[ARRAY_LEN(statistic_names)] = {
        row->wall->mean,
        row->wall->stddev,
        row->wall->median,
        summary_of(row->benchmark, METRIC_USER)->mean,
        summary_of(row->benchmark, METRIC_SYSTEM)->mean,
        row->wall->min,
        row->wall->max,
    };

    return values_ns[index] / NS_PER_S;
}

static void put_schema_1(json_t *result, const struct row *row)
{
    const struct metric *wall = benchmark_find_metric(row->benchmark, METRIC_WALL);
    const struct metric *memory = benchmark_find_metric(row->benchmark, METRIC_MAX_RSS);

    json_put_text(result, "command", row->command);
    for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
        json_put_number(result, statistic_names[i], statistic_seconds(row, i));

    json_t *times = json_put(result, "times", json_array());
    json_t *peaks = json_put(result, "memory_usage_byte", json_array());
    json_t *exits = json_put(result, "exit_codes", json_array());
    for (size_t i = 0; i < wall->count; i++) {
        const struct sample *sample = &wall->samples[i];

        if (!sample_is_measured(sample))
            continue;
        json_array_append_new(times, json_real(sample->value / NS_PER_S));
        json_array_append_new(peaks, json_from_number(memory->samples[i].value));
        json_array_append_new(exits,
                              json_integer(row->benchmark->executions[sample->process].exit_code));
    }
    if (row->benchmark->parameters.count)
        json_put(result, "parameters", json_from_pairs(&row->benchmark->parameters));
}

/* The file has no word for a simulated count, which would be read back as the hardware's. */
static bool is_exported(const struct metric *metric)
{
    return metric && metric->summary.n && metric_spec(metric->name)->hyperfine &&
           !text_equal(metric->unit, UNIT_SIMULATED);
}

/* Still without its "results". */
static json_t *schema_2_document(const struct run *run)
{
    const char *by = run->criteria.by;
    const bool known = by && is_exported(benchmark_find_metric(run->benchmarks[0], by));
    const char *primary = metric_spec(known ? by : METRIC_WALL)->hyperfine;

    return json_pack("{si ss s{ss so s{ss so}}}", "schema_version", 2, "primary_metric", primary,
                     "metadata", "benchvet_version", BENCHVET_VERSION, "start_time",
                     json_from_time(run->started_ns), "platform", "os", "Linux", "architecture",
                     json_from_text(facts_text(run->facts, FACT_CPU_ARCH)));
}

/* A count has no unit. */
static json_t *quantity_new(const struct metric *metric)
{
    const enum quantity quantity = unit_quantity(metric->unit);

    return json_pack("{ss*}", "unit",
                     quantity == QUANTITY_TIME   ? "second"
                     : quantity == QUANTITY_SIZE ? "byte"
                                                 : NULL);
}

static void put_value(json_t *quantity, const char *key, const struct metric *metric, double value)
{
    json_put_number(quantity, key,
                    unit_quantity(metric->unit) == QUANTITY_TIME ? value / NS_PER_S : value);
}

static void put_summary(json_t *summary, const struct metric *metric)
{
    json_put_number(summary, "count", (double)metric->summary.n);
    put_value(summary, "mean", metric, metric->summary.mean);
    put_value(summary, "stddev", metric, metric->summary.stddev);
    put_value(summary, "median", metric, metric->summary.median);
    put_value(summary, "min", metric, metric->summary.min);
    put_value(summary, "max", metric, metric->summary.max);
}

/* `by_process` has an object for each execution. */
static void add_measurements(json_t *by_process, const char *key, const struct metric *metric)
{
    for (size_t i = 0; i < metric->count; i++) {
        json_t *measurement = json_array_get(by_process, metric->samples[i].process);

        if (measurement && sample_is_measured(&metric->samples[i]))
            put_value(json_put(measurement, key, quantity_new(metric)), "value", metric,
                      metric->samples[i].value);
    }
}

static void put_schema_2(json_t *result, const struct row *row)
{
    const struct benchmark *benchmark = row->benchmark;
    const struct pairs *given = &benchmark->parameters;
    json_auto_t *by_process = json_array();
    json_t *measurement;
    size_t i;

    json_put_text(result, "command", benchmark->variant->command);
    if (!text_equal(row->command, benchmark->variant->command))
        json_put_text(result, "name", row->command);

    json_t *parameters = given->count ? json_put(result, "parameters", json_object()) : NULL;
    json_t *measurements = json_put(result, "measurements", json_array());
    json_t *summaries = json_put(result, "summary", json_object());
    for (i = 0; i < given->count; i++)
        json_put_text(json_put(parameters, given->items[i].key, json_object()), "value",
                      given->items[i].value);
    for (i = 0; i < benchmark->execution_count; i++)
        json_add_object(by_process);
    for (const struct metric_spec *spec = metric_catalogue; spec->name; spec++) {
        const struct metric *metric = benchmark_find_metric(benchmark, spec->name);

        if (!is_exported(metric))
            continue;
        add_measurements(by_process, spec->hyperfine, metric);
        put_summary(json_put(summaries, spec->hyperfine, quantity_new(metric)), metric);
    }
    json_array_foreach (by_process, i, measurement) {
        if (!json_object_get(measurement, metric_spec(METRIC_WALL)->hyperfine))
            continue;
        json_put_number(measurement, "exit_code", benchmark->executions[i].exit_code);
        json_array_append(measurements, measurement);
    }
}

static void write_json(const struct run *run, bool schema_2, const struct row *rows, size_t count,
                       struct strbuf *out)
{
    json_auto_t *document = schema_2 ? schema_2_document(run) : json_object();
    json_t *results = json_put(document, "results", json_array());

    for (size_t i = 0; i < count; i++)
        (schema_2 ? put_schema_2 : put_schema_1)(json_add_object(results), &rows[i]);
    json_render_rounded(document, DBL_DIG, out);
}

static void write_csv(const struct row *rows, size_t count, struct strbuf *out)
{
    /* The last has them all: only a --reference has none. */
    const struct pairs *parameters = &rows[count - 1].benchmark->parameters;
    struct csv csv = {.out = out};

    csv_text(&csv, "command");
    for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
        csv_text(&csv, statistic_names[i]);
    for (size_t i = 0; i < parameters->count; i++) {
        AUTO_FREE char *title = xasprintf("parameter_%s", parameters->items[i].key);

        csv_text(&csv, title);
    }
    csv_end_row(&csv);
    for (const struct row *row = rows; row < rows + count; row++) {
        csv_text(&csv, row->command);
        for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
            csv_number(&csv, statistic_seconds(row, i));
        for (size_t i = 0; i < parameters->count; i++)
            csv_text(&csv, pairs_get(&row->benchmark->parameters, parameters->items[i].key));
        csv_end_row(&csv);
    }
}

static void add_command(const struct markup *markup, const char *name, struct strbuf *out)
{
    const bool org = markup == &markups[EXPORT_ORGMODE];
    AUTO_FREE char *printable = text_printable(name);
    AUTO(strbuf) struct strbuf command = {0};

    for (char *rest = printable; rest;) {
        strbuf_add(&command, strsep(&rest, "|"));
        strbuf_add(&command, !rest ? "" : org ? "\\vert{}" : "\\|");
    }
    if (org)
        strbuf_printf(out, "=%s=", strbuf_text(&command));
    else
        markdown_code(out, strbuf_text(&command));
}

static void add_figure(const struct markup *markup, int decimals, double value, double spread,
                       struct strbuf *out)
{
    strbuf_printf(out, "%s%.*f", markup->between, decimals, value);
    if (isfinite(spread))
        strbuf_printf(out, " ± %.*f", decimals, spread);
}

/* Two, as hyperfine has, but a command far faster than the baseline must not read as 0.00. */
static int ratio_decimals(double ratio)
{
    return ratio > 0 && ratio < 0.1 ? 1 - (int)floor(log10(ratio)) : 2;
}

static void add_row(const struct markup *markup, const struct row *row, const struct summary *base,
                    double unit_ns, struct strbuf *out)
{
    const struct summary *wall = row->wall;
    const int decimals = unit_ns == NS_PER_S ? 3 : 1;
    const double ratio = wall->mean / base->mean;

    strbuf_add(out, markup->row_start);
    add_command(markup, row->benchmark->name, out);
    add_figure(markup, decimals, wall->mean / unit_ns, wall->stddev / unit_ns, out);
    add_figure(markup, decimals, wall->min / unit_ns, NAN, out);
    add_figure(markup, decimals, wall->max / unit_ns, NAN, out);
    add_figure(markup, ratio_decimals(ratio), ratio,
               wall == base ? NAN
                            : ratio * hypot(wall->stddev / wall->mean, base->stddev / base->mean),
               out);
    strbuf_add(out, markup->row_end);
}

static int compare_means(const void *a, const void *b)
{
    const double x = ((const struct row *)a)->wall->mean, y = ((const struct row *)b)->wall->mean;

    return (x > y) - (x < y);
}

static void write_table(const struct markup *markup, struct row *rows, size_t count,
                        const struct export_options *options, struct strbuf *out)
{
    static const char *const timed_titles[] = {"Mean", "Min", "Max"};
    const struct summary *base = rows[0].wall;
    const double chosen_ns = base->mean >= NS_PER_S    ? NS_PER_S
                             : base->mean >= NS_PER_MS ? NS_PER_MS
                                                       : NS_PER_US;
    const double unit_ns = options->time_unit_ns > 0 ? options->time_unit_ns : chosen_ns;
    const char *unit = unit_ns == NS_PER_S ? "s" : unit_ns == NS_PER_MS ? "ms" : "µs";

    if (options->fastest_first)
        qsort(rows, count, sizeof *rows, compare_means);
    strbuf_printf(out, "%s%sCommand", markup->opening, markup->row_start);
    for (size_t i = 0; i < ARRAY_LEN(timed_titles); i++)
        strbuf_printf(out, "%s%s [%s]", markup->between, timed_titles[i], unit);
    strbuf_printf(out, "%sRelative%s%s", markup->between, markup->row_end, markup->rule);
    for (size_t i = 0; i < count; i++)
        add_row(markup, &rows[i], base, unit_ns, out);
    strbuf_add(out, markup->closing);
}

bool hyperfine_export(enum export_format format, const struct run *run, const struct strlist *names,
                      const struct export_options *options, struct strbuf *out)
{
    AUTO_FREE struct row *rows = NULL;
    size_t count = 0;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        if (!benchmark->failed && summary_of(benchmark, METRIC_WALL)->n)
            *ARRAY_PUSH(rows, count) =
                (struct row){names->items[i], benchmark, summary_of(benchmark, METRIC_WALL)};
    }
    if (!rows)
        return false;
    if (format == EXPORT_JSON || format == EXPORT_JSON_2)
        write_json(run, format == EXPORT_JSON_2, rows, count, out);
    else if (format == EXPORT_CSV)
        write_csv(rows, count, out);
    else
        write_table(&markups[format], rows, count, options, out);
    return true;
}
