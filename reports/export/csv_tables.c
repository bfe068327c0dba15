#include "reports/export/csv_tables.h"

#include "core/model/reason.h"

#include <math.h>

#include "auditor/analysis/ranking/grid.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "reports/documents/history/entry_words.h"

#define SUMMARY_COLUMNS "n,median,median_low,median_high,mean,stddev,min,max,p95,p99"

static void put_numbers(struct csv *csv, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        csv_number(csv, numbers[i]);
}

static void put_run(struct csv *csv, const struct run *run)
{
    csv_text(csv, run->id);
    csv_text(csv, format_time_utc(run->started_ns).text);
    csv_text(csv, run->commit);
}

static void put_summary(struct csv *csv, double count, const struct summary *summary)
{
    const double numbers[] = {
        count,           summary->median, summary->median_low, summary->median_high, summary->mean,
        summary->stddev, summary->min,    summary->max,        summary->p95,         summary->p99};

    put_numbers(csv, numbers, ARRAY_LEN(numbers));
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
        const char *text = title;

        for (size_t j = 0; grid && j < grid->count; j++)
            if (text_equal(grid->axes[j].name, names->items[i]))
                text = axis_value(&grid->axes[j], position);
        csv_text(&csv, text);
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
    put_run(csv, run);
    csv_text(csv, benchmark->name);
    csv_text(csv, metric->name);
    csv_text(csv, metric->unit);
    csv_number(csv, metric->higher_is_better);
    csv_number(csv, !benchmark->metric_count || metric == benchmark_primary(benchmark));
    put_summary(csv, (double)metric->summary.n, &metric->summary);
    csv_number(csv, (double)benchmark->failed);
    csv_text(csv, warmup_verdict_names[benchmark->warmup.verdict]);
    strbuf_add(csv->out, parameters);
}

void csv_summaries(const struct runs *runs, struct strbuf *out)
{
    each_metric(runs,
                "run,started,commit,benchmark,metric,unit,higher_is_better,primary," SUMMARY_COLUMNS
                ",failed,warmup",
                put_summary_row, out);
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
        strbuf_add(csv->out, parameters);
        csv->within_row = false;
    }
}

void csv_samples(const struct runs *runs, struct strbuf *out)
{
    each_metric(runs,
                "run,benchmark,metric,unit,position,process,value,warmup,failed,disturbed,scaled",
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
        const double numbers[] = {row->base_value, row->candidate_value, row->ratio.center,
                                  row->ratio.low, row->ratio.high};

        csv_text(&csv, row->benchmark);
        csv_text(&csv, row->base);
        csv_text(&csv, row->candidate);
        csv_text(&csv, row->metric);
        csv_text(&csv, row->unit);
        csv_number(&csv, row->higher_is_better);
        csv_number(&csv, row->primary);
        put_numbers(&csv, numbers, ARRAY_LEN(numbers));
        csv_text(&csv, verdict_names[row->verdict]);
        csv_text(&csv, evidence_names[evidence_kind(row->evidence)]);
        csv_text(&csv, reason);
        csv_end_row(&csv);
    }
}

void csv_trend(const struct trend *trend, struct strbuf *out)
{
    struct csv csv = {.out = out};
    size_t next_change = 0;

    strbuf_add(out, "run,started,commit,benchmark,metric,unit,higher_is_better," SUMMARY_COLUMNS
                    ",failed,warmup,change_ratio\n");
    for (size_t i = 0; i < trend->runs.count; i++) {
        const struct result_entry *result = trend->runs.items[i].results;
        bool changes = next_change < trend->change_count && trend->changes[next_change].index == i;

        put_run(&csv, trend->runs.items[i].run);
        csv_text(&csv, result->benchmark);
        csv_text(&csv, result->metric);
        csv_text(&csv, result->unit);
        csv_number(&csv, result->higher_is_better);
        put_summary(&csv, entry_count(&trend->runs.items[i], result), &result->summary);
        csv_number(&csv, (double)result->failed);
        csv_text(&csv, warmup_verdict_names[result->warmup]);
        csv_number(&csv, changes ? trend->changes[next_change++].ratio : NAN);
        csv_end_row(&csv);
    }
}
