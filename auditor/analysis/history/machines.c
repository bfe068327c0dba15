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
    AUTO_FREE bool *owned = xcalloc(whole->runs.count, sizeof *owned);
    size_t *columns = NULL, count = 0;

    for (size_t i = 0; i < whole->runs.count; i++)
        if ((owned[i] = owners[i] == machine))
            *ARRAY_PUSH(columns, count) = i;
    if (owned[whole->runs.count - 1])
        out->newest = out->count;
    if (count)
        *ARRAY_PUSH(out->items, out->count) = (struct machine_trend){
            .machine = machine, .columns = columns, .trend = trend_take(whole, owned)};
}

int machine_trends_load(struct history *history, const struct run_filter *filter, size_t limit,
                        double threshold, struct machines *machines, struct machine_trends *out,
                        struct error *err)
{
    AUTO(trend) struct trend whole = {0};
    int rc = trend_load(history, filter, limit, &whole, err);

    out->astray = whole.runs.astray;
    if (rc < 0 || !whole.metric || !whole.runs.count)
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
