#include "reports/documents/result/answer_view.h"

#include "core/base/text.h"
#include "reports/documents/result/rankings_view.h"
#include "reports/documents/result/scaling_view.h"

/* The one axis on which the sides of every comparison differ; else NULL. */
static const struct axis *compared_axis(const struct naming *naming)
{
    const struct grid *grid = &naming->answer.grid;
    const struct axis *found = NULL;

    if (grid->run->across)
        return grid_axis(grid, grid->run->across);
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
    const struct answer *answer = &naming->answer;
    const struct ranking_span first = ranking_span_at(&answer->rankings, 0);
    const struct axis *compared = compared_axis(naming);

    if (!first.count && !answer->scalings.count)
        return false;
    if (!compared || !answer->grid.run->comparisons.count)
        return true;
    if (text_equal(compared->name, AXIS_REVISION) ||
        (compared->kind == AXIS_OF_COMMANDS && !answer->grid.run->across))
        return false;
    return first.count != 1 || first.items->across != compared || !axis_is_of_variants(compared);
}

/* In a race of more than two, the comparisons say who won only if the base beat them all. */
static bool needs_winner(const struct naming *naming)
{
    const struct ranking_span first = ranking_span_at(&naming->answer.rankings, 0);

    if (first.count != 1 || first.items->count < 3 || !first.items->order[1].place)
        return false;

    const struct variant *best =
        naming->answer.grid.run->benchmarks[first.items->order[0].position]->variant;
    return first.items->across == compared_axis(naming) &&
           !(best && best->base && ranking_has_winner(first.items));
}

bool answer_headline(struct document *document, const struct naming *naming)
{
    const struct rankings *rankings = &naming->answer.rankings;
    const struct run *run = naming->answer.grid.run;

    if (answer_leads(naming)) {
        for (struct ranking_span span = ranking_span_at(rankings, 0); span.count;
             span = ranking_span_at(rankings, (size_t)(span.items - rankings->items) + span.count))
            rankings_headline(document, naming, span);
        scaling_headline(document, naming);
        return true;
    }
    if (!run->comparisons.count && run->across && !run_has_failure(run))
        document_verdict(document, TONE_WARN, "no two benchmarks differ in `%s` alone",
                         run->across);
    if (!run->comparisons.count)
        return false;
    if (needs_winner(naming))
        rankings_headline(document, naming, ranking_span_at(rankings, 0));
    verdicts_headline(document, &run->comparisons);
    return true;
}

void answer_tables(struct document *document, const struct naming *naming, bool all,
                   double time_unit_ns)
{
    const struct rankings *rankings = &naming->answer.rankings;

    for (size_t first = 0; first < rankings->count && (all || !first);) {
        const struct ranking_span span = ranking_span_at(rankings, first);

        rankings_table(document, naming, span, time_unit_ns);
        first += span.count;
    }
    scaling_table(document, naming);
}

/* The value on the compared axis that all bases have; else NULL. */
static const char *common_base(const struct naming *naming, const struct axis *compared)
{
    const struct comparisons *comparisons = &naming->answer.grid.run->comparisons;
    const char *label = NULL;
    size_t position;

    for (size_t i = 0; i < comparisons->count; i++) {
        if (!naming_position(naming, comparisons->items[i].base, &position) ||
            (label && !text_equal(label, naming_label(naming, compared, position))))
            return NULL;
        label = naming_label(naming, compared, position);
    }
    return label;
}

void answer_comparisons(struct document *document, const struct naming *naming,
                        struct verdicts_options options)
{
    const struct run *run = naming->answer.grid.run;
    const struct axis *compared = compared_axis(naming);
    const struct rankings *rankings = &naming->answer.rankings;
    const bool repeats = rankings->count && rankings->items[0].across == compared;
    const bool wanted = run->gate.outcome != GATE_NONE || has_reference(run) ||
                        (compared && (!repeats || options.full));

    if (!run->comparisons.count || (answer_leads(naming) && !wanted))
        return;
    options.naming = naming;
    verdicts_heading(document, &run->comparisons,
                     compared && naming->in_columns ? common_base(naming, compared) : NULL);
    verdicts_table(document, &run->comparisons, &options);
    if (!compared && rankings->count && !has_reference(run))
        document_line(document, TONE_DIM, "`--across %s` compares only like with like",
                      rankings->items[0].across->name);
}

void answer_extras(struct document *document, const struct naming *naming, bool tables,
                   double time_unit_ns)
{
    const struct rankings *rankings = &naming->answer.rankings;
    const struct axis *compared = compared_axis(naming);

    for (size_t first = 0; first < rankings->count;) {
        const struct ranking_span span = ranking_span_at(rankings, first);

        if (tables && (span.items->across != compared || needs_winner(naming)))
            rankings_table(document, naming, span, time_unit_ns);
        if (span.items->across != compared)
            rankings_headline(document, naming, span);
        first += span.count;
    }
    if (tables)
        scaling_table(document, naming);
    scaling_headline(document, naming);
}
