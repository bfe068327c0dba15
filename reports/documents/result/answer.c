/* The answer to what a run asked: its comparisons, or its rankings and scaling. */
#include "reports/documents/result/page.h"

#include "core/base/text.h"

/* The one axis on which the sides of every comparison differ; else NULL. */
static const struct axis *compared_axis(const struct grid *grid)
{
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

static bool rankings_lead(const struct page *page)
{
    const struct axis *compared = page->compared;

    if (!page->ranked.count && !page->naming->scalings.count)
        return false;
    if (!compared || !page->judgement->comparisons.count)
        return true;
    if (text_equal(compared->name, AXIS_REVISION) ||
        (compared->kind == AXIS_OF_COMMANDS && !page->run->criteria.across))
        return false;
    return page->ranked.count != 1 || page->ranked.across != compared ||
           !axis_is_of_variants(compared);
}

void answer_choose(struct page *page)
{
    page->ranked = ranking_span_from(page, page->judgement->rankings);
    page->compared = compared_axis(&page->naming->grid);
    page->sized = figures_programs_differ(page->run);
    page->led = rankings_lead(page);
}

static struct ranking_span next_span(const struct page *page, struct ranking_span span)
{
    return ranking_span_from(page, span.items + span.count);
}

/* In a race of more than two, the comparisons say who won only if the base beat them all. */
static bool needs_winner(const struct page *page)
{
    const struct ranking *only = page->ranked.items;

    if (page->ranked.count != 1 || only->count < 3 || !only->order[1].place)
        return false;

    const struct variant *best = page->run->benchmarks[only->order[0].position]->variant;
    return page->ranked.across == page->compared &&
           !(best && best->base && ranking_has_winner(only));
}

void answer_headline(const struct page *page)
{
    const struct run *run = page->run;

    if (page->led) {
        for (struct ranking_span span = page->ranked; span.count; span = next_span(page, span))
            rankings_headline(page, span);
        scaling_headline(page);
    } else if (run->judgement.comparisons.count) {
        if (needs_winner(page))
            rankings_headline(page, page->ranked);
        headline_verdicts(page);
    } else if (run->criteria.across && !run_has_failure(run)) {
        document_verdict(page->document, TONE_WARN, "no two benchmarks differ in `%s` alone",
                         run->criteria.across);
    }
}

/* In brief, only the rankings across the first axis. */
void answer_tables(const struct page *page)
{
    for (struct ranking_span span = page->ranked; span.count; span = next_span(page, span))
        if (!page->brief || span.items == page->ranked.items)
            rankings_table(page, span);
    scaling_table(page);
}

/*
 * Where the answer leads, the comparisons are left out if they would repeat it, or pair unlike
 * things, unless a gate rests on them.
 */
void answer_comparisons(const struct page *page)
{
    const struct axis *compared = page->compared, *ranked = page->ranked.across;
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
    for (struct ranking_span span = page->ranked; span.count; span = next_span(page, span)) {
        if (!page->brief && (span.across != page->compared || needs_winner(page)))
            rankings_table(page, span);
        if (span.across != page->compared)
            rankings_headline(page, span);
    }
    if (!page->brief)
        scaling_table(page);
    scaling_headline(page);
}
