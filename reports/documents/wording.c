#include "reports/documents/wording.h"

#include <math.h>
#include <string.h>

#include "core/base/text.h"

/* From here on a factor reads better than a percentage: in a table, and in a sentence. */
#define TABLE_FACTOR_MIN 10.0
#define SENTENCE_FACTOR_MIN 1.1

struct scale wording_scale(double typical, const char *unit, double time_unit_ns)
{
    return scale_for(
        time_unit_ns > 0 && unit_quantity(unit) == QUANTITY_TIME ? time_unit_ns : typical, unit);
}

struct label wording_figure(double value, double typical, const struct scale *scale)
{
    struct label model = format_number(typical / scale->divisor);
    const char *point = strchr(model.text, '.');
    double scaled = value / scale->divisor;
    int decimals = point ? (int)strlen(point + 1) : 0;

    if (!isfinite(value) || fabs(scaled) >= 1e15 || strchr(model.text, 'e'))
        return format_number(scaled);
    if (scale->divisor == 1 && value == floor(value) && typical == floor(typical))
        return label_printf("%.0f", value);
    /* What is not zero must not look like it. */
    if (fabs(scaled) < pow(10, -decimals))
        return label_printf("%.2g", scaled);
    return label_printf("%.*f", decimals, scaled);
}

struct label wording_quantity(double value, double typical, const struct scale *scale)
{
    struct label figure = wording_figure(value, typical, scale);

    if (!isfinite(value) || !*scale->suffix.text)
        return figure;
    return label_printf("%s %s", figure.text, scale->suffix.text);
}

struct label wording_range(double low, double high, double typical, const struct scale *scale)
{
    if (!isfinite(low) || !isfinite(high))
        return label_printf("n/a");
    return label_printf("%s to %s", wording_figure(low, typical, scale).text,
                        wording_quantity(high, typical, scale).text);
}

struct label wording_median_range(const struct summary *summary, const struct scale *scale)
{
    return wording_range(summary->median_low, summary->median_high, summary->median, scale);
}

struct label wording_value(const char *metric, double value, const char *unit, double time_unit_ns)
{
    struct scale scale = wording_scale(value, unit, time_unit_ns);

    if (metric_has(metric, TRAIT_FRACTION))
        return format_percent(value);
    return format_scaled(value, &scale);
}

static struct label factor(double ratio)
{
    return label_printf(ratio >= 99.95 && ratio < 1e9 ? "%.0f×" : "%#.3g×", ratio);
}

struct label wording_ratio(double ratio)
{
    if (!isfinite(ratio))
        return label_printf("n/a");
    return ratio >= 1 && ratio < SENTENCE_FACTOR_MIN ? label_printf("%.3f×", ratio) : factor(ratio);
}

struct label wording_ratios(double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return label_printf("n/a");
    return label_printf("%s to %s", wording_ratio(low).text, wording_ratio(high).text);
}

static bool needs_factor(double ratio)
{
    return isfinite(ratio) && (ratio >= TABLE_FACTOR_MIN || (ratio > 0 && ratio < 0.001));
}

struct label wording_change(double ratio)
{
    return needs_factor(ratio) ? factor(ratio) : format_change(ratio);
}

struct change_words wording_estimate(struct interval ratio)
{
    if (needs_factor(ratio.center) || needs_factor(ratio.low) || needs_factor(ratio.high))
        return (struct change_words){wording_ratio(ratio.center),
                                     wording_ratios(ratio.low, ratio.high)};
    return (struct change_words){format_change(ratio.center),
                                 interval_is_bounded(ratio)
                                     ? label_printf("%s to %s", format_change(ratio.low).text,
                                                    format_change(ratio.high).text)
                                     : label_printf("n/a")};
}

struct label wording_difference(double ratio, const char *unit, bool higher_is_better)
{
    bool timed = unit_is_duration(unit, higher_is_better);
    const char *more = timed ? "slower" : "higher", *less = timed ? "faster" : "lower";
    double times = fmax(ratio, 1 / ratio);

    if (!isfinite(ratio))
        return label_printf("different");
    return label_printf("%s %s",
                        ratio > 0 && times >= SENTENCE_FACTOR_MIN
                            ? factor(times).text
                            : format_percent(fabs(ratio - 1)).text,
                        ratio > 1 ? more : less);
}

struct label wording_difference_interval(struct interval ratio)
{
    const double sign = ratio.center > 1 ? 1 : -1;
    const double near = sign > 0 ? ratio.low : ratio.high, far = sign > 0 ? ratio.high : ratio.low;

    if (fmax(ratio.center, 1 / ratio.center) >= SENTENCE_FACTOR_MIN)
        return wording_ratios(pow(near, sign), pow(far, sign));
    return label_printf("%s to %s", format_percent(sign * (near - 1)).text,
                        format_percent(sign * (far - 1)).text);
}

const char *wording_exactness(const struct metric *metric)
{
    const struct sample_counts counts = sample_counts_of(metric);

    return counts.scaled ? " (scaled)" : 2 * counts.bounded > counts.measured ? " (at most)" : "";
}

struct label wording_samples(const struct run *run, const struct metric *metric)
{
    struct sample_counts counts = sample_counts_of(metric);
    const char *plural = text_plural(counts.measured);

    if (metric->summary_only)
        return label_printf("%zu figure%s from the harness", counts.measured, plural);
    if (counts.processes == counts.measured && run->kind != KIND_IMPORT)
        return label_printf("%zu run%s", counts.measured, plural);
    if (counts.processes < 2 || counts.processes == counts.measured)
        return label_printf("%zu sample%s", counts.measured, plural);
    return label_printf("%zu samples from %zu processes", counts.measured, counts.processes);
}

enum tone verdict_tone(enum verdict verdict)
{
    static const enum tone tones[VERDICT_COUNT] = {
        [VERDICT_INCONCLUSIVE] = TONE_WARN,
        [VERDICT_SAME] = TONE_ACCENT,
        [VERDICT_BETTER] = TONE_GOOD,
        [VERDICT_WORSE] = TONE_BAD,
    };

    return tones[verdict];
}

enum tone gate_tone(enum gate_outcome outcome)
{
    return outcome == GATE_PASS ? TONE_GOOD : outcome == GATE_FAIL ? TONE_BAD : TONE_WARN;
}
