#include "reports/export/csv.h"

#include <math.h>
#include <string.h>

#include "auditor/analysis/ranking/grid.h"
#include "core/base/parse.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/reason.h"
#include "reports/documents/history/history_view.h"

#define SUBJECT_COLUMNS "run,started,commit,benchmark,metric,unit,higher_is_better"
#define SUMMARY_COLUMNS "n,median,median_low,median_high,mean,stddev,min,max,p95,p99,failed,warmup"

static void start_field(struct csv *csv)
{
    if (csv->within_row)
        strbuf_add_char(csv->out, ',');
    csv->within_row = true;
}

static bool starts_formula(const char *text)
{
    double number;

    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text) && !parse_double(text, &number);
}

void csv_text(struct csv *csv, const char *text)
{
    AUTO_FREE char *safe = text_printable(text ? text : "");
    bool quoted = strpbrk(safe, ",;\"") != NULL;

    start_field(csv);
    strbuf_add(csv->out, quoted ? "\"" : "");
    for (const char *at = safe; *at; at++) {
        /* Where the decimal mark is a comma, a spreadsheet starts a cell at each semicolon. */
        if ((at == safe || at[-1] == ';') && starts_formula(at))
            strbuf_add_char(csv->out, '\'');
        strbuf_add_bytes(csv->out, at, 1);
        if (*at == '"')
            strbuf_add_char(csv->out, '"');
    }
    strbuf_add(csv->out, quoted ? "\"" : "");
}

void csv_number(struct csv *csv, double value)
{
    start_field(csv);
    if (isfinite(value))
        strbuf_add(csv->out, format_exact(value).text);
}

void csv_end_row(struct csv *csv)
{
    strbuf_add_char(csv->out, '\n');
    csv->within_row = false;
}

static void put_subject(struct csv *csv, const struct run *run, const char *benchmark,
                        const char *metric, const char *unit, bool higher_is_better)
{
    csv_text(csv, run->id);
    csv_text(csv, format_time_utc(run->started_ns).text);
    csv_text(csv, run->commit);
    csv_text(csv, benchmark);
    csv_text(csv, metric);
    csv_text(csv, unit);
    csv_number(csv, metric ? (double)higher_is_better : NAN);
}

static void put_summary(struct csv *csv, double count, const struct summary *summary,
                        uint64_t failed, enum warmup_verdict warmup)
{
    const double numbers[] = {
        count,           summary->median, summary->median_low, summary->median_high, summary->mean,
        summary->stddev, summary->min,    summary->max,        summary->p95,         summary->p99};

    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        csv_number(csv, numbers[i]);
    csv_number(csv, (double)failed);
    csv_text(csv, warmup_verdict_names[warmup]);
}

/* `parameters` is the end of each row: its last fields, and the newline. */
typedef void metric_writer(struct csv *csv, const struct run *run,
                           const struct benchmark *benchmark, const struct metric *metric,
                           const char *parameters);

static bool is_parameter(const struct axis *axis)
{
    return axis->kind == AXIS_OF_ARGUMENTS || axis->kind == AXIS_OF_PARAMETERS;
}

/* With its parameters go the other axes that vary, so that the columns tell its rows apart. */
static void name_axes(const struct grid *grid, struct strset *names)
{
    bool any = false;

    for (size_t i = 0; i < grid->count; i++)
        any |= is_parameter(&grid->axes[i]);
    for (size_t i = 0; any && i < grid->count; i++)
        if (is_parameter(&grid->axes[i]) || grid->axes[i].varies)
            strset_add(names, grid->axes[i].name);
}

/* Without a grid, the titles. */
static char *parameter_fields(const struct strlist *names, const struct grid *grid, size_t position)
{
    struct strbuf fields = {0};
    struct csv csv = {.out = &fields, .within_row = true};

    for (size_t i = 0; i < names->count; i++) {
        AUTO_FREE char *title = grid ? NULL : xasprintf("parameter_%s", names->items[i]);
        const struct axis *axis = grid ? grid_find(grid, names->items[i]) : NULL;

        csv_text(&csv, axis ? axis_value(axis, position) : title);
    }
    csv_end_row(&csv);
    return strbuf_take(&fields);
}

/* A benchmark that failed before it had a metric is passed with an empty one, not left out. */
static void each_metric(const struct runs *runs, const char *header, metric_writer *put,
                        struct strbuf *out)
{
    AUTO_FREE struct grid *grids = xcalloc(runs->count, sizeof *grids);
    AUTO(strset) struct strset names = {0};

    for (size_t r = 0; r < runs->count; r++) {
        grids[r] = grid_of(runs->items[r]);
        name_axes(&grids[r], &names);
    }

