#include "auditor/analysis/history/machines.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

/* Its index, after adding it if it is new. */
static size_t machine_of(struct machines *machines, const struct run *run)
{
    const char *host = machines->pooled ? NULL : run->host;

    for (size_t i = 0; i < machines->count; i++)
        if (text_equal(machines->items[i].hardware.hex, run->hardware.hex) &&
            text_equal(machines->items[i].host, host))
            return i;

    struct machine_entry *machine = ARRAY_PUSH(machines->items, machines->count);
    *machine = (struct machine_entry){.hardware = run->hardware, .host = xstrdup(host)};
    memcpy(machine->newest, run->id, sizeof run->id);
    return machines->count - 1;
}

int machines_load(struct history *history, const struct run_filter *filter, struct machines *out,
                  struct error *err)
{
    AUTO(run_list) struct run_list runs = {0};
    AUTO(strlist) struct strlist hosts = {0};
    struct run_filter all = *filter;

    all.benchmark = NULL;
    all.along = NULL;

    int rc = history_list(history, &all, 0, SIZE_MAX, &runs, err);
    for (size_t i = 0; i < runs.count; i++)
        if (runs.items[i].run->host)
            strlist_add(&hosts, runs.items[i].run->host);
    strlist_sort_unique(&hosts);
    out->pooled = hosts.count > MACHINE_HOSTS_MAX;
    for (size_t i = runs.count; i-- > 0;) {
        const struct run *run = runs.items[i].run;
        const size_t index = machine_of(out, run);

        out->items[index].run_count++;
        memcpy(out->items[index].newest, run->id, sizeof run->id);
    }
    return rc;
}

void machines_clear(struct machines *machines)
{
    for (size_t i = 0; i < machines->count; i++)
        free(machines->items[i].host);
    free(machines->items);
    *machines = (struct machines){0};
}

/* Moves the runs of one machine out of `whole`, if it has any. `owners` has each run's. */
static void take_part(struct trend *whole, const size_t *owners, size_t machine,
                      struct machine_trends *out)
{
    size_t count = 0;

    for (size_t i = 0; i < whole->runs.count; i++)
        count += owners[i] == machine;
    if (!count)
        return;
    if (owners[whole->runs.count - 1] == machine)
        out->newest = out->count;

    struct machine_trend *part = ARRAY_PUSH(out->items, out->count);
    struct trend *trend = &part->trend;
    part->machine = machine;
    part->columns = xcalloc(count, sizeof *part->columns);
    *trend = (struct trend){.benchmark = xstrdup(whole->benchmark),
                            .metric = xstrdup(whole->metric),
                            .unit = xstrdup(whole->unit),
                            .statistic = xstrdup(whole->statistic),
                            .higher_is_better = whole->higher_is_better,
                            .runs = {.by_commit = whole->runs.by_commit,
                                     .items = xcalloc(count, sizeof *trend->runs.items)},
                            .values = xcalloc(count, sizeof *trend->values),
                            .points = xcalloc(count, sizeof *trend->points)};

    AUTO_FREE size_t *places = xcalloc(whole->runs.count, sizeof *places);
    for (size_t i = 0; i < whole->runs.count; i++) {
        struct trend_point point = whole->points[i];

        if (owners[i] != machine)
            continue;
        places[i] = trend->runs.count;
        point.first = places[point.first];
        point.previous = point.previous == TREND_NONE ? TREND_NONE : places[point.previous];
        trend->points[trend->runs.count] = point;
        part->columns[trend->runs.count] = i;
        trend->values[trend->runs.count] = whole->values[i];
        trend->runs.items[trend->runs.count++] = whole->runs.items[i];
        whole->runs.items[i] = (struct run_entry){0};
    }
}

int machine_trends_load(struct history *history, const struct run_filter *filter, size_t limit,
                        double threshold, struct machines *machines, struct machine_trends *out,
                        struct error *err)
{
    AUTO(trend) struct trend whole = {0};
    int rc = trend_load(history, filter, limit, &whole, err);

    out->astray = whole.runs.astray;
    if (rc < 0 || !whole.metric)
        return rc;

    AUTO_FREE size_t *owners = xcalloc(whole.runs.count, sizeof *owners);
    /* A chain is free of its machines' levels, and stays whole. */
    for (size_t i = 0; i < whole.runs.count; i++)
        owners[i] = machine_of(machines, whole.runs.items[whole.points[i].first].run);
    out->run_count = whole.runs.count;
    for (size_t i = 0; i < machines->count; i++)
        take_part(&whole, owners, i, out);
    for (size_t i = 0; i < out->count && rc == 0; i++)
        rc = trend_find_changes(history, &out->items[i].trend, threshold, err);
    return rc;
}

void machine_trends_clear(struct machine_trends *trends)
{
    for (size_t i = 0; i < trends->count; i++) {
        trend_clear(&trends->items[i].trend);
        free(trends->items[i].columns);
    }
    free(trends->items);
    *trends = (struct machine_trends){0};
}
