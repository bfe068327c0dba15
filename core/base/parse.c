#include "core/base/parse.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/base/clock.h"
#include "core/base/text.h"

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool parse_u64(const char *text, uint64_t *out)
{
    char *end;

    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!is_digit(*text) || *end || errno)
        return false;
    *out = value;
    return true;
}

bool parse_i64(const char *text, int64_t *out)
{
    char *end;

    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (!is_digit(text[*text == '-']) || *end || errno)
        return false;
    *out = value;
    return true;
}

const char *parse_double_prefix(const char *text, double *out)
{
    const char *digits = text + (*text == '-' || *text == '+');
    char *end;

    if (!is_digit(digits[*digits == '.']))
        return NULL;
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')) {
        *out = 0; /* strtod would go on in hexadecimal */
        return digits + 1;
    }
    double value = strtod(text, &end);
    if (!isfinite(value))
        return NULL;
    *out = value;
    return end;
}

bool parse_double(const char *text, double *out)
{
    double value;
    const char *end = parse_double_prefix(text, &value);

    if (!end || *end)
        return false;
    *out = value;
    return true;
}

bool parse_duration(const char *text, int64_t *out_ns)
{
    static const struct {
        const char *suffix;
        double ns;
    } units[] = {{"ns", 1},   {"us", 1e3},   {"µs", 1e3},   {"ms", 1e6},   {"s", 1e9},    {"", 1e9},
                 {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 864e11}, {"w", 6048e11}};
    double value;
    const char *suffix = parse_double_prefix(text, &value);

    if (!suffix || value < 0)
        return false;
    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        /* Half the range, so that a duration can be added to the time of day. */
        if (text_equal(suffix, units[i].suffix) && value * units[i].ns < (double)(INT64_MAX / 2)) {
            *out_ns = llround(value * units[i].ns);
            return true;
        }
    }
    return false;
}

/* Reads "12:30", with seconds and their fraction if there are any. Gives the rest, or NULL. */
static const char *time_of_day(const char *text, struct tm *parts, int64_t *fraction_ns)
{
    text = strptime(text, "%H:%M", parts);
    if (text && *text == ':')
        text = strptime(text, ":%S", parts);
    if (text && (*text == '.' || *text == ','))
        for (int64_t place_ns = NS_PER_S / 10; is_digit(*++text); place_ns /= 10)
            *fraction_ns += (*text - '0') * place_ns;
    return text;
}

bool parse_time(const char *text, int64_t *out_ns)
{
    struct tm date = {0}, clock = {0};
    int64_t fraction_ns = 0;
    const char *rest = strptime(text, "%F", &date);

    /* Nanoseconds in 64 bits end in 2262. */
    if (!rest || (size_t)(rest - text) != strlen("2026-03-01") || date.tm_year < 70 ||
        date.tm_year > 300)
        return false;
    if (*rest)
        rest = strchr("Tt ", *rest) ? time_of_day(rest + 1, &clock, &fraction_ns) : NULL;
    if (!rest || !(TEXT_ANY(text_equal, rest + (*rest == ' '), "", "z", "UTC") ||
                   text_equal(strptime(rest, "%z", &clock), "")))
        return false;

    const int day = date.tm_mday;
    const time_t midnight = timegm(&date);
    if (date.tm_mday != day)
        return false;
    *out_ns =
        (midnight + clock.tm_hour * 3600L + clock.tm_min * 60L + clock.tm_sec - clock.tm_gmtoff) *
            NS_PER_S +
        fraction_ns;
    return true;
}
