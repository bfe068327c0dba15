/* One benchmark in a few lines. */
#include "reports/documents/result/page.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/text.h"

enum {
    HISTOGRAM_BINS_MAX = 24,
    HISTOGRAM_SAMPLES_MIN = 5,
    SERIES_WIDTH = 48,
    FAILURES_MAX = 5,
};

static void add_failure(struct document *document, const struct benchmark *benchmark)
{
    const char *failure = benchmark->failure ? benchmark->failure : "";
    int headline = (int)strcspn(failure, "\n");

    if (!benchmark->failed)
        return;
    document_field(document, "failed", TONE_BAD, "%.*s", headline, failure);
    /* A load test's account starts with its own counts. */
    if (!headline || (benchmark->failed > 1 && !isdigit((unsigned char)*failure)))
        document_append(document, TONE_PLAIN, "%s%" PRIu64 " time%s", headline ? ", " : "",
                        benchmark->failed, text_plural(benchmark->failed));
    if (failure[headline] && failure[headline + 1])
        document_code(document, failure + headline + 1);
}

void card_failures(struct document *document, const struct run *run)
{
    for (size_t i = 0, shown = 0; i < run->benchmark_count && shown < FAILURES_MAX; i++) {
        if (!run->benchmarks[i]->failed)
            continue;
        document_subheading(document, "%s", run->benchmarks[i]->name);
        add_failure(document, run->benchmarks[i]);
        shown++;
    }
}

void card_heading(struct document *document, const struct run *run,
                  const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);
    const char *allocator = facts_text(benchmark->workload, FACT_PROGRAM_ALLOCATOR);
    size_t warmup = primary ? sample_counts_of(primary).warmup : 0;

    document_subheading(document, "%s", benchmark->name);
    if (!primary || !primary->summary.n)
        return;
    document_append(document, TONE_DIM, "  (");
    if (!metric_has(primary->name, TRAIT_ELAPSED))
        document_append(document, TONE_DIM, "%s, ", metric_words(primary->name));
    document_append(document, TONE_DIM, "%s", wording_samples(run, primary).text);
    if (warmup)
        document_append(document, TONE_DIM, " after %zu to warm up", warmup);
    if (allocator && !text_equal(allocator, "glibc") && !strstr(benchmark->name, allocator))
        document_append(document, TONE_DIM, ", %s allocator", allocator);
    document_append(document, TONE_DIM, "%s)",
                    primary->higher_is_better ? "; higher is better" : "");
}

static void add_drawing(struct document *document, struct plot *made, size_t width)
{
    SCOPED(plot) plot = made;
    AUTO_FREE char *drawn = plot ? plot_text(plot, width) : NULL;

    document_append(document, drawn ? TONE_ACCENT : TONE_DIM, "%s", drawn ? drawn : "to");
}

/* The first figure of a line, padded to stand under that of the others. */
static struct label leading(double value, const struct summary *summary, const struct scale *scale)
{
    const double all[] = {summary->median, summary->mean, summary->min};
    double width = 0;

    for (size_t i = 0; i < ARRAY_LEN(all); i++)
        width = fmax(width, strlen(wording_quantity(all[i], summary->median, scale).text));
    return label_printf("%*s", (int)width, wording_quantity(value, summary->median, scale).text);
}

static void add_estimates(struct document *document, const struct metric *metric,
                          const struct scale *scale)
{
    const struct summary *summary = &metric->summary;
    const double typical = summary->median;

    document_field(document, summary->n > 1 ? "median" : "value", TONE_STRONG, "%s",
                   leading(typical, summary, scale).text);
    if (summary->n < 2)
        return;
    if (isfinite(summary->median_low)) {
        document_append(document, TONE_DIM, "  95%% interval ");
        document_append(document, TONE_PLAIN, "%s", wording_median_range(summary, scale).text);
    } else {
        document_append(document, TONE_DIM, "  too few for an interval");
    }

    document_field(document, "mean", TONE_PLAIN, "%s  ± %s",
                   leading(summary->mean, summary, scale).text,
                   wording_quantity(summary->stddev, typical, scale).text);
    if (summary->mean != 0)
        document_append(document, TONE_DIM, " (%s)",
                        format_percent(summary->stddev / fabs(summary->mean)).text);

    const struct {
        const char *name;
        double value;
    } tails[] = {{"p95", summary->p95}, {"p99", summary->p99}};
    for (size_t i = 0; i < ARRAY_LEN(tails) && isfinite(tails[i].value); i++) {
        document_append(document, TONE_DIM, "   %s ", tails[i].name);
        document_append(document, TONE_PLAIN, "%s",
                        wording_quantity(tails[i].value, typical, scale).text);
    }
}

