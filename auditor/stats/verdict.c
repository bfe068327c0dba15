#include "auditor/stats/verdict.h"

#include "auditor/stats/distributions.h"
#include "core/model/benchmark.h"

enum {
    /* An estimate that needs more than this many times the work is too near the threshold. */
    EFFORT_MAX = 100,
    LAYOUTS_ADVISED_MAX = 1000,
};

/* An interval that just fits decides every second time; at this share of the room, 4 times in 5. */
#define ROOM_SHARE 0.7

double look_share(unsigned number)
{
    return (1 - LOOK_LAST_SHARE) / (number * (number + 1.0));
}

bool ratio_matters(double ratio, double threshold)
{
    return ratio > 1 + threshold || ratio < 1 - threshold;
}

enum verdict verdict_of(const struct interval *ratio, double threshold, bool higher_is_better)
{
    if (ratio->low >= 1 - threshold && ratio->high <= 1 + threshold)
        return VERDICT_SAME;
    if (!(ratio->low > 1 || ratio->high < 1) || !ratio_matters(ratio->center, threshold))
        return VERDICT_INCONCLUSIVE;
    return (ratio->center > 1) == higher_is_better ? VERDICT_BETTER : VERDICT_WORSE;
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

static struct remedy remedy_for(const struct effect *effect, double threshold)
{
    const enum evidence evidence = effect->evidence;
    const size_t count =
        effect->base_count < effect->candidate_count ? effect->base_count : effect->candidate_count;
    const double needed = (double)count_needed(&effect->ratio, count, threshold);
    const double reach = fmax(effect->ratio.high - 1, 1 - effect->ratio.low);
    const double layouts = (double)count_needed(&effect->ratio, effect->layouts, threshold);

    if (evidence == EVIDENCE_NONE)
        return (struct remedy){REMEDY_TAIL, 0};
    if (effect->coarse)
        return (struct remedy){REMEDY_DIGITS, 0};
    if (evidence == EVIDENCE_SINGLE)
        return (struct remedy){REMEDY_PROCESSES, RUN_PROCESSES_MAX};
    if (evidence == EVIDENCE_SPOILT)
        return (struct remedy){REMEDY_QUIET, 0};
    if (effect->drifts)
        return (struct remedy){REMEDY_ALTERNATE, 0};
    if (effect->count_needed)
        return (struct remedy){REMEDY_SECOND_MODE, (double)effect->count_needed};
    if (evidence == EVIDENCE_BLOCKS)
        return (struct remedy){REMEDY_SHARED_SETUP, 0};
    if (evidence == EVIDENCE_FLOOR || (evidence == EVIDENCE_PROCESSES && count < RUN_PROCESSES_MAX))
        return (struct remedy){REMEDY_PROCESSES, RUN_PROCESSES_MAX};
    if (evidence_kind(evidence) != EVIDENCE_ROUNDS)
        return evidence == EVIDENCE_RUNS && needed ? (struct remedy){REMEDY_RUNS, needed}
                                                   : (struct remedy){REMEDY_INTERLEAVE, 0};
    if (effect->layouts && layouts && layouts <= LAYOUTS_ADVISED_MAX)
        return (struct remedy){REMEDY_LAYOUTS, ceil(layouts / LAYOUT_SET) * LAYOUT_SET};
    if (needed && !effect->layouts)
        return (struct remedy){
            evidence == EVIDENCE_TOGETHER ? REMEDY_ROUNDS_TOGETHER : REMEDY_ROUNDS, needed};
    return reach <= FLOOR_CHANGE ? (struct remedy){REMEDY_THRESHOLD, ceil(reach * 1000) / 10}
                                 : (struct remedy){REMEDY_SOME_ROUNDS, 0};
}

/* Whatever method gave the interval: the error with which Student's would be as wide. */
static double error_of(const struct interval *ratio, double alpha, double freedom)
{
    const double width =
        ratio->low > 0 ? log(ratio->high / ratio->low) : (ratio->high - ratio->low) / ratio->center;

    return isfinite(width) ? width / 2 / student_critical(alpha, freedom) : NAN;
}

void verdict_record(const struct effect *effect, double alpha, struct comparison *out)
{
    const struct interval *ratio = &effect->ratio;

    out->base_value = effect->base_value;
    out->candidate_value = effect->candidate_value;
    out->ratio = interval_is_bounded(*ratio) ? *ratio : INTERVAL_UNKNOWN;
    out->ratio.center = isfinite(ratio->center) ? ratio->center : NAN;
    /* The ratio of pairs is not that of the medians, and the values must tell the same story. */
    if (out->base_value > 0 &&
        fabs(out->candidate_value / out->base_value / out->ratio.center - 1) > 1e-9)
        out->candidate_value = out->base_value * out->ratio.center;
    /* Without logarithms an interval can reach below what a count or a time can be. */
    if (out->ratio.low < 0 && out->ratio.center >= 0 && effect->base_value > 0 &&
        effect->candidate_value >= 0)
        out->ratio.low = 0;
    out->confidence = 1 - alpha;
    out->freedom = fmax(effect->freedom, 1);
    out->error = error_of(&out->ratio, alpha, out->freedom);
    out->evidence = effect->evidence;
    out->base_count = effect->base_count;
    out->candidate_count = effect->candidate_count;
    out->layouts = effect->layouts;
    out->as_built = effect->layouts ? effect->as_built : INTERVAL_UNKNOWN;
    out->floor = effect->floor;
    out->drift = effect->drift;
    out->remarks |=
        (effect->averaged ? REMARK_AVERAGED : 0) | (isinf(ratio->center) ? REMARK_FROM_ZERO : 0);
    if (!effect->layouts &&
        (effect->candidate_value - effect->base_value) * (ratio->center - 1) < 0)
        out->remarks |= REMARK_MEDIANS_DISAGREE;
    out->verdict = verdict_of(ratio, out->threshold, out->higher_is_better);
    if (effect->evidence == EVIDENCE_NONE)
        out->obstacle.kind = OBSTACLE_FEW_SAMPLES;
    if (out->verdict == VERDICT_INCONCLUSIVE)
        out->remedy = remedy_for(effect, out->threshold);
}
