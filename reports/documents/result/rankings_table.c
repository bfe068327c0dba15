/* Rankings as a table. */
#include "reports/documents/result/rankings_view.h"

#include <math.h>

#include "auditor/analysis/comparison/measure.h"
#include "core/base/label.h"
#include "core/base/text.h"
#include "core/model/reason.h"
#include "reports/documents/wording.h"

enum {
    REASONS_MAX = 3
};

struct ranking_span ranking_span_at(const struct naming *naming, size_t first)
{
    const struct judgement *judgement = &naming->grid.run->judgement;
    const struct ranking *all = judgement->rankings;
    size_t end = first;

    while (end < judgement->ranking_count && text_equal(all[end].across, all[first].across))
        end++;
    if (end == first)
        return (struct ranking_span){0};
    return (struct ranking_span){all + first, end - first,
                                 grid_find(&naming->grid, all[first].across)};
}

bool ranking_span_varies(struct ranking_span span, const struct axis *axis)
{
    for (size_t i = 1; i < span.count && axis != span.across; i++)
        if (axis->places[span.items[i].order[0].position] !=
            axis->places[span.items[0].order[0].position])
            return true;
    return false;
}

static bool shares_place(const struct ranking *ranking, const struct standing *standing)
{
    return (standing > ranking->order && standing[-1].place == standing->place) ||
           (standing + 1 < ranking->order + ranking->count && standing[1].place == standing->place);
}

const char *standing_words(const struct run *run, const struct ranking *ranking,
                           const struct standing *standing)
{
    if (!standing->place)
        return run->benchmarks[standing->position]->failed ? "failed" : "no verdict";
    if (standing->place == 1 && shares_place(ranking, standing))
        return "tied";
    if (standing == ranking->order)
        return ranking_has_winner(ranking) ? "best" : "unopposed";
    return verdict_names[standing->comparison.verdict];
}

static enum tone standing_tone(const struct ranking *ranking, const struct standing *standing)
{
    if (standing == ranking->order)
        return ranking_has_winner(ranking) ? TONE_GOOD : TONE_PLAIN;
    return standing->place ? TONE_PLAIN : TONE_BAD;
}

static void add_standing(struct table *table, const struct naming *naming,
                         const struct axis *across, const struct ranking *ranking,
                         const struct standing *standing, double time_unit_ns)
{
    const struct run *run = naming->grid.run;
    const struct benchmark *benchmark = run->benchmarks[standing->position];
    const struct measure measure = measure_named(benchmark, run->criteria.by);
    const struct comparison *against =
        standing->place ? standing_against_best(ranking, standing) : NULL;
    const double value = measure_level(benchmark, &measure).center;

    if (standing->place)
        table_cell(table, TONE_DIM, "%zu%s", standing->place,
                   shares_place(ranking, standing) ? "=" : "");
    else
        table_text(table, TONE_DIM, NULL);
    table_text(table, TONE_NAME, naming_label(naming, across, standing->position));
    table_text(
        table, standing->place == 1 ? TONE_STRONG : TONE_PLAIN,
        isnan(value)
            ? NULL
            : wording_value(measure.metric->name, value, measure.metric->unit, time_unit_ns).text);
    table_text(table, TONE_PLAIN, against ? wording_ratio(against->ratio.center).text : NULL);
    table_text(table, TONE_PLAIN,
               against ? wording_ratios(against->ratio.low, against->ratio.high).text : NULL);
    table_text(table, standing_tone(ranking, standing), standing_words(run, ranking, standing));
}

/* "median", or what else is ranked. */
static struct label figure_title(const struct run *run, struct ranking_span span)
{
    const struct measure first =
        measure_named(run->benchmarks[span.items[0].order[0].position], run->criteria.by);
    const char *statistic = first.statistic_name ? first.statistic_name : "median";

    for (size_t i = 1; i < span.count; i++)
        if (!text_equal(
                measure_named(run->benchmarks[span.items[i].order[0].position], run->criteria.by)
                    .metric->name,
                first.metric->name))
            return label_printf("%s", statistic);
    if (metric_has(first.metric->name, TRAIT_ELAPSED))
        return label_printf("%s", statistic);
    return label_printf("%s %s", statistic, metric_words(first.metric->name));
}

/* The inconclusive ones come first, as they say what would settle the matter. */
static void add_evidence(struct document *document, const struct run *run, struct ranking_span span)
{
    const struct comparison *open = NULL, *decided = NULL;
    AUTO(strlist) struct strlist obstacles = {0};

    for (size_t i = 0; i < span.count; i++) {
        for (size_t j = 1; j < span.items[i].count; j++) {
            const struct standing *standing = &span.items[i].order[j];
            const struct comparison *one = &standing->comparison;
            AUTO_FREE char *reason = standing->place ? NULL : comparison_reason(one);
            const struct comparison **kind =
                one->verdict == VERDICT_INCONCLUSIVE ? &open : &decided;

            if (standing->place) {
                *kind = *kind ? *kind : one;
            } else if (!run->benchmarks[standing->position]->failed &&
                       obstacles.count < REASONS_MAX && !strlist_contains(&obstacles, reason)) {
                strlist_add(&obstacles, reason);
                document_field(document, "no verdict", TONE_NAME, "%s", one->candidate);
                document_append(document, TONE_PLAIN, ": %s", reason);
            }
        }
    }

    AUTO_FREE char *evidence = open || decided ? comparison_reason(open ? open : decided) : NULL;
    if (evidence)
        document_field(document, "evidence", TONE_PLAIN, "%s", evidence);
}

void rankings_table(struct document *document, const struct naming *naming,
                    struct ranking_span span, double time_unit_ns)
{
    const struct grid *grid = &naming->grid;
    const struct axis *across = span.across;
    AUTO_FREE bool *shown = xcalloc(grid->count, sizeof *shown);

    document_heading(document, "ranked by %s", naming_axis(across));

    struct table *table = document_table(document);
    for (size_t i = 0; i < grid->count; i++) {
        const struct axis *axis = &grid->axes[i];

        shown[i] = ranking_span_varies(span, axis);
        if (shown[i])
            table_column(table, naming_axis(axis), axis->numeric ? COLUMN_RIGHT : COLUMN_SHORTEN);
    }
    table_column(table, "#", 0);
    table_column(table, naming_axis(across), COLUMN_SHORTEN);
    table_column(table, figure_title(grid->run, span).text, COLUMN_RIGHT);
    table_column(table, "to best", COLUMN_RIGHT);
    table_column(table, "interval", COLUMN_RIGHT | COLUMN_OPTIONAL);
    table_column(table, "verdict", 0);
    for (const struct ranking *ranking = span.items; ranking < span.items + span.count; ranking++) {
        for (size_t row = 0; row < ranking->count; row++) {
            for (size_t i = 0; i < grid->count; i++)
                if (shown[i])
                    table_text(
                        table, TONE_NAME,
                        row ? NULL
                            : naming_label(naming, &grid->axes[i], ranking->order->position));
            add_standing(table, naming, across, ranking, &ranking->order[row], time_unit_ns);
        }
    }
    add_evidence(document, grid->run, span);
}
