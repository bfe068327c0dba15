#include "auditor/stats/verdict.h"

#include <math.h>

#include "auditor/stats/distributions.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/units.h"

enum {
    /* An estimate that needs more than this many times the work is too near the threshold. */
    EFFORT_MAX = 100
};

/* An interval that just fits decides every second time; at this share of the room, 4 times in 5. */
#define ROOM_SHARE 0.7

static const struct {
    enum evidence evidence;
    const char *units; /* what is counted */
} bases[] = {
    [BASIS_NONE] = {EVIDENCE_NONE, NULL},
    [BASIS_ROUNDS] = {EVIDENCE_ROUNDS, "interleaved rounds"},
    [BASIS_BLOCKS] = {EVIDENCE_ROUNDS, "shuffled blocks"},
    [BASIS_TOGETHER] = {EVIDENCE_ROUNDS, "rounds together on one CPU, by CPU time"},
    [BASIS_SAMPLES] = {EVIDENCE_ROUNDS, "interleaved samples"},
    [BASIS_RUNS] = {EVIDENCE_RUNS, "runs"},
    [BASIS_PEERS] = {EVIDENCE_RUNS, "runs"},
    [BASIS_PROCESSES] = {EVIDENCE_PROCESSES, "processes"},
    [BASIS_CONSTANT] = {EVIDENCE_PROCESSES, "processes"},
    [BASIS_FLOOR] = {EVIDENCE_FLOOR, "processes"},
    [BASIS_SPOILT] = {EVIDENCE_FLOOR, "processes"},
};

enum verdict verdict_of(const struct interval *ratio, double threshold, bool higher_is_better)
{
    if (ratio->low >= 1 - threshold && ratio->high <= 1 + threshold)
        return VERDICT_SAME;
    if (ratio->low > 1 && ratio->center > 1 + threshold)
        return higher_is_better ? VERDICT_BETTER : VERDICT_WORSE;
    if (ratio->high < 1 && ratio->center < 1 - threshold)
        return higher_is_better ? VERDICT_WORSE : VERDICT_BETTER;
    return VERDICT_INCONCLUSIVE;
}

static void tell_evidence(const struct effect *effect, struct strbuf *out)
{
    const char *units = bases[effect->basis].units;

    if (effect->basis == BASIS_NONE)
        strbuf_add(out, "too few samples");
    else if (effect->basis == BASIS_CONSTANT)
        strbuf_add(out, "a count that did not vary");
    else if (effect->basis == BASIS_PEERS)
        strbuf_printf(out, "the spread of %zu other runs like the base", effect->base_count);
    else if (effect->basis == BASIS_FLOOR)
        strbuf_printf(out, "too few processes to show their spread, so a change counts from %s",
                      format_percent(round(effect->floor * 100) / 100).text);
    else if (effect->basis == BASIS_SPOILT)
        strbuf_add(out, "too few processes to show their spread, and noise spoilt a run");
    else if (bases[effect->basis].evidence == EVIDENCE_ROUNDS)
        strbuf_printf(out, "%zu %s", effect->candidate_count, units);
    else if (effect->base_count == effect->candidate_count)
        strbuf_printf(out, "%zu %s a side", effect->base_count, units);
    else
        strbuf_printf(out, "%zu and %zu %s", effect->base_count, effect->candidate_count, units);
}

static void tell_drift(const struct effect *effect, struct strbuf *out)
{
    if (!effect->drifts || bases[effect->basis].evidence == EVIDENCE_FLOOR)
        return;
    if (effect->floor > 0)
        strbuf_printf(out, ", and a machine of unknown drift, so a change counts from %s",
                      format_percent(round(effect->floor * 100) / 100).text);
    else
        strbuf_printf(out, ", and the drift of %s in the machine's history",
                      format_percent(effect->drift).text);
}

/* Two significant digits: it is only a forecast. */
static size_t rounded_up(double count)
{
    double unit = pow(10, fmax(0, floor(log10(count)) - 1));

    return (size_t)(ceil(count / unit) * unit);
}

/* How many would give a verdict if the estimate and the spread stayed; 0 if far too many. */
static size_t count_needed(const struct interval *ratio, size_t count, double threshold)
{
    double change = fabs(ratio->center - 1);
    double arm = ratio->center > 1 ? ratio->center - ratio->low : ratio->high - ratio->center;
    double room = ROOM_SHARE * (change > threshold ? change : threshold - change);
    double n = fmax(2, (double)count);
    double spread = arm * sqrt(n) / student_critical(ALPHA, n - 1), most = n * EFFORT_MAX;

    if (!isnormal(spread))
        return 0;
    do
        n = ceil(n * 1.1);
    while (n <= most && !(student_p(room * sqrt(n) / spread, n - 1) < ALPHA));
    return n <= most ? rounded_up(n) : 0;
}

