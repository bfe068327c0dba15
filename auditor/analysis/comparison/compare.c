#include "auditor/analysis/comparison/compare.h"

#include "auditor/analysis/comparison/measure.h"
#include "auditor/analysis/comparison/together.h"
#include "auditor/stats/distributions.h"
#include "auditor/stats/order.h"
#include "auditor/stats/verdict.h"
#include "core/base/text.h"
#include "probes/harness/harness.h"

/* A change just below the threshold is "same", and can still be most of one just above it. */
#define EXPLAINING_PART 0.5

/* The largest change that the place of code, in its file or in memory, commonly makes. */
#define PLACEMENT_CHANGE 0.10

#define SAME_CODE_SHARE 0.01 /* of the error rate, for a change in identical code */
#define EXACT_SHARE 0.01     /* of a change: no machine is steady enough for a narrower interval */

#define TICK_JITTER 0.001 /* by which the readings of one number of ticks may differ */
#define TICKS_SAMPLES_MIN 20

/* One comparison to be made. */
struct task {
    const struct sides *sides;
    struct measure measure;
    bool primary;
    struct sharing sharing;
};

static enum obstacle_kind obstacle_in(const struct sides *sides, const struct side *side,
                                      const struct benchmark *benchmark, const struct metric *like)
{
    const struct metric *metric = like ? metric_counterpart(sides, benchmark, like) : NULL;

    if (benchmark->failed || benchmark->obstacle)
        return benchmark->failed ? OBSTACLE_FAILED : OBSTACLE_OWN;
    if (!like)
        return OBSTACLE_NONE;
    if (!metric || !sample_counts_of(metric).measured)
        return OBSTACLE_NO_SAMPLES;
    if (side_is_harness(side) && metric->count == 1 && metric != benchmark_size(benchmark) &&
        unit_quantity(metric->unit) != QUANTITY_TIME)
        return OBSTACLE_COUNTED_ONCE;
    return !text_equal(metric->unit, like->unit)                ? OBSTACLE_OTHER_UNIT
           : metric->higher_is_better != like->higher_is_better ? OBSTACLE_OTHER_DIRECTION
                                                                : OBSTACLE_NONE;
}

/* What the benchmark itself says of the obstacle; may be NULL. */
static char *words_of(enum obstacle_kind kind, const struct benchmark *benchmark,
                      const struct metric *like)
{
    const struct metric *metric =
        kind == OBSTACLE_NO_SAMPLES ? benchmark_find_metric(benchmark, like->name) : NULL;

    return metric && metric->note ? xasprintf(" (%s)", metric->note)
                                  : xstrdup(kind == OBSTACLE_OWN ? benchmark->obstacle : NULL);
}

/* `like` is a metric of the base, or NULL if that lacks it. `out_words` may be NULL. */
static struct obstacle obstacle_to(const struct sides *sides, const struct metric *like,
                                   char **out_words)
{
    const struct side *const both[] = {&sides->candidate, &sides->base};

    for (size_t s = 0; s < ARRAY_LEN(both); s++) {
        for (size_t i = 0; i < both[s]->count; i++) {
            const enum obstacle_kind kind = obstacle_in(sides, both[s], both[s]->items[i], like);

            if (out_words)
                *out_words = words_of(kind, both[s]->items[i], like);
            if (kind != OBSTACLE_NONE)
                return (struct obstacle){kind, both[s] == &sides->base, 0};
        }
    }
    return (struct obstacle){!like                          ? OBSTACLE_NO_METRIC
                             : sides_end_differently(sides) ? OBSTACLE_OTHER_EXITS
                                                            : OBSTACLE_NONE,
                             true, 0};
}

static struct comparison blank_for(const struct task *task)
{
    const struct sides *sides = task->sides;
    const struct metric *metric = task->measure.metric;
    const char *asked = sides->criteria.by ? sides->criteria.by : METRIC_WALL;
    AUTO_FREE char *name = metric && task->measure.statistic_name
                               ? xasprintf("%s:%s", metric->name, task->measure.statistic_name)
                               : xstrdup(metric ? metric->name : asked);
    struct comparison blank =
        comparison_make(sides->name, sides->base.items[0]->name, sides->candidate.items[0]->name,
                        name, metric ? metric->unit : "");

