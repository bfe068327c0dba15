/* The filter with which a harness selects benchmarks, from its driver's alternatives. */
#include <stdlib.h>
#include <string.h>

#include "probes/harness/harness.h"
#include "probes/harness/reader.h"

enum {
    FILTER_BYTES_MAX = 16 << 10 /* well within an argument's limit, and that of C++'s std::regex */
};

static size_t parts_of(const char *alternative)
{
    size_t parts = 1;

    for (const char *at = alternative; (at = strstr(at, "$/")); at++)
        parts++;
    return parts;
}

/* Go takes the first alternative that fits so far, and "a" does not run if that is "a/b". */
static int fewer_parts_first(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;

    return parts_of(x) == parts_of(y) ? strcmp(x, y) : parts_of(x) < parts_of(y) ? -1 : 1;
}

char *driver_filter(const struct driver *driver, const struct strlist *names)
{
    AUTO(strlist) struct strlist alternatives = {0};

    if (!driver)
        return NULL;
    for (size_t i = 0; i < names->count; i++) {
        struct strbuf alternative = {0};

        driver->filter(&alternative, names->items[i]);
        strlist_add_owned(&alternatives, strbuf_take(&alternative));
    }
    strlist_sort_unique(&alternatives);
    if (alternatives.count)
        qsort(alternatives.items, alternatives.count, sizeof(char *), fewer_parts_first);

    AUTO_FREE char *filter =
        strlist_join(&alternatives, driver->separator ? driver->separator : "|");
    return *filter && strlen(filter) <= FILTER_BYTES_MAX ? TAKE(filter) : xstrdup(".");
}

bool harness_selects(const char *format)
{
    return reader_find(format) && reader_find(format)->driver;
}

char *harness_filter(const char *format, const struct strlist *names)
{
    const struct reader *reader = reader_find(format);

    return driver_filter(reader ? reader->driver : NULL, names);
}

void harness_list_drivers(struct strlist *out)
{
    for (const struct reader *reader = readers; reader->name; reader++)
        if (reader->driver && reader->driver->instruct)
            strlist_add_once(out, reader->driver->name);
}

const struct driver *harness_driver(const char *name)
{
    for (const struct reader *reader = readers; reader->name; reader++)
        if (reader->driver && reader->driver->instruct && text_equal(reader->driver->name, name))
            return reader->driver;
    return NULL;
}
