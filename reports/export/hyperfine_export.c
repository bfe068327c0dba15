#include "reports/export/hyperfine_export.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "reports/export/csv.h"
#include "reports/export/hyperfine_json2.h"
#include "reports/export/json.h"

struct row {
    const char *command;
    const struct benchmark *benchmark;
    const struct summary *wall;
};

struct rows {
    struct row *items;
    size_t count;
};

struct markup {
    const char *opening, *rule; /* before and after the titles */
    const char *row_start, *between, *row_end, *closing;
    const char *code_mark; /* around a command */
    const char *bar;       /* a | within a command */
};

static const struct markup markups[EXPORT_FORMAT_COUNT] = {
    [EXPORT_MARKDOWN] = {.opening = "",
                         .rule = "|:---|---:|---:|---:|---:|\n",
                         .row_start = "| ",
                         .between = " | ",
                         .row_end = " |\n",
                         .closing = "",
                         .code_mark = "`",
                         .bar = "\\|"},
    [EXPORT_ASCIIDOC] = {.opening = "[cols=\"<,>,>,>,>\"]\n|===",
                         .rule = "",
                         .row_start = "\n| ",
                         .between = " \n| ",
                         .row_end = " \n",
                         .closing = "|===\n",
                         .code_mark = "`",
                         .bar = "\\|"},
    [EXPORT_ORGMODE] = {.opening = "",
                        .rule = "|--+--+--+--+--|\n",
                        .row_start = "| ",
                        .between = " | ",
                        .row_end = " |\n",
                        .closing = "",
                        .code_mark = "=",
                        .bar = "\\vert{}"},
};

static void rows_clear(struct rows *rows)
{
    free(rows->items);
}

static const struct summary *summary_of(const struct benchmark *benchmark, const char *metric)
{
    return &benchmark_find_metric(benchmark, metric)->summary;
}

static bool is_exported(const struct benchmark *benchmark)
{
    return !benchmark->failed && summary_of(benchmark, METRIC_WALL)->n;
}