    blank.higher_is_better = metric && metric->higher_is_better;
    blank.primary = task->primary;
    blank.ignored = sides->ignored;
    blank.threshold = sides->criteria.threshold;
    blank.tolerance = sides->criteria.tolerance;
    blank.apart = task->sharing.obstacle;
    return blank;
}

static struct effect effect_of(const struct task *task, double alpha, struct inquiry *inquiry)
{
    const struct aim aim = {task->measure.statistic, alpha};
    struct effect effect = effect_of_sides(task->sides, task->measure.metric, &aim, inquiry);

    effect.ratio.high *= 1 + fmax(task->sharing.waits, 0);
    effect.ratio.low /= 1 - fmin(task->sharing.waits, 0);
    effect.coarse &= task->sharing.waits == 0;
    return effect;
}

static bool is_upper_bound(const struct task *task, const struct side *side)
{
    size_t bounded = 0, measured = 0;

    for (size_t i = 0; i < side->count; i++) {
        const struct sample_counts counts =
            sample_counts_of(metric_counterpart(task->sides, side->items[i], task->measure.metric));

        bounded += counts.bounded;
        measured += counts.measured;
    }
    return 2 * bounded > measured;
}

static bool differs_by_placement(const struct comparison *one)
{
    const struct interval *built = &one->as_built;

    return !verdict_is_change(one->verdict) &&
           verdict_is_change(verdict_of(built, one->threshold, one->higher_is_better)) &&
           (built->center < one->ratio.low || built->center > one->ratio.high);
}

static bool may_be_placement(const struct sides *sides, const struct comparison *one)
{
    const char *base = facts_text(sides->base.items[0]->workload, FACT_PROGRAM_SHA256);
    const char *candidate = facts_text(sides->candidate.items[0]->workload, FACT_PROGRAM_SHA256);

    return !one->layouts && verdict_is_change(one->verdict) && !unit_counts_things(one->unit) &&
           !ratio_matters(one->ratio.center, PLACEMENT_CHANGE) && base && candidate &&
           !text_equal(base, candidate);
}

static bool left_figures_unread(const struct sides *sides, const struct side *side)
{
    const char *by = sides->criteria.by;

    if (side->items[0]->own_name || (by && !statistic_parse(by, &(struct statistic){0})))
        return false;

    const struct finding *found = findings_find(&side->run->findings, "run.unrecognised");
    return found && found->status >= FINDING_WARN;
}

static bool ran_in_own_order(const struct sides *sides)
{
    const char *format = sides->base.run->format;

    return sides_share_variant(sides) && format && !harness_is_plain(format) &&
           !benchmark_was_driven(sides->base.items[0]);
}

static void add_advice(const struct task *task, struct comparison *out)
{
    const struct sides *sides = task->sides;

    /* The usual remedy is to interleave the sides, which those of one harness cannot be. */
    if (sides_share_variant(sides) && evidence_kind(out->evidence) == EVIDENCE_FLOOR)
        out->remedy = (struct remedy){REMEDY_REPEAT_HARNESS, RUN_PROCESSES_MAX};
    if (task->primary && ran_in_own_order(sides))
        out->remarks |= REMARK_OWN_ORDER;
    if (task->primary && differs_by_placement(out))
        out->remarks |= REMARK_PLACEMENT;
    if (task->primary && may_be_placement(sides, out))
        out->remarks |= REMARK_TWO_FILES;
    if (left_figures_unread(sides, &sides->base) || left_figures_unread(sides, &sides->candidate))
        out->remarks |= REMARK_UNREAD;
    if (task->sharing.waits != 0)
        out->remarks |= REMARK_WAITS_ADDED;
    if (task->primary && out->verdict == VERDICT_INCONCLUSIVE && interval_is_bounded(out->ratio) &&
        sides_share_run(sides) && sides->base.run->order == ORDER_INTERLEAVED &&
        together_would_suit(sides))
        out->remarks |= REMARK_SUITS_TOGETHER;
}

/*
 * A program can depend on more than the files that it opens, such as on their names. So an exact
 * change still counts, as does one that is both certain and large.
 */
