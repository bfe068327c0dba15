#include "reports/documents/machine/events_view.h"

#include <math.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/fact_diff.h"

char *event_describe(const struct event *event)
{
    static const char *const happenings[EVENT_KIND_COUNT] = {
        [EVENT_CHANGE] = "a setting changed",
        [EVENT_START] = "the daemon started",
        [EVENT_STOP] = "the daemon stopped",
        [EVENT_BOOT] = "the machine had been restarted",
    };
    const struct fact_change change = {
        .key = event->fact, .base = event->before, .candidate = event->after};

    return event->fact ? fact_change_describe(&change) : xstrdup(happenings[event->kind]);
}

static void begin_row(struct table *table, int64_t time_ns, const char *host)
{
    table_put(table, "time", 0, TONE_DIM, format_time_local(time_ns).text);
    table_put(table, "host", COLUMN_OPTIONAL, TONE_PLAIN, host);
}

static void add_events(struct table *table, const struct events *events, bool newest_first)
{
    bool several_hosts = false;

    for (size_t i = 1; i < events->count; i++)
        several_hosts |= !text_equal(events->items[i].host, events->items[0].host);
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[newest_first ? events->count - 1 - i : i];
        AUTO_FREE char *text = event_describe(event);

        begin_row(table, event->time_ns, several_hosts ? event->host : NULL);
        table_put(table, "event", COLUMN_WRAP, event->kind == EVENT_CHANGE ? TONE_PLAIN : TONE_DIM,
                  text);
        table_put(table, "fact", COLUMN_OPTIONAL, TONE_DIM, event->fact);
        table_end_row(table);
    }
}

/* A figure that is unknown leaves its cell empty, and with it the column of a missing sensor. */
static void add_figure(struct table *table, const char *title, double value, int decimals,
                       const char *unit)
{
    table_column(table, title, COLUMN_EXTRA);
    if (!isnan(value))
        table_cell(table, TONE_PLAIN, "%.*f%s", decimals, value, unit);
}

static void add_samples(struct table *table, const struct machine_samples *samples,
                        bool newest_first)
{
    bool several_hosts = false, any_busiest = false;

    for (size_t i = 0; i < samples->count; i++) {
        several_hosts |= !text_equal(samples->items[i].host, samples->items[0].host);
        any_busiest |= samples->items[i].busiest && *samples->items[i].busiest;
    }
    for (size_t i = 0; i < samples->count; i++) {
        const struct machine_sample *sample =
            &samples->items[newest_first ? samples->count - 1 - i : i];

        begin_row(table, sample->time_ns, several_hosts ? sample->host : NULL);
        add_figure(table, "load", sample->load * 100, 0, "%");
        add_figure(table, "clock", sample->frequency_khz / 1e6, 2, " GHz");
        add_figure(table, "temp", sample->temperature_c, 0, " C");
        add_figure(table, "steal", sample->steal * 100, 1, "%");
        add_figure(table, "psi cpu", sample->pressure_cpu * 100, 1, "%");
        add_figure(table, "psi mem", sample->pressure_memory * 100, 1, "%");
        add_figure(table, "psi io", sample->pressure_io * 100, 1, "%");
        table_put(table, "busiest", any_busiest ? COLUMN_WRAP : COLUMN_OPTIONAL, TONE_PLAIN,
                  sample->busiest);
        table_end_row(table);
    }
}

void timeline_view(struct document *document, const struct events *events,
                   const struct machine_samples *samples, bool newest_first)
{
    if (events->count)
        add_events(document_table(document), events, newest_first);
    else
        add_samples(document_table(document), samples, newest_first);
}
