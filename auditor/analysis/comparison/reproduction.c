#include "auditor/analysis/comparison/reproduction.h"

#include <math.h>
#include <stdio.h>

#include "auditor/analysis/comparison/gate.h"
#include "auditor/stats/verdict.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/units.h"

#define NAME REASON_NAME

const char *const reproduction_answer_names[] = {"inconclusive", "reproduced", "not_reproduced"};

static bool is_different(const struct comparison *comparison)
{
    return verdict_is_change(comparison->verdict);
}

static bool is_off(const struct comparison *comparison)
{
    return !(fabs(comparison->ratio - 1) <= comparison->threshold) || isnan(comparison->ci_high);
}

/* The two runs' errors are independent. A new winner is a difference, however small. */
static void judge_ratio(const struct comparison *then, const struct comparison *now,
                        struct comparison *out)
{
    const double ratio = now->ratio / then->ratio;
    const struct interval moved = {
        ratio, ratio / exp(hypot(log(now->ratio / now->ci_low), log(then->ci_high / then->ratio))),
        ratio * exp(hypot(log(now->ci_high / now->ratio), log(then->ratio / then->ci_low)))};

    out->candidate_value = now->ratio;
    out->ratio = isfinite(ratio) ? ratio : NAN;
    out->evidence = now->evidence;
    text_set(&out->reason, (isnan(then->ci_high) ? then : now)->reason);
    if (!isfinite(moved.low + moved.high))
        return;
    out->ci_low = moved.low;
    out->ci_high = moved.high;
    out->confidence = fmin(then->confidence, now->confidence);
    out->verdict = is_different(then) && is_different(now) && then->verdict != now->verdict
                       ? now->verdict
                       : verdict_of(&moved, out->threshold, out->higher_is_better);
    text_set(&out->reason, "the intervals of both runs");
}

/* Names may hold what changes from run to run, such as a revision's, so `hint` is tried first. */
static const struct comparison *find_again(const struct comparisons *list,
                                           const struct comparison *like, size_t hint)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[(hint + i) % list->count];

        if (one->primary && text_equal(one->candidate, like->candidate))
            return one;
    }
    return NULL;
}

void reproduction_compare_ratios(struct run_comparison *comparison, const char *by)
{
    const struct gate_options given = {.by = by};
    SCOPED(run_comparison) then = compare_variants(&comparison->base, &given);
    SCOPED(run_comparison) now = compare_variants(&comparison->candidate, &given);

    for (size_t i = 0; i < then->comparisons.count; i++) {
        const struct comparison *first = &then->comparisons.items[i];

        if (!comparison_is_gated(first))
            continue;

        const struct comparison *again = find_again(&now->comparisons, first, i);
        AUTO_FREE char *metric = xasprintf("its ratio in %s", first->metric);
        struct comparison *added =
            comparisons_add(&comparison->ratios, first->benchmark, first->candidate,
                            first->candidate, metric, UNIT_RATIO);
        added->primary = true;
        added->higher_is_better = first->higher_is_better;
        added->threshold = comparison->threshold;
        added->base_value = first->ratio;
        if (again)
            judge_ratio(first, again, added);
        else
            added->reason = xstrdup("the rerun lacks it");
    }
}

/* The least change that shows: one beyond both the threshold and the arm of the interval. */
static double resolution_of(const struct comparisons *list)
{
    double widest = NAN;

    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[i];

        if (!comparison_is_gated(one))
            continue;
        if (!(one->ci_low > 0))
            return NAN;
        widest = fmax(widest, fmax(one->threshold, one->ratio / one->ci_low - 1));
    }
    return widest;
}

PRINTF_LIKE(3, 4)
static struct reproduction conclude(enum reproduction_answer answer, double resolution,
                                    const char *format, ...)
{
    struct reproduction result = {.answer = answer, .resolution = resolution};
    AUTO(strbuf) struct strbuf reason = {0};

    STRBUF_ADD_ARGUMENTS(&reason, format);
    if (isnan(resolution))
        strbuf_add(&reason, "; there is no telling how small a change it could have seen");
    else
        strbuf_printf(&reason, "; the smallest change that it could have seen is %s",
                      format_percent(resolution).text);
    snprintf(result.reason, sizeof result.reason, "%s", strbuf_text(&reason));
    return result;
}

struct reproduction reproduction_judge(const struct run_comparison *comparison)
{
    const struct comparisons *list = run_comparison_judged(comparison);
    const struct selection different = comparisons_select(list, is_different);
    const struct selection off = comparisons_select(list, is_off);
    const struct label threshold = format_percent(comparison->threshold);
    const double resolution = resolution_of(list);

    if (runs_find(&comparison->candidate, run_is_unfinished))
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun is incomplete");
    if (different.first)
        return conclude(REPRODUCTION_NOT_REPRODUCED, resolution, NAME " is %s: " NAME " %s%s",
                        different.first->candidate, verdict_names[different.first->verdict],
                        different.first->metric, reason_change(different.first).text,
                        reason_more(different.count).text);
    if (comparison->missing.count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun lacks " NAME "%s",
                        comparison->missing.items[0], reason_more(comparison->missing.count).text);
    if (runs_find(&comparison->candidate, run_has_failure) || !list->count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "the rerun failed");
    if (!comparisons_select(list, comparison_is_gated).count)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "--limit leaves nothing to judge");
    if (off.first && isnan(off.first->ci_high))
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution, "no verdict on " NAME "%s: %s",
                        off.first->candidate, reason_more(off.count).text, off.first->reason);
    if (off.first)
        return conclude(REPRODUCTION_INCONCLUSIVE, resolution,
                        NAME " moved %s%s, which is beyond %s but may be noise",
                        off.first->candidate, reason_change(off.first).text,
                        reason_more(off.count).text, threshold.text);
    return conclude(REPRODUCTION_REPRODUCED, resolution, "every %s is within %s",
                    comparison->ratios.count ? "ratio between the variants" : "result",
                    threshold.text);
}