    AUTO_FREE char *titles = parameter_fields(&names.list, NULL, 0);
    strbuf_printf(out, "%s%s", header, titles);
    for (size_t r = 0; r < runs->count; r++) {
        for (size_t b = 0; b < runs->items[r]->benchmark_count; b++) {
            const struct benchmark *benchmark = runs->items[r]->benchmarks[b];
            AUTO_FREE char *parameters = parameter_fields(&names.list, &grids[r], b);

            if (!benchmark->metric_count)
                put(&(struct csv){.out = out}, runs->items[r], benchmark,
                    &(struct metric){.summary = summary_empty()}, parameters);
            for (size_t m = 0; m < benchmark->metric_count; m++)
                put(&(struct csv){.out = out}, runs->items[r], benchmark, benchmark->metrics[m],
                    parameters);
        }
        grid_clear(&grids[r]);
    }
}

static void put_summary_row(struct csv *csv, const struct run *run,
                            const struct benchmark *benchmark, const struct metric *metric,
                            const char *parameters)
{
    put_subject(csv, run, benchmark->name, metric->name, metric->unit, metric->higher_is_better);
    csv_number(csv, !benchmark->metric_count || metric == benchmark_primary(benchmark));
    put_summary(csv, (double)metric->summary.n, &metric->summary, benchmark->failed,
                benchmark->warmup.verdict);
    strbuf_add(csv->out, parameters);
}

void csv_summaries(const struct runs *runs, struct strbuf *out)
{
    each_metric(runs, SUBJECT_COLUMNS ",primary," SUMMARY_COLUMNS, put_summary_row, out);
}

static void put_sample_rows(struct csv *csv, const struct run *run,
                            const struct benchmark *benchmark, const struct metric *metric,
                            const char *parameters)
{
    static const unsigned flags[] = {SAMPLE_WARMUP, SAMPLE_FAILED, SAMPLE_DISTURBED, SAMPLE_SCALED};
    AUTO(strbuf) struct strbuf names = {0};
    struct csv escaped_once = {.out = &names};

    csv_text(&escaped_once, run->id);
    csv_text(&escaped_once, benchmark->name);
    csv_text(&escaped_once, metric->name);
    csv_text(&escaped_once, metric->unit);
    for (size_t i = 0; i < metric->count; i++) {
        const struct sample *sample = &metric->samples[i];

        strbuf_printf(csv->out, "%s,%zu,%u,", strbuf_text(&names), i, sample->process);
        csv_number(csv, sample->value);
        for (size_t f = 0; f < ARRAY_LEN(flags); f++)
            strbuf_add(csv->out, sample->flags & flags[f] ? ",1" : ",0");
        strbuf_printf(csv->out, ",%d%s", metric->higher_is_better, parameters);
        csv->within_row = false;
    }
}

void csv_samples(const struct runs *runs, struct strbuf *out)
{
    each_metric(runs,
                "run,benchmark,metric,unit,position,process,value,warmup,failed,disturbed,scaled,"
                "higher_is_better",
                put_sample_rows, out);
}

void csv_comparisons(const struct comparisons *comparisons, struct strbuf *out)
{
    struct csv csv = {.out = out};

    strbuf_add(out, "benchmark,base,candidate,metric,unit,higher_is_better,primary,base_value,"
                    "candidate_value,ratio,ci_low,ci_high,verdict,evidence,reason\n");
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *row = &comparisons->items[i];
        AUTO_FREE char *reason = comparison_reason(row);

        csv_text(&csv, row->benchmark);
        csv_text(&csv, row->base);
        csv_text(&csv, row->candidate);
        csv_text(&csv, row->metric);
        csv_text(&csv, row->unit);
        csv_number(&csv, row->higher_is_better);
        csv_number(&csv, row->primary);
        csv_number(&csv, row->base_value);
        csv_number(&csv, row->candidate_value);
        csv_number(&csv, row->ratio.center);
        csv_number(&csv, row->ratio.low);
        csv_number(&csv, row->ratio.high);
        csv_text(&csv, verdict_names[row->verdict]);
        csv_text(&csv, comparison_evidence(row));
        csv_text(&csv, reason);
        csv_end_row(&csv);
    }
}

void csv_trend(const struct trend *trend, struct strbuf *out)
{
    struct csv csv = {.out = out};
    size_t next_change = 0;

    strbuf_add(out, SUBJECT_COLUMNS "," SUMMARY_COLUMNS ",change_ratio\n");
    for (size_t i = 0; i < trend->runs.count; i++) {
        const struct run_entry *entry = &trend->runs.items[i];
        const struct result_entry *result = entry->results;
        bool changes = next_change < trend->change_count && trend->changes[next_change].index == i;

        put_subject(&csv, entry->run, result->benchmark, result->metric, result->unit,
                    result->higher_is_better);
        put_summary(&csv, entry_count(entry, result), &result->summary, result->failed,
                    result->warmup);
        csv_number(&csv, changes ? trend->changes[next_change++].ratio.center : NAN);
        csv_end_row(&csv);
    }
}
