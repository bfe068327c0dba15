#include "reports/pages/parts.h"

#include <math.h>

#include "core/label.h"
#include "core/text.h"
#include "reports/metric_group.h"
#include "reports/sections/hygiene.h"
#include "reports/wording.h"

enum {
    BINS_MIN = 24,
    BINS_MAX = 80,
    SHARED_AXIS_STRETCH_MAX = 6, /* times the widest of the distributions */
    TREND_RUNS_MIN = 3,
};

static size_t bins_for(const struct metric *metric, const struct plot_range *range)
{
    struct plot_range own = plot_bulk(metric);
    double stretch = range ? (range->high - range->low) / (own.high - own.low) : 1;

    return (size_t)fmin(fmax(2 * sqrt((double)metric->summary.n) * stretch, BINS_MIN), BINS_MAX);
}

void parts_distribution(struct document *document, const struct benchmark *benchmark,
                        const struct plot_range *range, const char *whose)
{
    const struct metric *primary = benchmark_primary(benchmark);
    const char *metric = text_equal(primary->name, METRIC_WALL) ? "wall time" : primary->name;
    AUTO_FREE char *spread = xasprintf("%s%s", whose, metric_words(metric));
    AUTO_FREE char *order = xasprintf("%ssamples in order", whose);

    document_plot(document, plot_histogram(primary, bins_for(primary, range), range), spread);
    document_plot(document, plot_samples(primary, &benchmark->warmup, PLOT_POINTS_MAX), order);
}

bool parts_shared_range(const struct benchmark *const *benchmarks, size_t count,
                        struct plot_range *out)
{
    struct plot_range all = {NAN, NAN};
    const struct metric *first = NULL;
    double widest = 0;

    for (size_t i = 0; i < count; i++) {
        const struct metric *primary = benchmark_primary(benchmarks[i]);

        if (!primary)
            continue;
        first = first ? first : primary;
        if (!text_equal(primary->unit, first->unit))
            return false;

        struct plot_range own = plot_bulk(primary);
        all = (struct plot_range){fmin(all.low, own.low), fmax(all.high, own.high)};
        widest = fmax(widest, own.high - own.low);
    }
    if (!(all.high - all.low <= widest * SHARED_AXIS_STRETCH_MAX))
        return false;
    *out = all;
    return true;
}

void parts_plot_limit(struct document *document, size_t count)
{
    if (count > PAGE_PLOTTED_MAX)
        document_paragraph(document, TONE_DIM,
                           "the first %d of %zu are plotted; `RUN:BENCHMARK` picks another",
                           PAGE_PLOTTED_MAX, count);
}

void parts_trend_plot(struct document *document, const struct trend *trend)
{
    struct plot *plot = plot_trend(trend->values, trend->runs.count, trend->unit);

    for (size_t i = 0; i < trend->runs.count; i++)
        plot_trend_label(plot, i, format_time_local(trend->runs.items[i].run->started_ns).text);
    for (size_t i = 0; i < trend->change_count; i++)
        plot_trend_change(plot, trend->changes[i].index);
    document_plot(document, plot, label_printf("medians of %zu runs", trend->runs.count).text);
}

void parts_trend_changes(struct document *document, const struct trend *trend)
{
    if (!trend->change_count)
        return;

    struct table *table = document_table(document);
    table_column(table, "from run", 0);
    table_column(table, "started", 0);
    table_column(table, "before → after", COLUMN_RIGHT);
    table_column(table, "change", COLUMN_RIGHT);
    table_column(table, "verdict", 0);
    table_column(table, "what else changed", COLUMN_WRAP);
    for (size_t i = 0; i < trend->change_count; i++) {
        const struct trend_change *change = &trend->changes[i];
        const struct run *run = trend->runs.items[change->index].run;
        AUTO_FREE char *cause = trend_change_cause(trend, change);

        table_cell(table, TONE_NAME, "%.*s", RUN_ID_SHORT, run->id);
        table_text(table, TONE_PLAIN, format_time_local(run->started_ns).text);
        table_cell(table, TONE_PLAIN, "%s → %s", format_value(change->before, trend->unit).text,
                   format_value(change->after, trend->unit).text);
        table_text(table, TONE_PLAIN, wording_change(change->ratio).text);
        table_text(table, verdict_tone(change->verdict), verdict_names[change->verdict]);
        table_text(table, TONE_PLAIN, cause);
    }
}

void parts_trends(struct document *document, const struct page_options *options)
{
    bool started = false;

    for (size_t i = 0; options->plotted && i < options->context.trend_count; i++) {
        const struct trend *trend = &options->context.trends[i];

        if (trend->runs.count < TREND_RUNS_MIN || !trend->metric)
            continue;
        if (!started)
            document_heading(document, "history");
        started = true;
        document_subheading(document, "%s", trend->benchmark);
        parts_trend_plot(document, trend);
        parts_trend_changes(document, trend);
    }
}

void parts_findings(struct document *document, const struct run *run, const char *heading,
                    bool open)
{
    if (!run->findings.count)
        return;
    if (open) {
        document_heading(document, "%s", heading);
        hygiene_findings(document, run, DETAIL_WHY_AND_FIX, false);
        return;
    }
    document_fold(document, "%s", heading);
    hygiene_findings(document, run, DETAIL_FIX, false);
    document_fold_end(document);
}
