#include "reports/export/csv_tables.h"

#include <math.h>

#include "core/base/units.h"
#include "reports/documents/history/history_view.h"

#define SUMMARY_COLUMNS "n,median,median_low,median_high,mean,stddev,min,max,p95,p99"

static void put_flag(struct csv *csv, bool flag)
{
    csv_number(csv, flag);
}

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

typedef void metric_writer(struct csv *csv, const struct run *run,
                           const struct benchmark *benchmark, const struct metric *metric);

/* A benchmark that failed before it had a metric is passed with an empty one, not left out. */
static void each_metric(const struct runs *runs, metric_writer *put, struct strbuf *out)
{
    struct csv csv = {.out = out};

    for (size_t r = 0; r < runs->count; r++) {
        for (size_t b = 0; b < runs->items[r]->benchmark_count; b++) {
            const struct benchmark *benchmark = runs->items[r]->benchmarks[b];

            if (!benchmark->metric_count)
                put(&csv, runs->items[r], benchmark, &(struct metric){.summary = summary_empty()});
            for (size_t m = 0; m < benchmark->metric_count; m++)
                put(&csv, runs->items[r], benchmark, benchmark->metrics[m]);
        }
    }
}

static void put_summary_row(struct csv *csv, const struct run *run,
                            const struct benchmark *benchmark, const struct metric *metric)
{
    put_run(csv, run);
    csv_text(csv, benchmark->name);
    csv_text(csv, metric->name);
    csv_text(csv, metric->unit);
    put_flag(csv, metric->higher_is_better);
    put_flag(csv, !benchmark->metric_count || metric == benchmark_primary(benchmark));
    put_summary(csv, (double)metric->summary.n, &metric->summary);
    csv_number(csv, (double)benchmark->failed);
    csv_text(csv, warmup_verdict_names[benchmark->warmup.verdict]);
    csv_end_row(csv);
}

void csv_summaries(const struct runs *runs, struct strbuf *out)
{
    strbuf_add(out,
               "run,started,commit,benchmark,metric,unit,higher_is_better,primary," SUMMARY_COLUMNS
               ",failed,warmup\n");
    each_metric(runs, put_summary_row, out);
}

static void put_sample_rows(struct csv *csv, const struct run *run,
                            const struct benchmark *benchmark, const struct metric *metric)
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
        csv_end_row(csv);
    }
}

void csv_samples(const struct runs *runs, struct strbuf *out)
{
    strbuf_add(out,
               "run,benchmark,metric,unit,position,process,value,warmup,failed,disturbed,scaled\n");
    each_metric(runs, put_sample_rows, out);
}

void csv_comparisons(const struct comparisons *comparisons, struct strbuf *out)
{
    struct csv csv = {.out = out};

    strbuf_add(out, "benchmark,base,candidate,metric,unit,higher_is_better,primary,base_value,"
                    "candidate_value,ratio,ci_low,ci_high,verdict,evidence,reason\n");
    for (size_t i = 0; i < comparisons->count; i++) {
        const struct comparison *row = &comparisons->items[i];
        const double numbers[] = {row->base_value, row->candidate_value, row->ratio, row->ci_low,
                                  row->ci_high};

        csv_text(&csv, row->benchmark);
        csv_text(&csv, row->base);
        csv_text(&csv, row->candidate);
        csv_text(&csv, row->metric);
        csv_text(&csv, row->unit);
        put_flag(&csv, row->higher_is_better);
        put_flag(&csv, row->primary);
        put_numbers(&csv, numbers, ARRAY_LEN(numbers));
        csv_text(&csv, verdict_names[row->verdict]);
        csv_text(&csv, evidence_names[row->evidence]);
        csv_text(&csv, row->reason);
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
        put_flag(&csv, result->higher_is_better);
        put_summary(&csv, entry_count(&trend->runs.items[i], result), &result->summary);
        csv_number(&csv, (double)result->failed);
        csv_text(&csv, warmup_verdict_names[result->warmup]);
        csv_number(&csv, changes ? trend->changes[next_change++].ratio : NAN);
        csv_end_row(&csv);
    }
}

void csv_query_header(struct csv *csv, const struct query *query)
{
    for (size_t i = 0; i < query_columns(query)->count; i++)
        csv_text(csv, query_columns(query)->items[i]);
    csv_end_row(csv);
}

void csv_query_row(struct csv *csv, struct query *query)
{
    for (size_t i = 0; i < query_columns(query)->count; i++) {
        const struct query_value value = query_value(query, i);

        if (value.type == QUERY_REAL)
            csv_number(csv, isfinite(value.real) ? value.real : NAN);
        else
            csv_text(csv, value.text);
    }
    csv_end_row(csv);
}
