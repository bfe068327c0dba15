#include "auditor/revisions/cache.h"
#include "auditor/revisions/repository.h"
#include "cli/output.h"
#include "core/base/units.h"

static const struct option_row rows[] = {
    {.name = "clear", .help = "remove every build that is not in use", .parse = option_switch},
    {0},
};

static void add_entries(json_t *entries, const struct cache_items *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct cache_item *item = &list->items[i];
        json_t *entry = json_add_object(entries);

        json_put_text(entry, "folder", item->folder);
        json_put_text(entry, "commit", item->commit);
        json_put_text(entry, "content", item->content);
        json_put(entry, "bytes",
                 item->commit ? json_from_number((double)item->bytes) : json_null());
        json_put(entry, "used", item->commit ? json_from_time(item->used_ns) : json_null());
    }
}

/* Gives the size of them all. */
static double add_table(struct document *document, const struct cache_items *list)
{
    struct table *table = document_table(document);
    double total_bytes = 0;

    table_column(table, "commit", 0);
    table_column(table, "size", COLUMN_RIGHT);
    table_column(table, "last used", 0);
    table_column(table, "build", COLUMN_SHORTEN);
    for (size_t i = 0; i < list->count; i++) {
        const struct cache_item *item = &list->items[i];
        const bool complete = item->commit;

        table_cell(table, TONE_ACCENT, "%.*s", COMMIT_SHORT, complete ? item->commit : "");
        table_text(table, TONE_PLAIN,
                   complete ? format_value((double)item->bytes, UNIT_BYTE).text : NULL);
        table_text(table, TONE_DIM, complete ? format_time_local(item->used_ns).text : NULL);
        table_text(table, TONE_PLAIN, complete ? item->content : "(unfinished)");
        total_bytes += (double)item->bytes;
    }
    return total_bytes;
}

static int cache_main(const struct invocation *call, const void *raw, struct error *err)
{
    const bool clears = *(const bool *)raw;
    AUTO_FREE char *folder = cache_folder();
    AUTO(cache_items) struct cache_items list = {0};
    struct document *document = call->document;
    uint64_t limit_bytes = 0;
    int rc = cache_limit(&limit_bytes, err);

    if (rc == 0 && clears)
        rc = cache_trim(0, err);
    if (rc < 0)
        return rc;
    cache_list(&list);
    json_put_text(call->reply, "folder", folder);
    json_put_number(call->reply, "limit_bytes", (double)limit_bytes);
    add_entries(json_put(call->reply, "entries", json_array()), &list);
    if (list.count) {
        const double total_bytes = add_table(document, &list);

        document_paragraph(document, TONE_PLAIN, "%s of at most %s%s in ",
                           format_value(total_bytes, UNIT_BYTE).text,
                           format_value((double)limit_bytes, UNIT_BYTE).text,
                           clears ? ", still in use," : "");
    } else {
        document_line(document, TONE_PLAIN, "there are no builds in ");
    }
    document_append(document, TONE_NAME, "%s", folder);
    return EXIT_DONE;
}

const struct verb verb_cache = {
    .name = "cache",
    .summary = "list or clear the cached builds of revisions",
    .usages = {"[OPTION]..."},
    .description =
        "--revisions and `benchvet bisect` keep each build in $XDG_CACHE_HOME/benchvet/builds, by "
        "default under ~/.cache. A build is used again while its commit, command and environment, "
        "and the compilers and other files that it read, are the same. What it downloads does not "
        "count.\n\n"
        "After each build, the least recently used ones are removed until the cache is within "
        "$BENCHVET_CACHE_GIB GiB, by default 10. A build that is being made or measured is never "
        "removed.",
    .examples = {{"benchvet cache", "what is kept, and how large it is"},
                 {"benchvet cache --clear",
                  "free the space, or have dependencies downloaded anew"}},
    .groups = {{.title = "Options", .rows = rows}},
    .options_size = sizeof(bool),
    .prints_json = true,
    .main = cache_main,
};
