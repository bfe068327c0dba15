/* The words for figures and verdicts, so that every view uses the same ones. */
#pragma once

#include "core/base/units.h"
#include "core/model/run.h"
#include "reports/documents/document.h"

/* Like scale_for; but unless `time_unit_ns` is 0, a time is shown in that unit. */
struct scale wording_scale(double typical, const char *unit, double time_unit_ns);

/* Without its suffix, and with as many decimals as `typical` gets: for figures read together. */
struct label wording_figure(double value, double typical, const struct scale *scale);

/* The same with the suffix. */
struct label wording_quantity(double value, double typical, const struct scale *scale);

/* "12.31 to 12.40 ms"; "n/a" if an end is unknown. */
struct label wording_range(double low, double high, double typical, const struct scale *scale);

/* The same for a median's interval. */
struct label wording_median_range(const struct summary *summary, const struct scale *scale);

/* A value of a metric on a scale of its own; a miss rate as a percentage. */
struct label wording_value(const char *metric, double value, const char *unit, double time_unit_ns);

/* "+4.2%", or "12.3×" where a percentage would be hard to read. */
struct label wording_change(double ratio);

/* A change and its interval, both in one of those ways. */
struct change_words {
    struct label change, interval;
};

struct change_words wording_estimate(struct interval ratio);

/* "1.042×", "12.3×"; and two of those. */
struct label wording_ratio(double ratio);
struct label wording_ratios(double low, double high);

/* "2.44× faster", "4.2% slower", "12% higher". */
struct label wording_difference(double ratio, const char *unit, bool higher_is_better);

/* Its interval, in the same way and direction: "2.40× to 2.48×". */
struct label wording_difference_interval(struct interval ratio);

/* What follows a figure that is not exact: " (scaled)", " (at most)"; else "". */
const char *wording_exactness(const struct metric *metric);

/* "100 runs", "500 samples from 5 processes". */
struct label wording_samples(const struct run *run, const struct metric *metric);

enum tone verdict_tone(enum verdict verdict);
enum tone gate_tone(enum gate_outcome outcome);
