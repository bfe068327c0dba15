#include "core/base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "core/base/clock.h"

static struct scale step_up(double typical, double factor, const char *const names[static 4])
{
    double divisor = 1;
    size_t step = 0;

    for (; step < 3 && fabs(typical) >= divisor * factor; step++)
        divisor *= factor;
    return (struct scale){divisor, label_printf("%s", names[step])};
}

struct scale scale_for(double typical, const char *unit)
{
    static const char *const times[] = {"ns", "µs", "ms", "s"};
    static const char *const sizes[] = {"B", "KiB", "MiB", "GiB"};
    static const char *const speeds[] = {"B/s", "KiB/s", "MiB/s", "GiB/s"};
    static const char *const counts[] = {"", "k", "M", "G"};

    if (text_equal(unit, UNIT_NS))
        return step_up(typical, 1000, times);
    if (text_equal(unit, UNIT_BYTE))
        return step_up(typical, 1024, sizes);
    if (text_equal(unit, UNIT_BYTE "/s"))
        return step_up(typical, 1024, speeds);
    if (text_equal(unit, UNIT_COUNT) || text_equal(unit, UNIT_RATIO) || !unit)
        unit = "";

    /* Up to five digits read better whole. */
    struct scale scale = step_up(fabs(typical) < 1e5 ? 0 : typical, 1000, counts);
    scale.suffix =
        label_printf("%s%s%s", scale.suffix.text, scale.divisor > 1 && *unit ? " " : "", unit);
    return scale;
}

bool unit_time_ns(const char *name, double *out_ns)
{
    static const struct {
        double ns;
        const char *names[10];
    } units[] = {
        {1e-3, {"ps", "picosecond", "picoseconds"}},
        {1, {"ns", "nsec", "nsecs", "nanos", "nanosecond", "nanoseconds"}},
        {1e3,
         {"us", "\u00b5s", "\u03bcs", "usec", "usecs", "\u00b5sec", "micros", "microsecond",
          "microseconds"}},
        {1e6, {"ms", "msec", "msecs", "millis", "millisecond", "milliseconds"}},
        {1e9, {"s", "sec", "secs", "second", "seconds"}},
        {60e9, {"min", "minute", "minutes"}},
        {3600e9, {"h", "hr", "hour", "hours"}},
        {864e11, {"day", "days"}},
    };

    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        for (const char *const *known = units[i].names; *known; known++) {
            if (strcasecmp(name, *known) == 0) {
                if (out_ns)
                    *out_ns = units[i].ns;
                return true;
            }
        }
    }
    return false;
}

struct label format_number(double value)
{
    double size = fabs(value);

    if (!isfinite(value))
        return label_printf("n/a");
    if (size >= 1e15 || size < 1e-3)
        return label_printf("%.4g", value);
    return label_printf("%.*f",
                        size >= 999.95   ? 0
                        : size >= 99.995 ? 1
                        : size >= 9.9995 ? 2
                                         : 3,
                        value);
}

struct label format_scaled(double value, const struct scale *scale)
{
    bool whole = scale->divisor == 1 && value == floor(value) && fabs(value) < 1e15;
    struct label number =
        whole ? label_printf("%.0f", value) : format_number(value / scale->divisor);

    if (!isfinite(value) || !*scale->suffix.text)
        return number;
    return label_printf("%s %s", number.text, scale->suffix.text);
}

struct label format_value(double value, const char *unit)
{
    struct scale scale = scale_for(value, unit);

    return format_scaled(value, &scale);
}

struct label format_percent(double fraction)
{
    double percent = fraction * 100, size = fabs(percent);
    bool whole = size >= 99.95 || fabs(percent - round(percent)) < 1e-9;

    if (!isfinite(fraction))
        return label_printf("n/a");
    return label_printf("%.*f%%", whole ? 0 : size < 0.095 ? 2 : 1, percent);
}

struct label format_change(double ratio)
{
    if (!isfinite(ratio))
        return label_printf("n/a");
    return label_printf("%+.*f%%", fabs(ratio - 1) >= 0.9995 ? 0 : 1, (ratio - 1) * 100);
}

struct label format_duration(int64_t duration_ns)
{
    int64_t s = duration_ns / NS_PER_S;

    if (duration_ns < 999500 * NS_PER_US) /* more would round to "1e+03 ms" */
        return label_printf("%.3g ms", floor((double)duration_ns / NS_PER_US) / 1e3);
    if (s < 60)
        return label_printf("%.2g s", (double)duration_ns / 1e9);
    if (s < 3600)
        return label_printf("%" PRId64 " min %" PRId64 " s", s / 60, s % 60);
    if (s < 86400)
        return label_printf("%" PRId64 " h %" PRId64 " min", s / 3600, s / 60 % 60);
    return label_printf("%" PRId64 " d %" PRId64 " h", s / 86400, s / 3600 % 24);
}

struct label format_time_utc(int64_t time_ns)
{
    const time_t seconds = time_ns / NS_PER_S;
    struct label label = {""};
    struct tm parts;

    strftime(label.text, sizeof label.text, "%FT%TZ", gmtime_r(&seconds, &parts));
    return label;
}

struct label format_time_local(int64_t time_ns)
{
    const time_t seconds = time_ns / NS_PER_S;
    struct label label = {""};
    struct tm parts;

    strftime(label.text, sizeof label.text, "%F %T", localtime_r(&seconds, &parts));
    return label;
}

struct label format_exact(double value)
{
    if (value == floor(value) && fabs(value) < 1e15)
        return label_printf("%" PRId64, (int64_t)value);
    for (int digits = 15; digits < 17; digits++) {
        struct label label = label_printf("%.*g", digits, value);

        if (strtod(label.text, NULL) == value)
            return label;
    }
    return label_printf("%.17g", value);
}
