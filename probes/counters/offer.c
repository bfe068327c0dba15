#include "probes/counters/offer.h"

#include <stdlib.h>
#include <string.h>

#include "probes/counters/counter.h"

static void add_if_it_holds(struct offer *offer, const struct event *event, const char *word)
{
    AUTO_FREE char *name =
        event->mask ? xasprintf("%s:%s", event->name, event->mask) : xstrdup(event->name);
    AUTO(counter) struct counter counter = {0};
    struct error err;

    if (word && !strcasestr(name, word) &&
        !(event->description && strcasestr(event->description, word)))
        return;

    const int rc = counter_init(&counter, name, &perf_kernel_live, &err);
    *ARRAY_PUSH(offer->items, offer->count) =
        (struct offered_event){.name = TAKE(name),
                               .description = event->description,
                               .pmu = event->pmu,
                               .is_default = event->is_default,
                               .user_only = counter.user_only,
                               .obstacle = rc < 0 ? xstrdup(err.message) : TAKE(counter.obstacle)};
}

int offer_list(const char *word, bool native, struct offer *out, struct error *err)
{
    AUTO_FREE struct event *natives = NULL;
    const int rc = pfm_native_events(&natives, &out->native_count, err);

    out->has_hardware = perf_has_core_pmu(&perf_kernel_live);
    for (const struct event *generic = generic_events; generic->name; generic++)
        add_if_it_holds(out, generic, word);
    for (size_t i = 0; (word || native) && i < out->native_count; i++)
        add_if_it_holds(out, &natives[i], word);
    return rc;
}

void offer_clear(struct offer *offer)
{
    for (size_t i = 0; i < offer->count; i++) {
        free(offer->items[i].name);
        free(offer->items[i].obstacle);
    }
    free(offer->items);
    *offer = (struct offer){0};
}