static bool is_same_code(const struct task *task, const struct comparison *one, double alpha)
{
    const struct variant *base = task->sides->base.items[0]->variant;
    const struct variant *candidate = task->sides->candidate.items[0]->variant;

    if (!sides_share_run(task->sides) || !base || !candidate ||
        !text_equal(candidate->same_code_as, base->name) ||
        !text_equal(candidate->command, base->command) ||
        one->ratio.high - one->ratio.low <= EXACT_SHARE * fabs(one->ratio.center - 1))
        return false;

    const struct interval strict = effect_of(task, alpha * SAME_CODE_SHARE, NULL).ratio;
    return !verdict_is_change(verdict_of(&strict, PLACEMENT_CHANGE, false));
}

/* Its interval is one of `family` that must hold together. */
static struct comparison compare(const struct task *task, size_t family, struct inquiry *inquiry)
{
    const struct sides *sides = task->sides;
    const double whole = ALPHA * sides->criteria.error_share;
    const double alpha = whole / (double)family / fmax(1, (double)sides->criteria.sections);
    struct comparison out = blank_for(task);

    out.obstacle = obstacle_to(sides, task->measure.metric, &out.words);
    if (out.obstacle.kind != OBSTACLE_NONE)
        return out;

    struct effect effect = effect_of(task, alpha, inquiry);
    /* If the larger value is only an upper bound, the truth may lie on either side of the other. */
    if (is_upper_bound(task, effect.base_value >= effect.candidate_value ? &sides->base
                                                                         : &sides->candidate)) {
        out.base_value = effect.base_value;
        out.candidate_value = effect.candidate_value;
        out.confidence = 1 - alpha;
        out.obstacle.kind = OBSTACLE_UPPER_BOUNDS;
        return out;
    }
    verdict_record(&effect, alpha, &out);
    /* A pass needs every benchmark to clear, so this bound is not widened for their number. */
    if (task->primary && !is_upper_bound(task, &sides->base)) {
        const double loss =
            ratio_loss(effect_of(task, 2 * whole, inquiry).ratio, out.higher_is_better);

        out.loss_bound = isfinite(loss) ? loss : loss < 0 ? -1 : NAN;
    }
    if (task->primary && is_same_code(task, &out, alpha)) {
        out.verdict = VERDICT_SAME;
        out.loss_bound = 0;
        out.remedy = (struct remedy){0};
        out.remarks |= REMARK_SAME_CODE;
    } else {
        add_advice(task, &out);
    }
    return out;
}

/* Whether its median is one of a few ticks of the clock, which many samples share. */
static bool counts_ticks(const struct metric *metric)
{
    size_t count, ties = 0;
    double tick = INFINITY;

    if (!metric || metric->count < TICKS_SAMPLES_MIN || metric->summary_only ||
        metric->resolution > 0 || unit_quantity(metric->unit) != QUANTITY_TIME)
        return false;

    AUTO_FREE double *values = metric_measured(metric, &count);
    AUTO_FREE double *around = count ? values_sorted_around(values, count, count / 2) : NULL;
    const double middle = around ? around[count / 2] : 0;
    for (size_t i = 0; i < count; i++) {
        const double gap = fabs(values[i] - middle);

        ties += gap <= middle * TICK_JITTER;
        tick = gap <= middle * TICK_JITTER ? tick : fmin(tick, gap);
    }
    return count >= TICKS_SAMPLES_MIN && ties >= count / 10 && middle <= TICKS_COARSE * tick &&
           (middle == 0 || tick <= middle * (1 + TICK_JITTER));
}

/* A mean where any run's median is only a few ticks; else NULL, for the primary metric. */
static const char *finest_measure(const struct sides *sides)
{
    const struct side *const both[] = {&sides->base, &sides->candidate};
    bool all_have_mean = true, needs_mean = false, ticks = false;

    for (size_t s = 0; s < ARRAY_LEN(both); s++) {
        for (size_t i = 0; i < both[s]->count; i++) {
            const struct metric *first = benchmark_primary(both[s]->items[i]);
            const struct metric *mean = benchmark_find_metric(both[s]->items[i], METRIC_MEAN_TIME);

            all_have_mean &= mean != NULL;
            needs_mean |= mean && mean->count && first->count &&
                          first->samples->value == mean->samples->value;
            ticks |= both[s]->run->order != ORDER_TOGETHER && counts_ticks(first);
        }
    }
    return all_have_mean && needs_mean ? METRIC_MEAN_TIME : ticks ? "mean" : NULL;
}

