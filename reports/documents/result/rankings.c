/* Rankings, as sentences and as a table. */
#include "reports/documents/result/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

enum {
    REASONS_MAX = 3,
    LISTED_MAX = 4,      /* groups, winners or values */
    LONE_GROUP_MAX = 40, /* bytes: the longer name of an only group just hides the answer */
};

struct ranking_span ranking_span_from(const struct page *page, const struct ranking *first)
{
    const size_t left =
        page->judgement->ranking_count - (size_t)(first - page->judgement->rankings);
    size_t count = 0;

    while (count < left && text_equal(first[count].across, first->across))
        count++;
    return (struct ranking_span){first, count,
                                 count ? grid_find(&page->naming->grid, first->across) : NULL};
}

struct measure ranked_measure(const struct page *page, size_t position)
{
    return measure_named(page->run->benchmarks[position], page->run->criteria.by);
}

/* Whether the rankings lie at different values of that axis. */
static bool span_varies(struct ranking_span span, const struct axis *axis)
{
    for (size_t i = 1; i < span.count && axis != span.across; i++)
        if (axis->places[span.items[i].order[0].position] !=
            axis->places[span.items[0].order[0].position])
            return true;
    return false;
}

/* Rankings of the same rivals, and who won each. */
struct wins {
    const struct naming *naming;
    struct ranking_span span;
    struct strset winners;
    size_t *won;  /* of each ranking: 1 + the number of its winner, or 0 */
    size_t open;  /* the rankings without one */
    bool changes; /* a winner was beaten elsewhere */
};

static void wins_clear(struct wins *wins)
{
    strset_clear(&wins->winners);
    free(wins->won);
}

static const char *label_at(const struct wins *wins, const struct ranking *ranking, size_t row)
{
    return naming_label(wins->naming, wins->span.across, ranking->order[row].position);
}

/* "a, b and c", or "a, b, c and 7 more". */
static void append_list(struct document *document, const struct strlist *items, enum tone tone)
{
    const size_t listed = items->count > LISTED_MAX ? LISTED_MAX - 1 : items->count;

    for (size_t i = 0; i < listed; i++) {
        if (i)
            document_append(document, TONE_PLAIN, i + 1 == items->count ? " and " : ", ");
        document_append(document, tone, "%s", items->items[i]);
    }
    if (listed < items->count)
        document_append(document, TONE_PLAIN, " and %zu more", items->count - listed);
}

static struct strlist leaders_of(const struct wins *wins, const struct ranking *ranking)
{
    struct strlist leaders = {0};

    for (size_t i = 0; i < ranking->count && ranking->order[i].place == 1; i++)
        strlist_add(&leaders, label_at(wins, ranking, i));
    return leaders;
}

static bool has_winner_among(const struct wins *wins, const struct ranking *ranking, size_t from,
                             size_t to)
{
    for (size_t i = from; i < to && ranking->order[i].place; i++)
        if (strset_find(&wins->winners, label_at(wins, ranking, i), NULL))
            return true;
    return false;
}

static struct wins wins_of(const struct naming *naming, struct ranking_span span)
{
    struct wins wins = {naming, span, .won = xcalloc(span.count, sizeof *wins.won)};

    for (size_t i = 0; i < span.count; i++)
        if (ranking_has_winner(&span.items[i]))
            wins.won[i] = 1 + strset_add(&wins.winners, label_at(&wins, &span.items[i], 0));
    for (size_t i = 0; i < span.count; i++) {
        const struct ranking *ranking = &span.items[i];
        AUTO(strlist) struct strlist names = leaders_of(&wins, ranking);
        const bool upset = has_winner_among(&wins, ranking, names.count, ranking->count);

        /* A tie of newcomers wins too, if it beats one that won elsewhere. */
        if (!wins.won[i] && upset && !has_winner_among(&wins, ranking, 0, names.count)) {
            strlist_sort_unique(&names);

            AUTO_FREE char *tie = names.count > LISTED_MAX ? xasprintf("a tie of %zu", names.count)
                                                           : strlist_join(&names, " = ");
            wins.won[i] = 1 + strset_add(&wins.winners, tie);
        }
        wins.changes |= upset && wins.won[i];
        wins.open += !wins.won[i];
    }
    return wins;
}

static void append_superlative(struct document *document, const struct ranking *ranking)
{
    const struct comparison *second = &ranking->order[1].comparison;
    const bool timed = unit_is_duration(second->unit, second->higher_is_better);

    document_append(document, TONE_PLAIN, " is ");
    document_append(document, TONE_GOOD, timed ? "fastest" : "best");
    if (!metric_has(second->metric, TRAIT_ELAPSED))
        document_append(document, TONE_PLAIN, " by %s", metric_words(second->metric));
}

