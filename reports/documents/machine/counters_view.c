#include "reports/documents/machine/counters_view.h"

#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    NAMES_SHOWN_MAX = 8
};

static void add_countable(struct document *document, const struct offer *offer, bool native)
{
    struct table *table = NULL;

    for (size_t i = 0; i < offer->count; i++) {
        const struct offered_event *event = &offer->items[i];

        if (event->obstacle || (event->pmu != NULL) != native)
            continue;
        if (!table) {
            document_heading(document, "%s events", native ? "native" : "generic");
            table = document_table(document);
        }
        table_put(table, "", 0, TONE_STRONG, event->name);
        table_put(table, "", COLUMN_OPTIONAL, TONE_ACCENT, event->is_default ? "default" : NULL);
        table_put(table, "", COLUMN_WRAP, TONE_PLAIN, event->description);
        table_end_row(table);
    }
}

static void add_obstacle(struct document *document, const struct offer *offer, const char *obstacle)
{
    AUTO(strbuf) struct strbuf names = {0};
    size_t count = 0;

    for (size_t i = 0; i < offer->count; i++) {
        if (!text_equal(offer->items[i].obstacle, obstacle) || ++count > NAMES_SHOWN_MAX)
            continue;
        strbuf_item(&names, ", ", "%s", offer->items[i].name);
    }
    if (count > NAMES_SHOWN_MAX)
        strbuf_printf(&names, " and %zu more", count - NAMES_SHOWN_MAX);
    document_paragraph(document, TONE_WARN, "cannot count %s: ", names.data);
    document_append(document, TONE_PLAIN, "%s", obstacle);
}

static void add_limits(struct document *document, const struct offer *offer)
{
    AUTO(strlist) struct strlist told = {0};
    bool user_only = false;

    for (size_t i = 0; i < offer->count; i++) {
        const char *obstacle = offer->items[i].obstacle;

        user_only |= offer->items[i].user_only;
        if (obstacle && !strlist_contains(&told, obstacle)) {
            strlist_add(&told, obstacle);
            add_obstacle(document, offer, obstacle);
        }
    }
    if (user_only)
        document_paragraph(document, TONE_PLAIN,
                           "only user space is counted; to include the kernel, use "
                           "`sudo sysctl kernel.perf_event_paranoid=1`");
}

static void add_native_hint(struct document *document, const struct offer *offer)
{
    if (offer->native_count == 0)
        document_paragraph(document, TONE_DIM,
                           "libpfm4 knows no native events of this CPU; give them as raw codes, "
                           "such as `r00c0`");
    else if (offer->count == 0 || !offer->items[offer->count - 1].pmu)
        document_paragraph(
            document, TONE_DIM,
            "this CPU has %zu native events; `benchvet counters --native` lists them",
            offer->native_count);
}

struct document *counters_view(const struct offer *offer, const char *word)
{
    struct document *document = document_new();

    if (word && offer->count == 0)
        document_paragraph(document, TONE_PLAIN, "no event matches '%s'", word);
    add_countable(document, offer, false);
    add_countable(document, offer, true);
    add_limits(document, offer);
    if (offer->has_hardware)
        add_native_hint(document, offer);
    return document;
}
