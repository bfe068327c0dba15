#include "reports/documents/machine/measure_view.h"

#include <math.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/noise/spin.h"

static double figure(const struct facts *facts, enum fact_id id)
{
    double value = NAN;

    facts_real(facts, id, &value);
    return value;
}

static struct label time_of(const struct facts *facts, enum fact_id id)
{
    return format_value(figure(facts, id), UNIT_NS);
}

static void view_resolution(struct document *document, const struct facts *facts)
{
    const double resolution = figure(facts, FACT_MEASURE_RESOLUTION);

    if (isnan(resolution))
        document_verdict(document, TONE_WARN, "the smallest resolvable difference is unknown: %s",
                         facts_get(facts, FACT_MEASURE_RESOLUTION)->reason);
    else
        document_verdict(document, TONE_STRONG,
                         "right now, %d interleaved rounds can resolve a difference of %s at best",
                         SPIN_RESOLUTION_ROUNDS, format_percent(resolution).text);
}

void measure_view(struct document *document, const struct facts *facts)
{
    const char *list = facts_text(facts, FACT_MEASURE_CPUS);
    const char *busiest = facts_text(facts, FACT_NOISE_BUSIEST);
    struct cpuset cpus;

    if (!facts_get(facts, FACT_MEASURE_RESOLUTION))
        return;
    if (facts_cpus(facts, FACT_MEASURE_CPUS, &cpus)) {
        document_heading(document, "measured on CPU%s %s",
                         text_plural((uint64_t)cpuset_count(&cpus)), list);
        document_field(document, "jitter", TONE_PLAIN, "%s of the time lost, up to %s at once",
                       format_percent(figure(facts, FACT_MEASURE_JITTER)).text,
                       time_of(facts, FACT_MEASURE_GAP).text);
        document_field(document, "clock speed", TONE_PLAIN, "varies by %s",
                       format_percent(figure(facts, FACT_MEASURE_SPEED_SPREAD)).text);
        document_field(document, "busiest", TONE_PLAIN, "%s",
                       !busiest   ? "n/a"
                       : *busiest ? busiest
                                  : "no other process reached 1% of a CPU");
        document_field(document, "calls", TONE_PLAIN, "direct %s, indirect %s, system %s",
                       time_of(facts, FACT_MEASURE_DIRECT_CALL).text,
                       time_of(facts, FACT_MEASURE_INDIRECT_CALL).text,
                       time_of(facts, FACT_MEASURE_SYSTEM_CALL).text);
    }
    view_resolution(document, facts);
}