static struct task primary_task(const struct sides *sides)
{
    const struct benchmark *base = sides->base.items[0];
    const char *by = sides->criteria.by;
    struct task task = {sides, measure_named(base, by ? by : finest_measure(sides)),
                        .primary = true};

    if (!sides_share_run(sides) || sides->base.run->order != ORDER_TOGETHER ||
        !together_goes_with(by))
        return task;
    task.sharing = together_review(sides);
    if (task.sharing.obstacle.kind == OBSTACLE_NONE)
        task.measure = measure_named(base, METRIC_CPU_TOGETHER);
    return task;
}

/* Beside a metric that --by chose, only a count by Valgrind is: the user has waited for it. */
static bool is_of_interest(const struct task *primary, const struct metric *metric)
{
    return metric != primary->measure.metric && !metric_has(metric->name, TRAIT_DIAGNOSTIC) &&
           (!primary->sides->criteria.by || text_equal(metric->unit, UNIT_SIMULATED)) &&
           obstacle_to(primary->sides, metric, NULL).kind == OBSTACLE_NONE;
}

/* The size of two programs is told where it differs, and once for all benchmarks of a harness. */
static bool is_news(const struct sides *sides, const struct metric *metric, const struct task *told,
                    size_t count)
{
    const struct benchmark *base = sides->base.items[0], *candidate = sides->candidate.items[0];
    const struct metric *other = benchmark_size(candidate);

    if (metric != benchmark_size(base) || !other)
        return true;

    bool news = metric->samples->value != other->samples->value;
    for (const struct task *task = told; news && task < told + count; task++)
        news = task->sides->base.items[0]->variant != base->variant ||
               task->sides->candidate.items[0]->variant != candidate->variant ||
               task->measure.metric != benchmark_size(task->sides->base.items[0]);
    return news;
}

/* Whether a time changed although the count of instructions did not. */
static bool leaves_unexplained(const struct comparison *count, const struct comparison *time)
{
    return unit_quantity(time->unit) == QUANTITY_TIME && verdict_is_change(time->verdict) &&
           metric_has(count->metric, TRAIT_PROFILED) && count->verdict == VERDICT_SAME &&
           (count->ratio.center - 1) / (time->ratio.center - 1) < EXPLAINING_PART;
}

static bool is_accepted(const struct sides *sides)
{
    const struct variant *base = sides->base.items[0]->variant;
    const struct variant *candidate = sides->candidate.items[0]->variant;

    return base && candidate &&
           criteria_accept(&sides->criteria, base->commit, candidate->commit, sides->name,
                           sides->candidate.run->suite.section);
}

void compare_matching(const struct matching *matching, struct inquiry *inquiry,
                      struct comparisons *out)
{
    AUTO_FREE struct task *tasks = NULL;
    size_t count = 0, primary = 0;

    for (size_t i = 0; i < matching->count; i++) {
        const struct task first = primary_task(&matching->items[i]);
        const struct benchmark *base = first.sides->base.items[0];

        *ARRAY_PUSH(tasks, count) = first;
        for (size_t j = 0; j < base->metric_count; j++)
            if (is_of_interest(&first, base->metrics[j]) &&
                is_news(first.sides, base->metrics[j], tasks, count))
                *ARRAY_PUSH(tasks, count) = (struct task){
                    .sides = first.sides, .measure = {base->metrics[j], STATISTIC_MEDIAN, NULL}};
    }
    /* The other metrics pay for their own number, and cost the primary ones no power. */
    for (const struct task *task = tasks; task != NULL && task < tasks + count; task++) {
        struct comparison *added =
            comparisons_add(out, compare(task, task->primary ? matching->count : count, inquiry));

        if (task->primary)
            primary = out->count - 1;
        else if (leaves_unexplained(added, &out->items[primary]))
            out->items[primary].remarks |= REMARK_SAME_INSTRUCTIONS;
        if (task->primary && is_accepted(task->sides) && comparison_was_measured(added))
            added->remarks |= REMARK_ACCEPTED;
    }
}

struct comparison compare_pair(const struct grid *grid, size_t base, size_t candidate, size_t among)
{
    AUTO(matching) struct matching pair = {0};
    struct criteria criteria = grid->run->criteria;

    criteria.error_share /= fmax(1, (double)among);
    match_pair(grid, base, candidate, &criteria, &pair);

    const struct task task = primary_task(pair.items);
    return compare(&task, 1, NULL);
}
