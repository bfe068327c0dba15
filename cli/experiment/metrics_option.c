#include "cli/experiment/metrics_option.h"

#include <string.h>

#include "core/base/text.h"
#include "probes/harness/quantity.h"

static const char *const presets[][2] = {
    {"default", "time_wall_clock,memory_peak_resident"},
    {"time", "time_wall_clock,time_cpu,time_user,time_system"},
};

/* 0 unless `text` is a unit of that metric. For a count, B is a billion. */
static double divisor_of(const struct metric_spec *metric, const char *text)
{
    static const char *const counts[] = {"count", "k", "M", "B"};
    static const double powers[] = {1, 1e3, 1e6, 1e9};
    const int power = text_index(text, counts, ARRAY_LEN(counts));
    const struct unit unit = unit_normal(text);

    if (unit_quantity(metric->unit) == QUANTITY_NUMBER)
        return power < 0 ? 0 : powers[power];
    return text_equal(unit.name, metric->unit) ? unit.factor : 0;
}

static void list_names(struct strlist *out)
{
    for (const struct metric_spec *metric = metric_catalogue; metric->name; metric++)
        if (metric->hyperfine)
            strlist_add(out, metric->hyperfine);
}

static int refuse(const char *name, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};

    list_names(&names);

    AUTO_FREE char *listed = strlist_join(&names, ", ");
    return error_set(err, EINVAL,
                     "--metrics takes %s, or one of default, time and all; not '%s' (--metric, "
                     "without the s, reads a number from the output)",
                     listed, name);
}

static int choose(struct chosen_metrics *chosen, char *item, struct error *err)
{
    const char *name = strsep(&item, ":");
    const struct metric_spec *metric = metric_catalogue;

    while (metric->name && !text_equal(name, metric->hyperfine))
        metric++;
    if (!metric->name)
        return refuse(name, err);
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i].name == metric->name)
            return error_set(err, EINVAL, "--metrics has %s twice; name it once", name);
    if (item && divisor_of(metric, item) == 0)
        return error_set(err, EINVAL,
                         "--metrics: '%s' is no unit of %s; times take ns to h, memory B, kB, "
                         "MiB and the like, and counters k, M or B",
                         item, name);
    chosen->items[chosen->count++] = (struct shown_metric){
        metric->name, {item ? divisor_of(metric, item) : 0, label_printf("%s", item ? item : "")}};
    return 0;
}

int option_metrics(const struct option_row *row, const char *text, void *field, struct error *err)
{
    AUTO(strlist) struct strlist items = {0};
    int rc = 0;

    for (size_t i = 0; i < ARRAY_LEN(presets); i++)
        text = text_equal(text, presets[i][0]) ? presets[i][1] : text;
    if (text_equal(text, "all"))
        list_names(&items);
    else
        rc = option_words(row, text, &items, err);
    for (size_t i = 0; rc == 0 && i < items.count; i++)
        rc = choose(field, items.items[i], err);
    return rc;
}

void chosen_metrics_apply(const struct chosen_metrics *chosen, struct spec *spec,
                          struct strlist *counters)
{
    strlist_extend(counters, &spec->counters);
    for (size_t i = 0; i < chosen->count; i++)
        if (unit_quantity(metric_spec(chosen->items[i].name)->unit) == QUANTITY_NUMBER)
            strlist_add(counters, chosen->items[i].name);
    spec->counters = *counters;
    if (chosen->count && !spec->gate.by && !text_equal(chosen->items[0].name, METRIC_WALL))
        spec->gate.by = chosen->items[0].name;
}
