#include "probes/harness/obstacles.h"

#include <math.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/units.h"
#include "probes/harness/quantity.h"

#define RENAME "give each benchmark a name of its own, and keep unlike results in separate files"

/* A busy machine moves an average over many calls by two or three times. */
#define APART_RATIO 5

/* For a stated median that was rounded. */
#define MEDIAN_SLACK 0.01

/* The first obstacle is kept. */
PRINTF_LIKE(5, 6)
static void bar(struct run *run, struct benchmark *benchmark, const char *id, const char *fix,
                const char *format, ...)
{
    struct strbuf cause = {0};

    if (benchmark->doubt)
        return;
    STRBUF_ADD_ARGUMENTS(&cause, format);
    benchmark->doubt = strbuf_take(&cause);
    findings_add(&run->findings, id, FINDING_WARN, benchmark->doubt, NULL, fix)->benchmark =
        xstrdup(benchmark->name);
}

void obstacle_namesake(struct run *run, struct benchmark *benchmark)
{
    bar(run, benchmark, NAMESAKES, RENAME,
        "shares its name with another benchmark, and nothing says which is which");
}

void obstacle_if_apart(struct run *run, struct benchmark *benchmark, bool across_processes)
{
    const struct metric *metric = benchmark_primary(benchmark);

    if (!metric || metric->count < 2)
        return;

    const struct sample *last = &metric->samples[metric->count - 1], *before = last - 1;
    const double low = fmin(last->value, before->value), high = fmax(last->value, before->value);
    if (sample_is_measured(last) && sample_is_measured(before) &&
        (across_processes || last->process == before->process) && low > 0 &&
        high >= APART_RATIO * low)
        bar(run, benchmark, NAMESAKES, RENAME,
            "has results of %s and %s, which may be those of different benchmarks",
            format_value(before->value, metric->unit).text,
            format_value(last->value, metric->unit).text);
}

void obstacle_if_contradicted(struct run *run, struct benchmark *benchmark, size_t added,
                              struct claim claim)
{
    static const char id[] = "input.contradiction", fix[] = "use the file as the harness wrote it";
    const struct metric *metric = benchmark_primary(benchmark);
    const struct unit unit = unit_normal(claim.unit);
    const double median = unit_convert(&unit, claim.median);
    size_t below = 0, above = 0;

    if (!metric || !added || added > metric->count || benchmark->failed)
        return;
    for (size_t i = metric->count - added; i < metric->count; i++) {
        below += metric->samples[i].value < median - MEDIAN_SLACK * fabs(median);
        above += metric->samples[i].value > median + MEDIAN_SLACK * fabs(median);
    }
    if (claim.count > 0 && claim.count != (double)added)
        bar(run, benchmark, id, fix, "should have %.0f samples by its file, but has %zu",
            claim.count, added);
    else if (2 * below > added || 2 * above > added)
        bar(run, benchmark, id, fix,
            "has a median of %s by its file, but most of its samples are %s",
            format_value(median, metric->unit).text, below > above ? "lower" : "higher");
}
