#include "probes/harness/reader.h"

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
