/* The report on one run. */

#include "core/base/text.h"
#include "reports/documents/result/answer_view.h"
#include "reports/documents/result/distribution.h"
#include "reports/documents/result/hygiene.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/page.h"
#include "reports/documents/result/picture.h"
#include "reports/documents/result/profile_view.h"
#include "reports/documents/result/results.h"
#include "reports/documents/result/servers_view.h"
#include "reports/documents/result/verdicts.h"
#include "reports/documents/wording.h"

enum {
    SECONDARY_COLUMNS = 8
};

/* Where nothing was compared, the verdict is the figure. */
static void add_figure(struct document *document, const struct run *run)
{
    const struct benchmark *only = run->benchmark_count == 1 ? run->benchmarks[0] : NULL;
    const struct metric *primary = only && !only->failed ? benchmark_primary(only) : NULL;

    if (!primary || !primary->summary.n) {
        document_verdict(document, TONE_PLAIN, "%zu benchmark%s, with nothing to compare",
                         run->benchmark_count, text_plural(run->benchmark_count));
        return;
    }

    const struct summary *summary = &primary->summary;
    const struct scale scale = scale_for(summary->median, primary->unit);
    document_verdict(document, TONE_NAME, "%s", only->name);
    document_append(document, TONE_PLAIN, ": ");
    document_append(document, TONE_STRONG, "%s", format_scaled(summary->median, &scale).text);
    if (summary->median_low <= summary->median_high)
        document_append(
            document, TONE_PLAIN, " (95%% interval of the median: %s)",
            wording_range(summary->median_low, summary->median_high, summary->median, &scale).text);
}

static void add_distributions(struct document *document, const struct run *run)
{
    const struct benchmark *const *benchmarks = (const struct benchmark *const *)run->benchmarks;
    struct plot_range range;
    bool shared = run->comparisons.count &&
                  distribution_shared_range(benchmarks, run->benchmark_count, &range);
    size_t count = 0;

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const struct metric *primary = benchmark_primary(benchmarks[i]);

        if (!primary || primary->count < 2 || count++ >= PAGE_PLOTTED_MAX)
            continue;
        if (count == 1)
            document_heading(document, "distributions and samples");
        results_heading(document, run, benchmarks[i]);
        distribution_plots(document, benchmarks[i], shared ? &range : NULL, "");
    }
    page_add_plot_limit(document, count);
}

static void add_opening(struct document *document, const struct naming *naming,
                        const struct page_options *options)
{
    const struct run *run = naming->answer.grid.run;
    const bool led = answer_leads(naming);
    AUTO_FREE char *summary = origin_summary(run);

    document_title(document, "%s", options->title ? options->title : "Benchmark report");
    document_line(document, TONE_DIM, "run %s%s%s", summary, run->note ? " · " : "",
                  run->note ? run->note : "");
    if (!run_is_section(run))
        verdicts_gate(document, &run->gate);
    if (!answer_headline(document, naming))
        add_figure(document, run);
    hygiene_status(document, run);
    hygiene_caveat(document, run, true);
    if (led && options->plotted && !picture_scaling(document, naming))
        picture_bars(document, naming);
    servers_table(document, naming, 0);
    if (led)
        answer_tables(document, naming, true, 0);
    answer_comparisons(document, naming, (struct verdicts_options){.values = true});
    if (!led)
        answer_extras(document, naming, true, 0);
    if (!led && options->plotted)
        picture_scaling(document, naming);
}

void page_run(struct document *document, const struct run *run, const struct page_options *options)
{
    AUTO(naming) struct naming naming = naming_of(run);
    const struct run_view_options detail = {.full = options->plotted, .naming = &naming};
    const size_t first = document->count;

    add_opening(document, &naming, options);
    profile_sections(document, run, options->plotted);
    document_heading(document, "results");
    results_table(document, run, &detail);
    results_failures(document, run);
    if (options->plotted)
        add_distributions(document, run);
    page_add_trends(document, options);
    results_secondary(document, run, SECONDARY_COLUMNS, &detail);
    results_notes(document, run, options->plotted);
    origin_events(document, &options->context.events);
    page_add_findings(document, run, "findings", options->plotted);
    document_heading(document, "measured on");
    origin_conditions(document, run);
    document_heading(document, "how to reproduce");
    origin_reproduce(document, run);
    if (answer_leads(&naming))
        naming_shorten(document, first, &naming);
}
