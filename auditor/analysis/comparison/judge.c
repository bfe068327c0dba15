#include "auditor/analysis/comparison/judge.h"

#include "auditor/analysis/comparison/compare.h"
#include "auditor/analysis/comparison/conditions.h"
#include "auditor/analysis/comparison/gate.h"
#include "auditor/analysis/comparison/geomean.h"
#include "auditor/analysis/comparison/measure.h"
#include "auditor/stats/verdict.h"
#include "core/base/mask.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

static int check_measure(const struct matching *matching, const char *by, struct error *err)
{
    AUTO(strbuf) struct strbuf offered = {0};

    if (!by || !matching->count)
        return 0;
    for (size_t i = 0; i < matching->count; i++)
        if (benchmark_offers(matching->items[i].base.items[0], by) ||
            benchmark_offers(matching->items[i].candidate.items[0], by))
            return 0;
    const struct benchmark *first = matching->items[0].base.items[0];

    for (size_t i = 0; i < first->metric_count; i++)
        strbuf_printf(&offered, "%s, ", first->metrics[i]->name);
    return error_set(
        err, EINVAL,
        "no benchmark has the metric '%s'; --by takes %smean, min, a percentile such as "
        "p99, or METRIC:p99",
        by, strbuf_text(&offered));
}

static void list_ids(const struct runs *runs, struct strlist *out)
{
    for (size_t i = 0; i < runs->count; i++)
        strlist_add(out, runs->items[i]->id);
}

/* The one way to a judgement. Without a base, the question is about the candidate's variants. */
static int judge(struct inquiry *inquiry, const struct criteria *criteria, struct judgement *out)
{
    const struct runs *base = inquiry->base, *candidate = inquiry->candidate;
    AUTO(matching) struct matching matching = {0};

    if (base)
        match_runs(base, candidate, criteria, &matching);
    else
        match_variants(candidate->items[0], criteria, &matching);
    if (base && (inquiry->rc = check_measure(&matching, criteria->by, inquiry->err)) < 0)
        return inquiry->rc;
    out->question = base ? QUESTION_RUNS : QUESTION_VARIANTS;
    out->threshold = criteria->threshold;
    out->comparable = TRISTATE_YES;
    list_ids(base ? base : candidate, &out->base_runs);
    list_ids(candidate, &out->candidate_runs);
    strlist_extend(&out->only_base, &matching.only_base);
    strlist_extend(&out->only_candidate, &matching.only_candidate);
    strlist_extend(&out->missing, &matching.missing);
    compare_matching(&matching, base ? inquiry : NULL, &out->comparisons);
    if (base || geomean_has_one_candidate(candidate->items[0], &out->comparisons, criteria->across,
                                          &(const char *){NULL}))
        out->geomean = geomean_of(&matching, &out->comparisons, criteria->threshold);
    if (base && inquiry->rc == 0)
        inquiry->rc = conditions_compare(inquiry, &matching, criteria, out);
    if (criteria->gated)
        gate_decide(out, candidate);
    return inquiry->rc;
}

void judge_variants(const struct run *run, const struct criteria *criteria, struct judgement *out)
{
    judge(&(struct inquiry){.candidate = &(struct runs){(struct run **)&run, 1}}, criteria, out);
}

int judge_check(const struct runs *runs, const struct gate_options *given, struct error *err)
{
    AUTO(matching) struct matching matching = {0};

    for (size_t i = 0; i < runs->count; i++) {
        const struct criteria criteria = criteria_given(runs->items[i]->criteria, given);

        match_variants(runs->items[i], &criteria, &matching);
    }
    return check_measure(&matching, given->by, err);
}

int judge_runs(struct history *history, const struct runs *base, const struct runs *candidate,
               const struct criteria *criteria, struct judgement *out, struct error *err)
{
    if (!base->count || !candidate->count)
        return error_set(err, EINVAL, "a comparison needs a run on each side");
    return judge(
        &(struct inquiry){.history = history, .base = base, .candidate = candidate, .err = err},
        criteria, out);
}

/* The two runs' errors are independent. A new winner is a difference, however small. */
static struct comparison compare_ratios(const struct comparison *then, const struct comparison *now,
                                        double threshold)
{
    AUTO_FREE char *metric = xasprintf("its ratio in %s", metric_words(then->metric));
    struct comparison out =
        comparison_make(then->benchmark, then->candidate, then->candidate, metric, UNIT_RATIO);

    out.primary = true;
    out.higher_is_better = then->higher_is_better;
    out.threshold = threshold;
    out.base_value = then->ratio.center;
    out.obstacle.kind = OBSTACLE_NOT_RERUN;
    if (!now)
        return out;

    const struct interval a = then->ratio, b = now->ratio;
    const double ratio = b.center / a.center;
    const struct interval moved = {
        ratio, ratio / exp(hypot(log(b.center / b.low), log(a.high / a.center))),
        ratio * exp(hypot(log(b.high / b.center), log(a.center / a.low)))};
    const struct comparison *weaker = interval_is_bounded(a) ? now : then;
    out.candidate_value = b.center;
    out.ratio.center = isfinite(ratio) ? ratio : NAN;
    out.evidence = weaker->evidence;
    out.base_count = weaker->base_count;
    out.candidate_count = weaker->candidate_count;
    out.obstacle = weaker->obstacle;
    out.words = xstrdup(weaker->words);
    if (!interval_is_bounded(moved))
        return out;
    out.ratio = moved;
    out.remarks = REMARK_OF_RATIOS;
    out.confidence = fmin(then->confidence, now->confidence);
    out.verdict = verdict_is_change(then->verdict) && verdict_is_change(now->verdict) &&
                          then->verdict != now->verdict
                      ? now->verdict
                      : verdict_of(&moved, threshold, out.higher_is_better);
    return out;
}

/* Names may hold what changes from run to run, such as a revision's, so `hint` is tried first. */
static const struct comparison *find_again(const struct comparisons *list,
                                           const struct comparison *like, size_t hint)
{
    AUTO_FREE char *name = mask_text(like->candidate);

    for (size_t i = 0; i < list->count; i++) {
        const struct comparison *one = &list->items[(hint + i) % list->count];

        if (one->primary && text_equal(one->candidate, name))
            return one;
    }
    return NULL;
}

static void add_ratios(const struct run *then, const struct run *now, const char *by,
                       struct judgement *out)
{
    const struct criteria old = criteria_given(then->criteria, &(struct gate_options){.by = by});
    AUTO(judgement) struct judgement first = {0};

    judge_variants(then, &old, &first);
    for (size_t i = 0; i < first.comparisons.count; i++) {
        const struct comparison *one = &first.comparisons.items[i];

        if (comparison_is_gated(one))
            comparisons_add(&out->ratios,
                            compare_ratios(one, find_again(&now->judgement.comparisons, one, i),
                                           out->threshold));
    }
}

int judge_reproduction(struct history *history, struct run *then, struct run *now,
                       const struct criteria *criteria, bool absolute, struct judgement *out,
                       struct error *err)
{
    const struct runs rerun = {&now, 1};
    const int rc = judge_runs(history, &(struct runs){&then, 1}, &rerun, criteria, out, err);

    if (!absolute)
        add_ratios(then, now, criteria->by, out);
    out->question = QUESTION_REPRODUCTION;
    gate_decide(out, &rerun);
    return rc;
}
