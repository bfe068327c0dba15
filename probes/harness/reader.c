#include "probes/harness/reader.h"

#include "core/base/strlist.h"
#include "core/base/text.h"

const struct reader *const readers[] = {
    &reader_criterion_text,
    &reader_criterion_dir,
    &reader_libtest,
    &reader_pytest_json, /* before other JSON, as users add keys of their own to it */
    &reader_pytest_text,
    &reader_gbench_json,
    &reader_gbench_text,
    &reader_go_text,
    &reader_go_json,
    &reader_jmh_json,
    &reader_jmh_text,
    &reader_pyperf,
    &reader_hyperfine,
    &reader_perf_stat,
    &reader_wrk,
    &reader_hey,
    &reader_ab,
    &reader_autocannon,
    &reader_csv,
    &reader_numbers,
    NULL,
};

_Static_assert(ARRAY_LEN(readers) <= READERS_MAX, "raise READERS_MAX");

static const struct reader *reader_find(const char *name)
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

int harness_check_format(const char *format, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    struct suggestion suggestion = {.typed = format};

    if (!format || reader_find(format))
        return 0;
    for (const struct reader *const *reader = readers; *reader; reader++) {
        strlist_add(&names, (*reader)->name);
        suggestion_offer(&suggestion, (*reader)->name);
    }

    AUTO_FREE char *all = strlist_join(&names, ", ");
    if (suggestion.best)
        return error_set(err, EINVAL, "there is no format '%s'; did you mean '%s'? all are: %s",
                         format, suggestion.best, all);
    return error_set(err, EINVAL, "there is no format '%s'; choose from %s", format, all);
}

bool harness_is_plain(const char *format)
{
    const struct reader *reader = reader_find(format);

    return reader && reader->read_data;
}
