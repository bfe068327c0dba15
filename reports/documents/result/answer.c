/* The answer to what a run asked: its comparisons, or its rankings and scaling. */
#include "reports/documents/result/page.h"

#include "core/base/text.h"
#include "reports/documents/result/rankings_view.h"
#include "reports/documents/result/scaling_view.h"

/* The one axis on which the sides of every comparison differ; else NULL. */
static const struct axis *compared_axis(const struct naming *naming)
{
    const struct grid *grid = &naming->grid;
    const struct axis *found = NULL;

    if (grid->run->criteria.across)
        return grid_axis(grid, grid->run->criteria.across);
    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        if (!axis->varies || !axis_is_of_variants(axis))
            continue;
        if (found)
            return NULL;
        found = axis;
    }
    return found;
}

/* --reference names a base that stands outside the grid. */
static bool has_reference(const struct run *run)
{
    for (size_t i = 0; i < run->variant_count; i++)
        if (run->variants[i]->base)
            return run->variants[i]->parameters.count <
                   run->variants[run->variant_count - 1]->parameters.count;
    return false;
}

bool answer_leads(const struct naming *naming)
{
    const struct run *run = naming->grid.run;
    const struct ranking_span first = ranking_span_at(naming, 0);
    const struct axis *compared = compared_axis(naming);

    if (!first.count && !naming->scalings.count)
        return false;
    if (!compared || !run->judgement.comparisons.count)
        return true;
    if (text_equal(compared->name, AXIS_REVISION) ||
        (compared->kind == AXIS_OF_COMMANDS && !run->criteria.across))
        return false;
    return first.count != 1 || first.across != compared || !axis_is_of_variants(compared);
}

/* In a race of more than two, the comparisons say who won only if the base beat them all. */
static bool needs_winner(const struct naming *naming)
{
    const struct ranking_span first = ranking_span_at(naming, 0);

    if (first.count != 1 || first.items->count < 3 || !first.items->order[1].place)
        return false;

    const struct variant *best =
        naming->grid.run->benchmarks[first.items->order[0].position]->variant;
    return first.across == compared_axis(naming) &&
           !(best && best->base && ranking_has_winner(first.items));
}

void answer_headline(const struct page *page)
{
    const struct run *run = page->run;
    struct ranking_span span;

    if (page->led) {
        for (size_t at = 0; (span = ranking_span_at(page->naming, at)).count; at += span.count)
            rankings_headline(page->document, page->naming, span);
        scaling_headline(page->document, page->naming);
    } else if (run->judgement.comparisons.count) {
        if (needs_winner(page->naming))
            rankings_headline(page->document, page->naming, ranking_span_at(page->naming, 0));
        headline_verdicts(page);
    } else if (run->criteria.across && !run_has_failure(run)) {
        document_verdict(page->document, TONE_WARN, "no two benchmarks differ in `%s` alone",
                         run->criteria.across);
    }
}

/* In brief, only the rankings across the first axis. */
void answer_tables(const struct page *page)
{
    struct ranking_span span;

    for (size_t at = 0; (!page->brief || !at) && (span = ranking_span_at(page->naming, at)).count;
         at += span.count)
        rankings_table(page->document, page->naming, span, page->time_unit_ns);
    scaling_table(page->document, page->naming);
}

/*
 * Where the answer leads, the comparisons are left out if they would repeat it, or pair unlike
 * things, unless a gate rests on them.
 */
void answer_comparisons(const struct page *page)
{
    const struct axis *compared = compared_axis(page->naming);
    const struct axis *ranked = ranking_span_at(page->naming, 0).across;
    const bool wanted = page->judgement->gate.cause || has_reference(page->run) ||
                        (compared && (ranked != compared || page->every_metric));

    if (!page->judgement->comparisons.count || (page->led && !wanted))
        return;
    verdicts_heading(page);
    verdicts_all(page);
    if (!compared && ranked && !has_reference(page->run))
        document_line(page->document, TONE_DIM, "`--across %s` compares only like with like",
                      ranked->name);
}

/* The rankings and scaling that the comparisons do not tell. */
void answer_extras(const struct page *page)
{
    const struct naming *naming = page->naming;
    const struct axis *compared = compared_axis(naming);
    struct ranking_span span;

    for (size_t at = 0; (span = ranking_span_at(naming, at)).count; at += span.count) {
        if (!page->brief && (span.across != compared || needs_winner(naming)))
            rankings_table(page->document, naming, span, page->time_unit_ns);
        if (span.across != compared)
            rankings_headline(page->document, naming, span);
    }
    if (!page->brief)
        scaling_table(page->document, naming);
    scaling_headline(page->document, naming);
}
