/*
 * Two forms that any program can write: github-action-benchmark's [{name, unit, value}], and
 * Bencher's {NAME: {MEASURE: {value}}}. Their keys are common, so only the whole shape tells them.
 */
#include <math.h>

#include "core/base/unicode.h"
#include "probes/harness/readers/plain.h"
#include "probes/harness/readers/readers.h"

static enum direction direction_of(json_t *entry)
{
    enum direction stated = DIRECTION_UNSTATED;
    const json_t *value;
    const char *key;

    json_object_foreach (entry, key, value)
        if (!stated && !json_is_null(value))
            stated = direction_stated(
                key,
                member_text_or(entry, key,
                               json_is_true(value) || number_of(value) == 1 ? "true" : "false"));
    return stated;
}

static void add(struct reading *reading, const char *name, const char *metric, json_t *entry,
                const char *unit)
{
    AUTO_FREE char *composed = text_composed(name);
    struct benchmark *benchmark = reading_benchmark(reading, composed);
    const double value = member_number(entry, "value");

    unit = *unit || !reading->request->unit ? unit : reading->request->unit;
    if (isnan(value))
        benchmark_fail(benchmark, 1, "its value is not a number");
    reading_add(reading, benchmark,
                (struct figure){.metric = metric,
                                .value = value,
                                .unit = unit,
                                .direction = direction_of(entry),
                                .summary = true});
    /* JSON drops zeros after the point, so only a whole number shows a tick. */
    plain_note_tick(reading, benchmark_find_metric(benchmark, metric), unit,
                    label_printf("%.0f", value).text, value);
}

void read_named_values(struct reading *reading, json_t *document)
{
    json_t *entry;
    size_t i;

    json_array_foreach (document, i, entry)
        if (!member_text(entry, "name") || !member_text(entry, "unit"))
            return;
    json_array_foreach (document, i, entry) {
        AUTO_FREE char *name = text_composed(member_text(entry, "name"));
        const char *unit = member_text(entry, "unit");
        /* One name with a time and a size is one benchmark; with two times, it is two. */
        AUTO_FREE char *both = xasprintf("%s\n%s", name, unit_metric(unit));
        const size_t nth = names_count(reading->names, both);
        AUTO_FREE char *distinct = nth > 1 ? xasprintf("%s #%zu", name, nth) : xstrdup(name);

        add(reading, distinct, unit_metric(unit), entry, unit);
    }
}

/* Bencher's built-in measures. The file has no unit for any other. */
static const char *measure_unit(const char *measure)
{
    return TERM_FOR(text_like, measure, "", {"latency", UNIT_NS},
                    {"throughput", UNIT_OPERATION_RATE}, {"build-time", "s"},
                    {"file-size", UNIT_BYTE});
}

void read_bencher(struct reading *reading, json_t *document)
{
    const char *name, *measure;
    json_t *entry, *figure;

    json_object_foreach (document, name, entry) {
        if (!json_is_object(entry))
            return;
        json_object_foreach (entry, measure, figure)
            if (!member(figure, "value"))
                return;
    }
    json_object_foreach (document, name, entry) {
        /* The primary metric must not depend on the order of the keys, which writers shuffle. */
        AUTO(strlist) struct strlist measures = {0};

        json_object_foreach (entry, measure, figure)
            strlist_add(&measures, measure);
        strlist_sort_unique(&measures);
        if ((figure = member(entry, "latency")))
            add(reading, name, "latency", figure, UNIT_NS);
        for (size_t i = 0; i < measures.count; i++)
            if (!text_equal(measure = measures.items[i], "latency"))
                add(reading, name, measure, json_object_get(entry, measure), measure_unit(measure));
    }
}