static void add_range(struct document *document, const struct metric *metric,
                      const struct scale *scale)
{
    const struct summary *summary = &metric->summary;
    size_t bins = (size_t)fmin(4 + 2 * sqrt((double)summary->n), HISTOGRAM_BINS_MAX);

    if (summary->min == summary->max)
        return;
    document_field(document, "range", TONE_PLAIN, "%s  ",
                   leading(summary->min, summary, scale).text);
    add_drawing(document,
                summary->n < HISTOGRAM_SAMPLES_MIN ? NULL : plot_histogram(metric, bins, NULL),
                SIZE_MAX);
    document_append(document, TONE_PLAIN, "  %s",
                    wording_quantity(summary->max, summary->median, scale).text);
}

static void add_order(struct document *document, const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark_primary(benchmark);

    if (primary->count < HISTOGRAM_SAMPLES_MIN)
        return;
    document_field(document, "order", TONE_DIM, "first  ");
    add_drawing(document, plot_samples(primary, NULL, SERIES_WIDTH), SERIES_WIDTH);
    document_append(document, TONE_DIM, "  last");
}

/* Starts the field, or continues it after a comma. */
static void add_item(struct document *document, const char **key, const char *name)
{
    if (*key)
        document_field(document, *key, TONE_DIM, "%s ", name);
    else
        document_append(document, TONE_DIM, ", %s ", name);
    *key = NULL;
}

static void add_group(const struct page *page, const struct benchmark *benchmark,
                      enum metric_group group, const char *key)
{
    struct document *document = page->document;
    const double time_unit_ns = page->time_unit_ns;
    const struct metric *primary = benchmark_primary(benchmark);

    for (size_t i = 1; i < benchmark->metric_count; i++) {
        const struct metric *metric = benchmark->metrics[i];
        double median = metric->summary.median;

        /* The CPU time is only the sum of the two before it. */
        if (metric_spec(metric->name)->group != group || text_equal(metric->name, METRIC_CPU) ||
            !figure_is_shown(page, benchmark, metric))
            continue;
        /* Why counters are missing was said once, before the run; this differs by program. */
        if (!metric->summary.n && metric->note && group == GROUP_HEAP) {
            add_item(document, &key, metric_label(metric->name));
            document_append(document, TONE_PLAIN, "%s", metric->note);
            return;
        }
        if (!metric->summary.n)
            continue;

        /* Zero has no size to choose a unit by. */
        bool borrows =
            median == 0 && !time_unit_ns && unit_quantity(primary->unit) == QUANTITY_TIME;
        add_item(document, &key, metric_label(metric->name));
        document_append(document, TONE_PLAIN, "%s%s",
                        wording_value(metric->name, median, metric->unit,
                                      borrows ? primary->summary.median : time_unit_ns)
                            .text,
                        wording_exactness(metric));
    }
}

void card_add(const struct page *page, const struct benchmark *benchmark)
{
    struct document *document = page->document;
    const struct metric *primary = benchmark_primary(benchmark);

    card_heading(document, page->run, benchmark);
    add_failure(document, benchmark);
    if (!primary || !primary->summary.n) {
        if (!benchmark->failed)
            document_line(document, TONE_DIM, "%s",
                          primary && primary->note ? primary->note : "nothing was measured");
        return;
    }

    struct scale scale = wording_scale(primary->summary.median, primary->unit, page->time_unit_ns);
    add_estimates(document, primary, &scale);
    if (primary->summary.n > 1)
        add_range(document, primary, &scale);
    if (page->full)
        add_order(document, benchmark);
    else
        add_group(page, benchmark, GROUP_USAGE, "usage");
    add_group(page, benchmark, GROUP_RATES, "rates");
    add_group(page, benchmark, GROUP_HEAP, "heap");
    if (!page->full)
        add_group(page, benchmark, GROUP_OTHER, "also");
}
