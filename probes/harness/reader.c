#include "probes/harness/reader.h"

#include "core/base/strlist.h"
#include "core/base/text.h"

#define ADDRESS(name) &reader_##name,
const struct reader *const readers[] = {READERS(ADDRESS) NULL};

_Static_assert(ARRAY_LEN(readers) <= READERS_MAX, "raise READERS_MAX");

const struct reader *reader_find(const char *name)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        if (text_equal((*reader)->name, name))
            return *reader;
    return NULL;
}

bool reader_allowed(const struct reader *reader, const struct reading *reading)
{
    return !reading->request->format || text_equal(reading->request->format, reader->name);
}

void harness_list_formats(struct strlist *out)
{
    for (const struct reader *const *reader = readers; *reader; reader++)
        strlist_add(out, (*reader)->name);
}

int harness_check_format(const char *format, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    struct suggestion suggestion = {.typed = format};

    if (!format || reader_find(format))
        return 0;
    harness_list_formats(&names);
    for (size_t i = 0; i < names.count; i++)
        suggestion_offer(&suggestion, names.items[i]);

    AUTO_FREE char *all = strlist_join(&names, ", ");
    if (suggestion.best)
        return error_set(err, EINVAL, "there is no format '%s'; did you mean '%s'? all are: %s",
                         format, suggestion.best, all);
    return error_set(err, EINVAL, "there is no format '%s'; choose from %s", format, all);
}

bool harness_is_plain(const char *format)
{
    const struct reader *reader = reader_find(format);

    return reader && (reader->read_data || reader->last_resort);
}
