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

static bool skip(const char **text, const char *any_of)
{
    bool found = **text && strchr(any_of, **text);

    *text += found;
    return found;
}

static bool field(const char **text, int width, int most, int *out)
{
    *out = 0;
    while (width--) {
        if (!is_digit(**text))
            return false;
        *out = *out * 10 + (*(*text)++ - '0');
    }
    return *out <= most;
}

static bool time_of_day(const char **text, int64_t *out_ns)
{
    int hour, minute, second = 0;

    if (!field(text, 2, 23, &hour) || !skip(text, ":") || !field(text, 2, 59, &minute) ||
        (skip(text, ":") && !field(text, 2, 60, &second)))
        return false;
    *out_ns = (hour * 3600 + minute * 60 + second) * NS_PER_S;
    if (skip(text, ".,"))
        for (int64_t place_ns = NS_PER_S / 10; is_digit(**text); place_ns /= 10)
            *out_ns += (*(*text)++ - '0') * place_ns;
    return true;
}

static bool zone(const char *text, int64_t *out_ns)
{
    int hours, minutes = 0;

    skip(&text, " ");
    *out_ns = 0;
    if (!*text || text_equal(text, "Z") || text_equal(text, "z") || text_equal(text, "UTC"))
        return true;
    int sign = *text == '-' ? -1 : 1;
    if (!skip(&text, "+-") || !field(&text, 2, 23, &hours) ||
        ((skip(&text, ":") || *text) && !field(&text, 2, 59, &minutes)))
        return false;
    *out_ns = sign * (hours * 3600 + minutes * 60) * NS_PER_S;
    return !*text;
}

bool parse_time(const char *text, int64_t *out_ns)
{
    int year, month, day;
    int64_t clock_ns = 0, zone_ns = 0;

    /* Nanoseconds in 64 bits end in 2262. */
    if (!field(&text, 4, 2200, &year) || year < 1970 || !skip(&text, "-") ||
        !field(&text, 2, 12, &month) || !skip(&text, "-") || !field(&text, 2, 31, &day))
        return false;
    if (*text && !(skip(&text, "Tt ") && time_of_day(&text, &clock_ns) && zone(text, &zone_ns)))
        return false;

    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    time_t midnight = timegm(&date);
    if (date.tm_mday != day || date.tm_mon != month - 1)
        return false;
    *out_ns = midnight * NS_PER_S + clock_ns - zone_ns;
    return true;
}
