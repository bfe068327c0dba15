#include "probes/counters/offer.h"

#include <stdlib.h>
#include <string.h>

#include "probes/counters/counter.h"

struct search {
    const char *word;
    bool native;
    struct offer *offer;
};

static bool is_wanted(const struct search *search, const struct pfm_event *event)
{
    if (!search->word)
        return search->native || !event->pmu;
    return strcasestr(event->name, search->word) ||
           (event->description && strcasestr(event->description, search->word));
}

static struct offered_event *add(struct offer *offer, const struct pfm_event *event)
{
    struct offered_event *item = ARRAY_PUSH(offer->items, offer->count);
    AUTO(counter) struct counter counter = {0};
    struct error err;

    item->name = xstrdup(event->name);
    item->description = xstrdup(event->description);
    item->pmu = xstrdup(event->pmu);
    if (counter_init(&counter, event->name, &perf_kernel_live, &err) < 0)
        item->obstacle = xstrdup(err.message);
    else
        item->obstacle = TAKE(counter.obstacle);
    item->user_only = counter.user_only;
    return item;
}

static void visit_native(const struct pfm_event *event, void *context)
{
    const struct search *search = context;

    search->offer->native_count++;
    if (is_wanted(search, event))
        add(search->offer, event);
}

int offer_list(const char *word, bool native, struct offer *out, struct error *err)
{
    struct search search = {word, native, out};

    out->has_hardware = perf_has_core_pmu(&perf_kernel_live);
    for (const struct generic_event *generic = generic_events; generic->name; generic++) {
        const struct pfm_event event = {.name = generic->name, .description = generic->description};

        if (is_wanted(&search, &event))
            add(out, &event)->is_default = generic->is_default;
    }
    return pfm_visit_native(visit_native, &search, err);
}

void offer_clear(struct offer *offer)
{
    for (size_t i = 0; i < offer->count; i++) {
        free(offer->items[i].name);
        free(offer->items[i].description);
        free(offer->items[i].pmu);
        free(offer->items[i].obstacle);
    }
    free(offer->items);
    *offer = (struct offer){0};
}