static void tell_remedy(const struct effect *effect, double threshold, struct strbuf *out)
{
    size_t count =
        effect->base_count < effect->candidate_count ? effect->base_count : effect->candidate_count;
    size_t needed = count_needed(&effect->ratio, count, threshold);
    double reach = fmax(effect->ratio.high - 1, 1 - effect->ratio.low);
    bool rounds = effect->basis == BASIS_ROUNDS || effect->basis == BASIS_SAMPLES ||
                  effect->basis == BASIS_TOGETHER;

    if (effect->basis == BASIS_NONE)
        strbuf_add(out, "a percentile needs samples beyond it, as p99 needs 100");
    else if (effect->coarse)
        strbuf_add(out, "the figures are printed with too few digits; choose a finer unit in the "
                        "harness, or read its JSON with `--results`");
    else if (effect->basis == BASIS_SPOILT)
        strbuf_add(out, "to settle it, measure again when the machine is quiet");
    else if (effect->drifts)
        strbuf_add(out,
                   "to settle it, interleave both in one run, or alternate several runs a side");
    else if (effect->count_needed)
        strbuf_printf(out,
                      "among so many comparisons a second mode could explain it; to settle it, "
                      "measure %zu %s a side",
                      effect->count_needed,
                      bases[effect->basis].evidence == EVIDENCE_RUNS ? "runs"
                      : effect->basis == BASIS_BLOCKS                ? "blocks"
                                                                     : "processes");
    else if (effect->basis == BASIS_TOGETHER && needed)
        strbuf_printf(out, "about %zu would settle it (`--max-time`)", needed);
    else if (rounds && needed)
        strbuf_printf(out, "about %zu would settle it (`-r %zu`)", needed, needed);
    else if (rounds && reach <= FLOOR_CHANGE)
        strbuf_printf(out, "more will hardly settle it, but `--threshold %g` calls it the same",
                      ceil(reach * 1000) / 10);
    else if (rounds)
        strbuf_add(out, "more rounds may settle it (`-r`)");
    else if (effect->basis == BASIS_BLOCKS)
        strbuf_add(out, "to settle it, build the variants side by side and share one `--setup`");
    else if (effect->basis == BASIS_FLOOR ||
             (effect->basis == BASIS_PROCESSES && count < RUN_PROCESSES_MAX))
        strbuf_printf(out, "to settle it, measure %d processes a side (`-r %d`) or several runs",
                      RUN_PROCESSES_MAX, RUN_PROCESSES_MAX);
    else if (effect->basis == BASIS_RUNS && needed)
        strbuf_printf(out, "about %zu runs a side would settle it, or interleaving both in one run",
                      needed);
    else
        strbuf_add(out, "to settle it, interleave both in one run, or compare several runs a side");
}

static double finite_or_nan(double value)
{
    return isfinite(value) ? value : NAN;
}

void verdict_record(const struct effect *effect, double threshold, struct comparison *out)
{
    AUTO(strbuf) struct strbuf reason = {0};
    bool bounded = isfinite(effect->ratio.low) && isfinite(effect->ratio.high);

    out->base_value = effect->base_value;
    out->candidate_value = effect->candidate_value;
    out->ratio = finite_or_nan(effect->ratio.center);
    /* The ratio of pairs is not that of the medians, and the values must tell the same story. */
    if (out->base_value > 0 && fabs(out->candidate_value / out->base_value / out->ratio - 1) > 1e-9)
        out->candidate_value = out->base_value * out->ratio;
    out->ci_low = bounded ? effect->ratio.low : NAN;
    out->ci_high = bounded ? effect->ratio.high : NAN;
    /* Without logarithms an interval can reach below what a count or a time can be. */
    if (out->ci_low < 0 && out->ratio >= 0 && effect->base_value > 0 &&
        effect->candidate_value >= 0)
        out->ci_low = 0;
    out->verdict = verdict_of(&effect->ratio, threshold, out->higher_is_better);
    out->evidence = bases[effect->basis].evidence;
    tell_evidence(effect, &reason);
    if (effect->averaged)
        strbuf_add(&reason, " (the values are geometric means)");
    tell_drift(effect, &reason);
    if ((effect->candidate_value - effect->base_value) * (effect->ratio.center - 1) < 0)
        strbuf_add(&reason, " (judged round by round; the medians alone lean the other way)");
    if (isinf(effect->ratio.center))
        strbuf_add(&reason, "; a change from 0 has no ratio");
    if (out->verdict == VERDICT_INCONCLUSIVE) {
        strbuf_add(&reason, "; ");
        tell_remedy(effect, threshold, &reason);
    }
    text_set(&out->reason, strbuf_text(&reason));
}