size_t hyperfine_export_count(const struct run *run)
{
    size_t count = 0;

    for (size_t i = 0; i < run->benchmark_count; i++)
        count += is_exported(run->benchmarks[i]);
    return count;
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

static json_t *result_json(const struct row *row)
{
    const struct metric *wall = benchmark_find_metric(row->benchmark, METRIC_WALL);
    const struct metric *memory = benchmark_find_metric(row->benchmark, METRIC_MAX_RSS);
    json_t *result = json_object(), *times = json_array(), *peaks = json_array(),
           *exits = json_array();

    json_put_text(result, "command", row->command);
    for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
        json_put_number(result, statistic_names[i], statistic_seconds(row, i));
    for (size_t i = 0; i < wall->count; i++) {
        if (!sample_is_measured(&wall->samples[i]))
            continue;
        json_array_append_new(times, json_real(wall->samples[i].value / NS_PER_S));
        json_array_append_new(peaks, json_from_number(memory->samples[i].value));
        json_array_append_new(exits, json_integer(row->benchmark->executions[i].exit_code));
    }
    json_put(result, "times", times);
    json_put(result, "memory_usage_byte", peaks);
    json_put(result, "exit_codes", exits);
    if (row->benchmark->parameters.count)
        json_put(result, "parameters", json_from_pairs(&row->benchmark->parameters));
    return result;
}

static void write_json(const struct run *run, bool schema_2, const struct rows *rows,
                       struct strbuf *out)
{
    json_t *document = schema_2 ? hyperfine_json2_document(run) : json_object(),
           *results = json_array();

    for (const struct row *row = rows->items; row < rows->items + rows->count; row++)
        json_array_append_new(results, schema_2
                                           ? hyperfine_json2_result(row->benchmark, row->command)
                                           : result_json(row));
    json_put(document, "results", results);
    json_render_rounded(document, DBL_DIG, out);
    json_decref(document);
}

static void write_csv(const struct rows *rows, struct strbuf *out)
{
    /* The last has them all: only a --reference has none. */
    const struct pairs *parameters = &rows->items[rows->count - 1].benchmark->parameters;
    struct csv csv = {.out = out};

    csv_text(&csv, "command");
    for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
        csv_text(&csv, statistic_names[i]);
    for (size_t i = 0; i < parameters->count; i++) {
        AUTO_FREE char *title = xasprintf("parameter_%s", parameters->items[i].key);

        csv_text(&csv, title);
    }
    csv_end_row(&csv);
    for (const struct row *row = rows->items; row < rows->items + rows->count; row++) {
        csv_text(&csv, row->command);
        for (size_t i = 0; i < ARRAY_LEN(statistic_names); i++)
            csv_number(&csv, statistic_seconds(row, i));
        for (size_t i = 0; i < parameters->count; i++)
            csv_text(&csv, pairs_get(&row->benchmark->parameters, parameters->items[i].key));
        csv_end_row(&csv);
    }
}

/* A run of backticks inside needs a longer one around it. */
static void add_command(const struct markup *markup, const char *name, struct strbuf *out)
{
    AUTO_FREE char *command = text_printable(name);
    size_t fence = 1;

    for (const char *at = command; *markup->code_mark == '`' && (at = strchr(at, '`')); at++)
        fence = strspn(at, "`") >= fence ? strspn(at, "`") + 1 : fence;
    strbuf_repeat(out, markup->code_mark, fence);
    strbuf_add(out, fence > 1 ? " " : "");
    for (const char *at = command; *at; at++)
        *at == '|' ? strbuf_add(out, markup->bar) : strbuf_add_char(out, *at);
    strbuf_add(out, fence > 1 ? " " : "");
    strbuf_repeat(out, markup->code_mark, fence);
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

static void write_table(const struct markup *markup, struct rows *rows,
                        const struct export_options *options, struct strbuf *out)
{
    static const char *const timed_titles[] = {"Mean", "Min", "Max"};
    const struct summary *base = rows->items[0].wall;
    const double chosen_ns = base->mean >= NS_PER_S    ? NS_PER_S
                             : base->mean >= NS_PER_MS ? NS_PER_MS
                                                       : NS_PER_US;
    const double unit_ns = options->time_unit_ns > 0 ? options->time_unit_ns : chosen_ns;
    const char *unit = unit_ns == NS_PER_S ? "s" : unit_ns == NS_PER_MS ? "ms" : "µs";

    if (options->fastest_first)
        qsort(rows->items, rows->count, sizeof *rows->items, compare_means);
    strbuf_printf(out, "%s%sCommand", markup->opening, markup->row_start);
    for (size_t i = 0; i < ARRAY_LEN(timed_titles); i++)
        strbuf_printf(out, "%s%s [%s]", markup->between, timed_titles[i], unit);
    strbuf_printf(out, "%sRelative%s%s", markup->between, markup->row_end, markup->rule);
    for (size_t i = 0; i < rows->count; i++)
        add_row(markup, &rows->items[i], base, unit_ns, out);
    strbuf_add(out, markup->closing);
}

void hyperfine_export(enum export_format format, const struct run *run, const struct strlist *names,
                      const struct export_options *options, struct strbuf *out)
{
    AUTO(rows) struct rows rows = {0};

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct benchmark *benchmark = run->benchmarks[i];

        if (is_exported(benchmark))
            *ARRAY_PUSH(rows.items, rows.count) =
                (struct row){names->items[i], benchmark, summary_of(benchmark, METRIC_WALL)};
    }
    if (!rows.count)
        return;
    if (format == EXPORT_JSON || format == EXPORT_JSON_2)
        write_json(run, format == EXPORT_JSON_2, &rows, out);
    else if (format == EXPORT_CSV)
        write_csv(&rows, out);
    else
        write_table(&markups[format], &rows, options, out);
}
