#include "probes/harness/quantity.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "core/base/text.h"

static bool size_bytes(const char *text, double *out)
{
    static const struct {
        const char *name;
        double bytes;
    } sizes[] = {{"B", 1},        {"byte", 1},     {"bytes", 1},    {"kB", 1e3},
                 {"KB", 1e3},     {"MB", 1e6},     {"GB", 1e9},     {"TB", 1e12},
                 {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};

    for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
        if (text_equal(text, sizes[i].name)) {
            *out = sizes[i].bytes;
            return true;
        }
    }
    return false;
}

/* "qps", "Mbps", "GFLOPS", "kHz", "rows per second", "opsPerSec", "ops/s/core" */
static bool is_rate_name(const char *text)
{
    static const char *const names[] = {"rps", "qps", "tps",   "fps", "iops", "bps", "pps", "ips",
                                        "wps", "eps", "flops", "hz",  "rpm",  "qpm", "tpm", NULL};
    const char *unprefixed =
        text + (*text && strchr("kKmMgGtT", *text) ? 1 + (text[1] == 'i' && text[2] != 'p') : 0);

    if (text_any(text_like, text, names) || text_any(text_like, unprefixed, names))
        return true;
    for (const char *per = text; (per = strcasestr(per, "per")); per++)
        if (per > text && (strchr(" _-", per[-1]) || *per == 'P') &&
            unit_time_ns(per + 3 + strspn(per + 3, " _-"), NULL))
            return true;
    for (const char *per = text; (per = strchr(per, '/')); per++)
        if (unit_time_ns(label_printf("%.*s", (int)strcspn(per + 1, "/ "), per + 1).text, NULL))
            return true;
    return false;
}

struct unit unit_normal(const char *text)
{
    const size_t length = strcspn(text, "/");
    const char *per = text[length] ? text + length + 1 : NULL;
    char amount[24] = "?";
    double factor, per_ns;

    if (text_equal(text, UNIT_NS))
        return (struct unit){UNIT_NS, 1, .known = true, .is_time = true};
    if (length < sizeof amount)
        *(char *)mempcpy(amount, text, length) = '\0';

    if (!per || text_equal(per, "op") || text_equal(per, "iter")) {
        if (unit_time_ns(amount, &factor))
            return (struct unit){UNIT_NS, factor, .known = true, .is_time = true};
        if (size_bytes(amount, &factor))
            return (struct unit){UNIT_BYTE, factor, .known = true};
        if (TEXT_ANY(text_equal, amount, "", "count", "counts", "#", "allocs"))
            return (struct unit){UNIT_COUNT, 1, .known = true};
    } else if (unit_time_ns(per, &per_ns)) {
        /* Scientists head a column with its quantity over its unit. */
        if (TEXT_ANY(text_like, amount, "time", "runtime", "duration", "elapsed", "latency",
                     "wall"))
            return (struct unit){UNIT_NS, per_ns, .known = true, .is_time = true};
        if (size_bytes(amount, &factor))
            return (struct unit){UNIT_BYTE_RATE, factor * 1e9 / per_ns, .known = true,
                                 .is_rate = true};
        if (text_equal(amount, "ops"))
            return (struct unit){UNIT_OPERATION_RATE, 1e9 / per_ns, .known = true, .is_rate = true};
        return (struct unit){text, 1, .known = true, .is_rate = true};
    }

    const bool is_rate = is_rate_name(text);
    return (struct unit){text, 1, .known = is_rate, .is_rate = is_rate};
}

bool unit_same(const char *a, const char *b)
{
    const struct unit x = unit_normal(a), y = unit_normal(b);

    return x.factor == y.factor && text_equal(x.name, y.name);
}

double unit_convert(const struct unit *unit, double value)
{
    if (unit->factor == 1)
        return value;

    double product = value * unit->factor, whole = round(product);
    return fabs(product - whole) <= 2 * DBL_EPSILON * fabs(product) ? whole : product;
}

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* The length of the mark that starts `text`, if it can stand between groups of digits. */
static size_t group_mark(const char *text, char decimal)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};

    for (size_t i = 0; *text && *text != decimal && i < ARRAY_LEN(marks); i++)
        if (*text == *marks[i] && text_starts(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* The length of the whole part. Groups have three digits; in India, all but the last have two. */
static size_t whole_length(const char *text, char decimal)
{
    size_t length = count_digits(text), at = length;

    if (length < 1 || length > 3 || *text == '0')
        return length;
    for (size_t mark; (mark = group_mark(text + at, decimal));) {
        size_t digits = count_digits(text + at + mark);

        if (digits != 3 && (digits != 2 || text[at] != ','))
            break;
        at += mark + digits;
        length = digits == 3 ? at : length;
    }
    return length;
}

static const char *read_with(const char *text, char decimal, double *out)
{
    const bool signed_number = *text == '-' || *text == '+';
    const char *at = text + signed_number;
    const char *end = at + whole_length(at, decimal);
    char plain[400];
    size_t length = 0;

    if (*end == decimal)
        end += 1 + count_digits(end + 1);

    const char *exponent = end;
    if (*end == 'e' || *end == 'E') {
        const char *digits = end + 1 + (end[1] == '-' || end[1] == '+');

        end = count_digits(digits) ? digits + count_digits(digits) : end;
    }
    if ((size_t)(end - text) >= sizeof plain ||
        ((*end == '.' || *end == ',') && count_digits(end + 1)))
        return NULL;
    for (const char *c = text; c < end; c++)
        if (c < at || c >= exponent || *c == decimal || (*c >= '0' && *c <= '9'))
            plain[length++] = *c == decimal ? '.' : *c;
    plain[length] = '\0';
    if (!parse_double(plain, out))
        return NULL;

    end += strspn(end, " \t");
    return text_starts(end, "\u00a0") || text_starts(end, "\u202f") ? end + group_mark(end, 0)
                                                                    : end;
}

const char *number_read(const char *text, enum decimal_mark mark, double *out)
{
    const char *rest = read_with(text, mark == DECIMAL_COMMA ? ',' : '.', out);

    return rest || mark != DECIMAL_AUTO ? rest : read_with(text, ',', out);
}

double number_whole(const char *text, enum decimal_mark mark)
{
    double number;
    const char *rest = number_read(text, mark, &number);

    return rest && !*rest ? number : NAN;
}

const char *prefix_apply(const char *text, double base, double *value)
{
    static const char large[] = "KMGTPE", small[] = "munpfa";
    const char *step;

    if (*text && (step = strchr(large, *text == 'k' ? 'K' : *text))) {
        *value *= pow(text[1] == 'i' ? 1024 : base, (double)(step - large + 1));
        return text + 1 + (text[1] == 'i');
    }
    if (*text && (step = strchr(small, *text))) {
        *value /= pow(1000, (double)(step - small + 1));
        return text + 1;
    }
    return text;
}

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
