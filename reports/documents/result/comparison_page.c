/* The report on a comparison of runs. */

#include "core/base/label.h"
#include "reports/documents/result/comparison_view.h"
#include "reports/documents/result/distribution.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/page.h"

/* The benchmark in the latest of a side's runs that has samples of it; NULL if none has. */
static const struct benchmark *find_series(const struct runs *runs, const char *name,
                                           const char *side, struct label *out_whose)
{
    const struct benchmark *found = NULL;
    const struct run *latest = NULL;

    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = runs->items[i];
        const struct benchmark *benchmark = run_find_benchmark(run, name);
        const struct metric *primary = benchmark ? benchmark_primary(benchmark) : NULL;

        if (!primary || primary->count < 2 || (latest && run->started_ns < latest->started_ns))
            continue;
        found = benchmark;
        latest = run;
        *out_whose = runs->count > 1 ? label_printf("%s, run %.*s: ", side, RUN_ID_SHORT, run->id)
                                     : label_printf("%s: ", side);
    }
    return found;
}

static void add_distributions(struct document *document, const struct run_comparison *comparison)
{
    size_t count = 0;

    for (size_t i = 0; i < comparison->comparisons.count; i++) {
        const struct comparison *pair = &comparison->comparisons.items[i];
        struct label whose[2];
        const struct benchmark *sides[2] = {
            find_series(&comparison->base, pair->base, "base", &whose[0]),
            find_series(&comparison->candidate, pair->candidate, "candidate", &whose[1])};
        struct plot_range range;

        if (!pair->primary || !sides[0] || !sides[1] || count++ >= PAGE_PLOTTED_MAX)
            continue;
        if (count == 1)
            document_heading(document, "distributions and samples");
        document_subheading(document, "%s", pair->candidate);

        bool shared = distribution_shared_range(sides, ARRAY_LEN(sides), &range);
        for (size_t side = 0; side < ARRAY_LEN(sides); side++)
            distribution_plots(document, sides[side], shared ? &range : NULL, whose[side].text);
    }
    page_add_plot_limit(document, count);
}

void page_comparison(struct document *document, const struct run_comparison *comparison,
                     const struct page_options *options)
{
    const struct comparison_view_options view = {.full = options->plotted};
    const struct run *base = comparison->base.items[0], *candidate = comparison->candidate.items[0];

    document_title(document, "%s", options->title ? options->title : "Benchmark comparison");
    comparison_view_verdict(document, comparison, &view);
    comparison_view_numbers(document, comparison, &view);
    comparison_view_differences(document, comparison, &view);
    if (options->plotted)
        add_distributions(document, comparison);
    page_add_trends(document, options);
    origin_events(document, &options->context.events);
    page_add_findings(document, candidate, "findings of the candidate", options->plotted);
    page_add_findings(document, base, "findings of the base", false);
    document_heading(document, "the candidate was measured on");
    origin_conditions(document, candidate);
    document_heading(document, "how to reproduce");
    document_subheading(document, "base");
    origin_reproduce(document, base);
    document_subheading(document, "candidate");
    origin_reproduce(document, candidate);
}
