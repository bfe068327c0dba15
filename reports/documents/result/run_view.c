#include "reports/documents/result/run_view.h"

#include "reports/documents/result/answer_view.h"
#include "reports/documents/result/hygiene.h"
#include "reports/documents/result/origin.h"
#include "reports/documents/result/profile_view.h"
#include "reports/documents/result/results.h"
#include "reports/documents/result/servers_view.h"
#include "reports/documents/result/verdicts.h"

/* With more benchmarks than this, each gets a row and not a card. A harness has shown its own. */
enum {
    COMMAND_CARDS_MAX = 6,
    HARNESS_CARDS_MAX = 3,
};

enum {
    SECONDARY_COLUMNS = 4 /* as many as fit beside a name in 80 columns */
};

static void add_results(struct document *document, const struct run *run,
                        const struct run_view_options *options)
{
    AUTO_FREE const struct benchmark **order = results_order(run, options->sort);
    const bool few =
        run->benchmark_count <= (run->kind == KIND_RUN ? COMMAND_CARDS_MAX : HARNESS_CARDS_MAX);
    const bool led = answer_leads(options->naming), cards = few && !led;

    if (!run->benchmark_count) {
        document_paragraph(document, TONE_DIM, "nothing was measured");
    } else if (servers_table(document, options->naming, options->time_unit_ns) && !options->full) {
        results_failures(document, run);
    } else if (cards) {
        for (size_t i = 0; i < run->benchmark_count; i++)
            results_card(document, run, order[i], options);
    } else {
        const bool ranked = led && !options->full && options->naming->answer.rankings.count;

        if (led && !ranked)
            document_heading(document, "results");
        (ranked ? results_unranked : results_table)(document, run, options);
        results_failures(document, run);
        if (options->full || few || run->kind == KIND_RUN)
            results_secondary(document, run, SECONDARY_COLUMNS, options);
    }
    results_shown(document, run, options);
    document_section_end(document);
    results_notes(document, run, options->full || (!cards && run->kind == KIND_RUN));
}

static void add_comparisons(struct document *document, const struct run *run,
                            const struct run_view_options *options)
{
    const struct verdicts_options verdicts = {.time_unit_ns = options->time_unit_ns,
                                              .best_first = options->sort == RUN_VIEW_BEST_FIRST,
                                              .values = options->full,
                                              .full = options->full};

    answer_comparisons(document, options->naming, verdicts);
    if (!answer_leads(options->naming)) {
        answer_headline(document, options->naming);
        verdicts_geomean(document, &run->geomean);
        answer_extras(document, options->naming, options->full, options->time_unit_ns);
    } else if (run->across) {
        verdicts_geomean(document, &run->geomean);
    }
    if (options->full)
        verdicts_gate(document, &run->gate);
}

static void add_facts(struct document *document, const struct run *run)
{
    if (run->facts->count) {
        document_heading(document, "facts of the machine");
        origin_facts(document, run->facts);
    }
    for (size_t i = 0; i < run->benchmark_count; i++) {
        if (run->benchmarks[i]->workload->count) {
            document_heading(document, "facts of %s", run->benchmarks[i]->name);
            origin_facts(document, run->benchmarks[i]->workload);
        }
    }
}

static void add_details(struct document *document, const struct run *run,
                        const struct run_view_options *options)
{
    origin_events(document, options->events);
    if (run->findings.count) {
        document_heading(document, "findings");
        hygiene_findings(document, run, DETAIL_FIX, true);
    }
    document_heading(document, "measured on");
    origin_conditions(document, run);
    if (options->facts)
        add_facts(document, run);
}

void run_view_stored(struct document *document, const struct run *run)
{
    document_field(document, "stored", TONE_PLAIN, "%.*s", RUN_ID_SHORT, run->id);
    document_append(document, TONE_DIM, "; `benchvet show` has the details");
}

static void add_footer(struct document *document, const struct run *run,
                       const struct run_view_options *options)
{
    hygiene_warmup(document, run);
    hygiene_machine(document, run);
    if (options->stored)
        run_view_stored(document, run);
}

static bool a_benchmark_failed(const struct run *run)
{
    for (size_t i = 0; i < run->benchmark_count; i++)
        if (run->benchmarks[i]->failed)
            return true;
    return false;
}

void run_view(struct document *document, const struct run *run,
              const struct run_view_options *given)
{
    AUTO(naming) struct naming naming = naming_of(run);
    struct run_view_options named = *given, *options = &named;
    const size_t first = document->count;

    named.naming = &naming;
    if (options->full) {
        document_title(document, "%s %s", run_kind_names[run->kind], run->id);
        origin_fields(document, run, true);
    }
    if (answer_leads(&naming)) {
        answer_headline(document, &naming);
        answer_tables(document, &naming, options->full, options->time_unit_ns);
    }
    add_results(document, run, options);
    if (!options->full)
        hygiene_incidents(document, run);
    add_comparisons(document, run, options);
    if (!answer_leads(options->naming))
        profile_suggest(document, run);
    profile_sections(document, run, options->full);
    document_section_end(document);
    /* The results have said so already. */
    if (run->status != RUN_FAILED || !a_benchmark_failed(run))
        hygiene_status(document, run);
    if (options->full)
        add_details(document, run, options);
    else
        add_footer(document, run, options);
    if (answer_leads(&naming))
        naming_shorten(document, first, &naming);
}
