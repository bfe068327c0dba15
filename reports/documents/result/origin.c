#include "reports/documents/result/origin.h"

#include <inttypes.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "reports/documents/machine/events_view.h"
#include "reports/documents/result/page.h"

enum {
    EVENTS_MAX = 20
};

char *origin_summary(const struct run *run)
{
    struct strbuf text = {0};

    strbuf_printf(&text, "%.*s, %s", RUN_ID_SHORT, run->id,
                  format_time_local(run->started_ns).text);
    if (run->commit)
        strbuf_printf(&text, ", commit %.*s%s", DIGEST_SHORT, run->commit,
                      run->dirty == TRISTATE_YES ? " (dirty)" : "");
    return strbuf_take(&text);
}

static void add_known(struct document *document, const char *key, const char *value)
{
    if (value)
        document_field(document, key, TONE_PLAIN, "%s", value);
}

void origin_fields(struct document *document, const struct run *run)
{
    AUTO(strbuf) struct strbuf tags = {0};

    document_field(document, "started", TONE_PLAIN, "%s", format_time_local(run->started_ns).text);
    if (run->duration_ns >= 0)
        document_append(document, TONE_PLAIN, ", took %s", format_duration(run->duration_ns).text);
    add_known(document, "project", run->project);
    add_known(document, "section", run->suite.section);
    if (run->commit)
        document_field(document, "commit", TONE_PLAIN, "%.*s%s", DIGEST_SHORT, run->commit,
                       run->dirty == TRISTATE_YES ? " with uncommitted changes" : "");
    add_known(document, "host", run->host);
    add_known(document, "directory", run->directory);
    add_known(document, "file", run->source);
    add_known(document, "format", run->format);
    if (run->order != ORDER_NONE && run->benchmark_count > 1) {
        add_known(document, "order", run_order_names[run->order]);
        if (run->kind != KIND_IMPORT)
            document_append(document, TONE_DIM, ", seed %" PRIu64, run->seed);
    }
    for (size_t i = 0; i < run->tags.count; i++)
        strbuf_item(&tags, ", ", "%s=%s", run->tags.items[i].key, run->tags.items[i].value);
    add_known(document, "tags", tags.data);
    add_known(document, "note", run->note);
    add_known(document, "origin", run->foreign ? "merged from another history" : NULL);
}

void origin_stored(struct document *document, const struct run *run)
{
    document_field(document, "stored", TONE_PLAIN, "%.*s", RUN_ID_SHORT, run->id);
    document_append(document, TONE_DIM, "; `benchvet show` has the details");
}

static void add_facts(struct document *document, const char *whose, const struct facts *facts)
{
    if (!facts->count)
        return;
    document_heading(document, "facts of %s", whose);

    struct table *table = document_table(document);
    table_column(table, "fact", 0);
    table_column(table, "value", COLUMN_WRAP);
    for (size_t i = 0; i < facts->count; i++) {
        const struct fact *fact = &facts->items[i];
        const struct fact_spec *spec = fact_spec_find(fact->key);
        const char *unit = spec ? spec->unit : NULL;

        table_text(table, TONE_PLAIN, fact->key);
        if (!fact->value)
            table_cell(table, TONE_DIM, "unknown: %s", fact->reason ? fact->reason : "not read");
        else
            table_cell(table, TONE_PLAIN, "%s%s%s", *fact->value ? fact->value : "none",
                       unit ? " " : "", unit ? unit : "");
    }
}

void origin_facts(const struct page *page)
{
    const struct result *result = page->result;

    if (!result->facts && !result->chosen)
        return;
    add_facts(page->document, "the machine", page->run->facts);
    for (size_t i = 0; i < page->run->benchmark_count; i++)
        if (result->facts || page->run->benchmarks[i] == result->chosen)
            add_facts(page->document, page->run->benchmarks[i]->name,
                      page->run->benchmarks[i]->workload);
}

void origin_events(const struct page *page)
{
    struct document *document = page->document;
    const struct events *events = &page->result->events;

    if (!events->count)
        return;
    document_heading(document, "during the run");
    for (size_t i = 0; i < events->count && i < EVENTS_MAX; i++) {
        const struct event *event = &events->items[i];
        AUTO_FREE char *words = event_describe(event);

        document_field(document, format_time_local(event->time_ns).text,
                       event->kind == EVENT_CHANGE ? TONE_WARN : TONE_PLAIN, "%s", words);
    }
    if (events->count > EVENTS_MAX)
        document_line(document, TONE_DIM, "and %zu more: see `benchvet events`",
                      events->count - EVENTS_MAX);
}

void origin_reproduce(struct document *document, const struct run *run)
{
    /* The spec names the commits, where the arguments may name branches. */
    const bool of_revisions = run->variant_count && run->variants[0]->commit;
    AUTO_FREE char *words =
        strlist_shell_line(run_is_section(run) || of_revisions ? &run->spec : &run->arguments);
    AUTO(strbuf) struct strbuf script = {0};

    if (run->kind == KIND_IMPORT) {
        document_line(document, TONE_DIM,
                      "these figures were imported, so how they were measured "
                      "is not recorded");
        return;
    }
    if (run->commit && !of_revisions) {
        AUTO_FREE char *commit = text_shell_quote(run->commit);

        strbuf_printf(&script, "git checkout %s%s\n", commit,
                      run->dirty == TRISTATE_YES ? "  # it had uncommitted changes" : "");
    }
    strbuf_printf(&script, "benchvet %s %s", run_kind_names[run->kind], words);
    document_code(document, script.data);
    document_line(document, TONE_DIM,
                  "where this run is stored, `benchvet verify %.*s` measures it again and compares",
                  RUN_ID_SHORT, run->id);
}