static struct label lead_over(const struct comparison *rival)
{
    if (!(rival->ratio.center > 0 && rival->base_value > 0))
        return (struct label){"better"};
    return wording_difference(1 / rival->ratio.center, rival->unit, rival->higher_is_better);
}

static bool has_interval(const struct standing *standing)
{
    return standing->comparison.evidence != EVIDENCE_SPOILT &&
           standing->comparison.evidence != EVIDENCE_SINGLE;
}

static void tell_one(struct document *document, const struct wins *wins)
{
    const struct ranking *ranking = wins->span.items;
    AUTO(strlist) struct strlist leaders = leaders_of(wins, ranking);
    size_t last = ranking->count - 1;

    while (!ranking->order[last].place)
        last--;
    if (!last) {
        document_append(document, TONE_WARN, "no verdict");
        document_append(document, TONE_PLAIN, ": nothing could be compared with ");
        append_list(document, &leaders, TONE_NAME);
        return;
    }
    if (leaders.count > 1) {
        document_append(document, TONE_WARN, "no clear winner");
        document_append(document, TONE_PLAIN, ": ");
        append_list(document, &leaders, TONE_NAME);
        document_append(document, TONE_PLAIN,
                        has_interval(&ranking->order[1]) ? " tie" : " cannot be told apart");
        if (last >= leaders.count)
            document_name(document, ", ahead of ", label_at(wins, ranking, leaders.count));
        return;
    }
    append_list(document, &leaders, TONE_NAME);
    append_superlative(document, ranking);
    for (size_t row = 1; row <= last; row = row < last ? last : row + 1) {
        document_append(document, TONE_PLAIN, "%s%s", row > 1 ? ", and " : ": ",
                        lead_over(&ranking->order[row].comparison).text);
        document_name(document, " than ", label_at(wins, ranking, row));
    }
}

/* Whether two rankings that differ on that axis alone have different winners. */
static bool decides(const struct wins *wins, const struct axis *axis)
{
    AUTO(strset) struct strset points = {0};
    AUTO_FREE size_t *won = xcalloc(wins->span.count, sizeof *won);

    for (size_t i = 0; i < wins->span.count; i++) {
        const struct ranking *ranking = &wins->span.items[i];
        AUTO_FREE char *point =
            grid_point(&wins->naming->grid, ranking->order[0].position, wins->span.across, axis);
        size_t *earlier = &won[strset_add(&points, point)];

        if (*earlier && wins->won[i] && *earlier != wins->won[i])
            return true;
        *earlier = wins->won[i] ? wins->won[i] : *earlier;
    }
    return false;
}

/* The names of the axes along which the rankings lie. Gives the axis, if it is only one. */
static const struct axis *name_axes(const struct wins *wins, bool deciding, struct strlist *out)
{
    const struct grid *grid = &wins->naming->grid;
    const struct axis *found = NULL;
    size_t count = 0;

    for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++) {
        if (!span_varies(wins->span, axis) || (deciding && !decides(wins, axis)))
            continue;
        found = count++ ? NULL : axis;
        strlist_add_once(out, axis->kind == AXIS_OF_GROUPS ? AXIS_BENCHMARK : naming_axis(axis));
    }
    return found;
}

static void tell_steady(struct document *document, const struct wins *wins)
{
    const char *across = naming_axis(wins->span.across);
    const struct ranking *closest = NULL;
    AUTO(strlist) struct strlist axes = {0};

    for (size_t i = 0; i < wins->span.count; i++) {
        const struct ranking *ranking = &wins->span.items[i];

        if (wins->won[i] && (!closest || fabs(log(ranking->order[1].comparison.ratio.center)) <
                                             fabs(log(closest->order[1].comparison.ratio.center))))
            closest = ranking;
    }

    const struct axis *only = name_axes(wins, false, &axes);
    if (closest) {
        document_append(document, TONE_NAME, "%s", label_at(wins, closest, 0));
        append_superlative(document, closest);
    } else {
        document_append(document, TONE_WARN, "no clear winner");
        document_append(document, TONE_PLAIN, " by %s", across);
    }
    if (closest && wins->open) {
        document_append(document, TONE_PLAIN,
                        " in %zu of %zu rankings, with no clear winner in the other%s",
                        wins->span.count - wins->open, wins->span.count, text_plural(wins->open));
        return;
    }
    document_append(document, TONE_PLAIN, closest ? " for every " : ", for any ");
    if (only && naming_needs_key(only))
        document_append(document, TONE_PLAIN, "value of ");
    append_list(document, &axes, TONE_PLAIN);
    if (closest && closest->order[1].comparison.base_value > 0)
        document_append(document, TONE_PLAIN, ": %s than the next where they are closest",
                        lead_over(&closest->order[1].comparison).text);
}

