#include "probes/harness/resolution.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"

/* Of the number from `start` to `end`. */
static double last_place(const char *start, const char *end, char decimal)
{
    const char *mark = memchr(start, decimal, (size_t)(end - start));
    const double decimals = mark ? (double)strspn(mark + 1, "0123456789") : 0;

    while (start < end && *start != 'e' && *start != 'E')
        start++;
    return pow(10, (start < end ? (double)strtol(start + 1, NULL, 10) : 0) - decimals);
}

/* Infinity unless the number at `start` is `value`, by itself or with the prefix after it. */
static double step_at(const char *start, enum decimal_mark mark, double value)
{
    static const double bases[] = {1, 1000, 1024};
    double number;
    const char *end = mark == DECIMAL_AUTO ? parse_double_prefix(start, &number)
                                           : number_read(start, mark, &number);

    for (size_t i = 0; end && i < ARRAY_LEN(bases); i++) {
        double factor = 1;

        if (i > 0)
            prefix_apply(end + strspn(end, " "), bases[i], &factor);
        if (fabs(number * factor - value) <= 1e-14 * value)
            return factor * last_place(start, end, mark == DECIMAL_COMMA ? ',' : '.');
    }
    return INFINITY;
}

double resolution_in(const char *text, size_t length, double value)
{
    double finest = INFINITY;

    for (const char *at = text; at < text + length; at++) {
        if (!isdigit((unsigned char)at[*at == '.']))
            continue;

        double step = step_at(at, DECIMAL_AUTO, fabs(value));
        const size_t run = strspn(at, "0123456789.");
        /* Another decimal mark, or groups of digits, may go on where strtod stops. */
        if (at[run] == ',' || at[run] == '\'' || !isascii(at[run]))
            step = fmin(step, fmin(step_at(at, DECIMAL_POINT, fabs(value)),
                                   step_at(at, DECIMAL_COMMA, fabs(value))));
        finest = fmin(finest, step);
        at += run - 1;
    }
    return isfinite(finest) ? finest : 0;
}

void resolution_note(struct metric *metric, const struct unit *unit, double step)
{
    const double stored = unit_convert(unit, step);

    if (isfinite(stored))
        metric->resolution = fmax(metric->resolution, stored);
}
