#include "cli/options/option_moment.h"

#include <ctype.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/parse.h"

#define DATE_LENGTH (sizeof "2026-03-01" - 1)

/* parse_time reads a time without a zone as UTC, but people type the times that they were shown. */
static int64_t as_local(int64_t utc_ns, int more_days)
{
    const time_t seconds = utc_ns / NS_PER_S;
    struct tm fields;

    gmtime_r(&seconds, &fields);
    fields.tm_mday += more_days;
    fields.tm_isdst = -1;
    return mktime(&fields) * NS_PER_S + utc_ns % NS_PER_S;
}

static int parse_moment(const struct option_row *row, const char *text, bool end, int64_t *out_ns,
                        struct error *err)
{
    size_t length = strlen(text);
    int64_t ns;

    if (parse_time(text, &ns)) {
        bool whole_day = end && length == DATE_LENGTH;

        if (!strpbrk(text + DATE_LENGTH, "+-ZzU"))
            ns = as_local(ns, whole_day) - whole_day;
    } else if (length && isalpha((unsigned char)text[length - 1]) && parse_duration(text, &ns)) {
        ns = clock_wall_ns() - ns;
    } else {
        return error_set(err, EINVAL,
                         "--%s takes a date such as 2026-03-01 or '2026-03-01 14:30', or an age "
                         "such as 2h, 30d or 8w; not '%s'",
                         row->name, text);
    }
    *out_ns = ns ? ns : -1;
    return 0;
}

int option_moment(const struct option_row *row, const char *text, void *field, struct error *err)
{
    return parse_moment(row, text, false, field, err);
}

int option_moment_end(const struct option_row *row, const char *text, void *field,
                      struct error *err)
{
    return parse_moment(row, text, true, field, err);
}