/* Whether each value of the axis has one winner, and at every point of the other axes. */
static bool settles(const struct wins *wins, const struct axis *axis)
{
    AUTO_FREE size_t *won = xcalloc(axis->values.list.count + 1, sizeof *won);

    for (size_t i = 0; i < wins->span.count; i++) {
        size_t *earlier = &won[axis->places[wins->span.items[i].order[0].position]];

        if (*earlier && *earlier != 1 + wins->won[i])
            return false;
        *earlier = 1 + wins->won[i];
    }
    return !won[0];
}

/* Where a winner wins: at which values of `axis`, or without one, how often. */
static void append_wins(struct document *document, const struct wins *wins, size_t winner,
                        const struct axis *axis)
{
    AUTO(strset) struct strset values = {0};
    size_t count = 0;

    for (size_t i = 0; i < wins->span.count; i++) {
        if (wins->won[i] != winner)
            continue;
        count++;
        if (axis)
            strset_add(&values,
                       naming_label(wins->naming, axis, wins->span.items[i].order[0].position));
    }
    if (!axis) {
        document_append(document, TONE_PLAIN, " in %zu of %zu rankings", count, wins->span.count);
        return;
    }
    document_append(document, TONE_PLAIN, " for ");
    append_list(document, &values.list, TONE_PLAIN);
}

static void tell_changes(struct document *document, const struct wins *wins)
{
    AUTO(strlist) struct strlist axes = {0};
    const struct axis *axis = name_axes(wins, true, &axes);
    const struct strlist *winners = &wins->winners.list;
    AUTO(strset) struct strset told = {0};

    if (!axes.count)
        axis = name_axes(wins, false, &axes);
    axis = axis && settles(wins, axis) ? axis : NULL;
    document_append(document, TONE_STRONG,
                    wins->changes ? "the winner changes" : "the rivals change");
    document_append(document, TONE_PLAIN, " with ");
    append_list(document, &axes, TONE_PLAIN);
    for (size_t i = 0; i < wins->span.count && told.list.count < LISTED_MAX; i++) {
        const char *winner = wins->won[i] ? winners->items[wins->won[i] - 1] : NULL;

        if (!winner || strset_find(&told, winner, NULL))
            continue;

        const bool first = strset_add(&told, winner) == 0;
        document_name(document, first ? ": " : "; ", winner);
        document_append(document, TONE_PLAIN, "%s", first ? " wins" : "");
        append_wins(document, wins, wins->won[i], axis);
    }
    if (winners->count > LISTED_MAX)
        document_append(document, TONE_PLAIN, "; and %zu more", winners->count - LISTED_MAX);
    if (wins->open) {
        document_append(document, TONE_PLAIN, "; no clear winner");
        append_wins(document, wins, 0, axis);
    }
}

static void tell(const struct page *page, struct ranking_span span, const char *group)
{
    struct document *document = page->document;
    AUTO(wins) struct wins wins = wins_of(page->naming, span);

    document_verdict(document, group ? TONE_NAME : TONE_PLAIN, "%s", group ? group : "");
    if (group)
        document_append(document, TONE_PLAIN, ": ");
    if (span.count == 1)
        tell_one(document, &wins);
    else if (wins.winners.list.count > 1)
        tell_changes(document, &wins);
    else
        tell_steady(document, &wins);
}

void rankings_headline(const struct page *page, struct ranking_span span)
{
    const struct naming *naming = page->naming;
    const struct axis *across = span.across, *groups = naming->grid.axes;
    AUTO(strset) struct strset found = {0};
    AUTO_FREE struct ranking *members = xcalloc(span.count, sizeof *members);

    /* Each of a harness's groups has rivals of its own. */
    if (axis_is_of_variants(across) || across == groups ||
        (!groups->varies && strlen(groups->values.list.items[0]) > LONE_GROUP_MAX)) {
        tell(page, span, NULL);
        return;
    }
    for (size_t i = 0; i < span.count; i++)
        strset_add(&found, naming_label(naming, groups, span.items[i].order[0].position));
    for (size_t g = 0; g < found.list.count && g < LISTED_MAX; g++) {
        size_t count = 0;

        for (size_t i = 0; i < span.count; i++)
            if (text_equal(naming_label(naming, groups, span.items[i].order[0].position),
                           found.list.items[g]))
                members[count++] = span.items[i];
        tell(page, (struct ranking_span){members, count, across}, found.list.items[g]);
    }
    if (found.list.count > LISTED_MAX)
        document_verdict(page->document, TONE_PLAIN, "and %zu more group%s",
                         found.list.count - LISTED_MAX, text_plural(found.list.count - LISTED_MAX));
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
    if (standing > ranking->order && !has_interval(standing))
        return verdict_names[VERDICT_INCONCLUSIVE];
    if (standing->place == 1 && shares_place(ranking, standing))
        return "tied";
    if (standing == ranking->order)
        return ranking_has_winner(ranking) ? "best" : "unopposed";
    return verdict_names[standing->comparison.verdict];
}

