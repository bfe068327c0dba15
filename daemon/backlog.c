#include "daemon/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/model/fact_diff.h"

#define EVENTS_KEPT_NS (NS_PER_S * 3600 * 24 * 365)

/* The daemon's own affinity, cgroup and the like say nothing of anyone's benchmark. */
static bool is_followed(const struct fact *fact)
{
    const bool own = text_starts(fact->key, "process.") || text_starts(fact->key, "cgroup.");

    return fact->class != CLASS_VOLATILE &&
           (!own || text_equal(fact->key, fact_catalogue[FACT_PROCESS_ASLR].key));
}

/* A fact that cannot be read for a while keeps its value in `earlier`, which may be NULL. */
static struct facts *last_known(const struct facts *facts, const struct facts *earlier)
{
    struct facts *known = facts_new();

    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];

        if (!fact->value)
            fact = earlier ? facts_find(earlier, fact->key) : NULL;
        if (fact && is_followed(fact))
            facts_put(known, fact);
    }
    return known;
}

/* Frees the first item, as a list of its own, and closes the gap. */
#define DROP_OLDEST(type, list)                                                            \
    do {                                                                                   \
        struct type oldest = {0};                                                          \
        *ARRAY_PUSH(oldest.items, oldest.count) = (list)->items[0];                        \
        type##_clear(&oldest);                                                             \
        memmove((list)->items, (list)->items + 1, --(list)->count * sizeof *oldest.items); \
    } while (0)

static struct event *add_event(struct backlog *backlog, enum event_kind kind, int64_t time_ns)
{
    if (backlog->events.count == BACKLOG_EVENTS_MAX) {
        DROP_OLDEST(events, &backlog->events);
        backlog->dropped++;
    }

    struct event *event = ARRAY_PUSH(backlog->events.items, backlog->events.count);
    *event = (struct event){.time_ns = time_ns, .kind = kind, .host = xstrdup(backlog->host)};
    return event;
}

static void add_changes(struct backlog *backlog, const struct facts *before,
                        const struct facts *after, int64_t time_ns)
{
    AUTO(fact_diff) struct fact_diff diff = {0};

    fact_diff_add(&diff, before, after, NULL);
    for (size_t i = 0; i < diff.count; i++) {
        struct event *event = add_event(backlog, EVENT_CHANGE, time_ns);

        event->fact = xstrdup(diff.items[i].key);
        event->before = xstrdup(diff.items[i].base);
        event->after = xstrdup(diff.items[i].candidate);
    }
}

struct backlog backlog_begin(const char *host, const char *boot_id, const struct facts *facts,
                             int64_t time_ns)
{
    struct backlog backlog = {.host = xstrdup(host),
                              .boot_id = xstrdup(boot_id ? boot_id : ""),
                              .seen = last_known(facts, NULL),
                              .first = last_known(facts, NULL),
                              .started_ns = time_ns};

    add_event(&backlog, EVENT_START, time_ns);
    return backlog;
}

void backlog_clear(struct backlog *backlog)
{
    free(backlog->host);
    free(backlog->boot_id);
    events_clear(&backlog->events);
    machine_samples_clear(&backlog->samples);
    facts_free(backlog->seen);
    facts_free(backlog->first);
}

void backlog_add_audit(struct backlog *backlog, const struct facts *facts, int64_t time_ns)
{
    SCOPED(facts) earlier = backlog->seen;

    backlog->seen = last_known(facts, earlier);
    add_changes(backlog, earlier, backlog->seen, time_ns);
}

void backlog_add_reading(struct backlog *backlog, const struct live_reading *reading)
{
    if (backlog->samples.count == BACKLOG_SAMPLES_MAX) {
        DROP_OLDEST(machine_samples, &backlog->samples);
        backlog->dropped++;
    }
    *ARRAY_PUSH(backlog->samples.items, backlog->samples.count) = (struct machine_sample){
        .time_ns = reading->time_ns,
        .span_ns = reading->span_ns,
        .host = xstrdup(backlog->host),
        .load = reading->load,
        .frequency_khz = reading->frequency_khz,
        .temperature_c = reading->temperature_c,
        .steal = reading->steal,
        .pressure_cpu = reading->pressure[PRESSURE_CPU],
        .pressure_memory = reading->pressure[PRESSURE_MEMORY],
        .pressure_io = reading->pressure[PRESSURE_IO],
        .busiest = reading->has_processes
                       ? process_usage_describe(&reading->processes, reading->span_ns)
                       : NULL,
    };
}

void backlog_add_stop(struct backlog *backlog, int64_t time_ns)
{
    add_event(backlog, EVENT_STOP, time_ns);
}

/* A change since the last daemon is dated when it was seen: just before and after the start. */
static int add_missed(struct backlog *backlog, struct history *history, struct error *err)
{
    SCOPED(facts) stored = facts_new();
    AUTO_FREE char *boot_id = NULL;
    const int rc = timeline_last_seen(history, backlog->host, stored, &boot_id, err);

    if (rc < 0)
        return rc;
    if (boot_id && !text_equal(boot_id, backlog->boot_id))
        add_event(backlog, EVENT_BOOT, backlog->started_ns - 1);
    add_changes(backlog, stored, backlog->first, backlog->started_ns + 1);
    facts_free(TAKE(backlog->first));
    return 0;
}

int backlog_store(struct backlog *backlog, const char *history_path, int64_t keep_from_ns,
                  struct events *out_stored, struct error *err)
{
    SCOPED(history) history = NULL;
    int rc = history_open(history_path, HISTORY_WRITE_BRIEFLY, &history, err);

    if (rc < 0 || (backlog->first && (rc = add_missed(backlog, history, err)) < 0))
        return rc;

    const struct timeline_batch batch = {
        .host = backlog->host,
        .events = &backlog->events,
        .samples = &backlog->samples,
        .seen = backlog->events.count ? backlog->seen : NULL,
        .boot_id = backlog->boot_id,
        .keep_events_from_ns = clock_wall_ns() - EVENTS_KEPT_NS,
        .keep_samples_from_ns = keep_from_ns,
    };
    if ((rc = timeline_append(history, &batch, err)) < 0)
        return rc;
    *out_stored = backlog->events;
    backlog->events = (struct events){0};
    machine_samples_clear(&backlog->samples);
    return 0;
}
