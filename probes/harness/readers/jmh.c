#include "probes/harness/readers/jmh.h"

#include <string.h>

#define DOT "\u00b7"

char *jmh_name(const char *method, const char *mode, const struct pairs *parameters)
{
    AUTO_FREE char *name = xasprintf("%s:%s", method, mode);

    return name_with_parameters(name, parameters);
}

struct figure jmh_primary(double value, const char *unit)
{
    return (struct figure){.metric = text_starts(unit, "ops/") ? METRIC_THROUGHPUT : METRIC_TIME,
                           .value = value,
                           .unit = unit};
}

struct figure jmh_secondary(const char *method, const char *label, double value, const char *unit)
{
    const char *dot = strrchr(method, '.');
    const char *own = text_after(label, dot ? dot + 1 : method);
    const char *bare = text_after(own ? own : label, DOT);
    struct figure figure = {.metric = bare ? bare : label, .value = value, .unit = unit};

    /* A rate of allocation is a cost, and its megabytes are binary. */
    if (text_equal(unit, "MB/sec")) {
        figure.unit = "MiB/s";
        figure.is_cost = true;
    }
    if (text_equal(figure.metric, METRIC_TIME) || text_equal(figure.metric, METRIC_THROUGHPUT))
        figure.metric =
            text_equal(figure.metric, METRIC_TIME) ? "secondary.time" : "secondary.throughput";
    return figure;
}

void jmh_warmed(struct benchmark *benchmark, double iterations, const char *duration, double batch)
{
    const struct metric *primary = benchmark_primary(benchmark);
    double length;

    if (!primary || !primary->count)
        return;

    const double latest = primary->samples[primary->count - 1].value;
    const double call_ns = primary->higher_is_better ? 1e9 / latest : latest;
    const char *unit = number_read(duration, DECIMAL_POINT, &length);
    benchmark_warmed(benchmark,
                     iterations * (unit ? length * unit_normal(unit).factor / call_ns : batch));
}

bool jmh_is_score_unit(const char *word)
{
    const struct unit unit = unit_normal(word);

    return unit.is_time ? text_ends(word, "/op") : text_equal(unit.name, UNIT_OPERATION_RATE);
}