/* "median", or what else is ranked. */
static struct label figure_title(const struct page *page, struct ranking_span span)
{
    const struct measure first = ranked_measure(page, span.items->order->position);
    const char *statistic = first.statistic_name ? first.statistic_name : "median";
    bool named = !metric_has(first.metric->name, TRAIT_ELAPSED);

    for (size_t i = 1; i < span.count; i++)
        named &= text_equal(ranked_measure(page, span.items[i].order->position).metric->name,
                            first.metric->name);
    return named ? label_printf("%s %s", statistic, metric_words(first.metric->name))
                 : label_printf("%s", statistic);
}

static void add_standing(const struct page *page, struct table *table, const struct axis *across,
                         const char *title, const struct ranking *ranking,
                         const struct standing *standing)
{
    /* Beside a first whose median the clock cannot resolve, each is ranked by its mean. */
    const struct measure measure =
        text_equal(standing->comparison.metric, METRIC_MEAN_TIME)
            ? measure_named(page->run->benchmarks[standing->position], METRIC_MEAN_TIME)
            : ranked_measure(page, standing->position);
    const double value = measure_level(page->run->benchmarks[standing->position], &measure).center;
    const struct comparison *against =
        standing->place ? standing_against_best(ranking, standing) : NULL;
    const struct label place =
        label_printf("%zu%s", standing->place, shares_place(ranking, standing) ? "=" : "");
    const bool won = standing == ranking->order && ranking_has_winner(ranking);

    table_put(table, "#", 0, TONE_DIM, standing->place ? place.text : NULL);
    table_put(table, naming_axis(across), COLUMN_SHORTEN, TONE_NAME,
              naming_label(page->naming, across, standing->position));
    table_put(table, title, COLUMN_RIGHT, standing->place == 1 ? TONE_STRONG : TONE_PLAIN,
              isnan(value) ? NULL
                           : wording_value(measure.metric->name, value, measure.metric->unit,
                                           page->time_unit_ns)
                                 .text);
    table_put(table, "to best", COLUMN_RIGHT, TONE_PLAIN,
              against ? wording_ratio(against->ratio.center).text : NULL);
    table_put(table, "interval", COLUMN_EXTRA, TONE_PLAIN,
              against ? wording_ratios(against->ratio.low, against->ratio.high).text : NULL);
    table_put(table, "verdict", 0,
              won               ? TONE_GOOD
              : standing->place ? TONE_PLAIN
                                : TONE_BAD,
              standing_words(page->run, ranking, standing));
    /* The other views have the table of all results too. */
    if (page->brief)
        figures_costs(page, table, page->run->benchmarks[standing->position], measure.metric);
    table_end_row(table);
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

/* Only a ranking's first row says where it lies. */
void rankings_table(const struct page *page, struct ranking_span span)
{
    const struct grid *grid = &page->naming->grid;
    const struct label title = figure_title(page, span);
    AUTO_FREE bool *shown = xcalloc(grid->count, sizeof *shown);

    document_heading(page->document, "ranked by %s", naming_axis(span.across));

    struct table *table = document_table(page->document);
    for (size_t i = 0; i < grid->count; i++)
        shown[i] = span_varies(span, &grid->axes[i]);
    for (const struct ranking *ranking = span.items; ranking < span.items + span.count; ranking++) {
        for (const struct axis *axis = grid->axes; axis < grid->axes + grid->count; axis++)
            if (shown[axis - grid->axes])
                table_put(table, naming_axis(axis), axis->numeric ? COLUMN_RIGHT : COLUMN_SHORTEN,
                          TONE_NAME, naming_label(page->naming, axis, ranking->order->position));
        for (size_t row = 0; row < ranking->count; row++)
            add_standing(page, table, span.across, title.text, ranking, &ranking->order[row]);
    }
    add_evidence(page->document, page->run, span);
}
