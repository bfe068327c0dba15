#include "probes/harness/readers/plain.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void note_first(size_t *line, const struct reading *reading)
{
    if (!*line)
        *line = reading->lines->number;
}

void decimals_observe(struct decimals *decimals, const struct reading *reading, const char *value)
{
    double with_point = 0, with_comma = 0;

    if (!strpbrk(value, ".,"))
        return;

    const bool point = number_read(value, DECIMAL_POINT, &with_point);
    const bool comma = number_read(value, DECIMAL_COMMA, &with_comma);
    if (point != comma) {
        note_first(point ? &decimals->point_line : &decimals->comma_line, reading);
    } else if (point && with_point != with_comma) {
        if (!decimals->unclear_line)
            decimals->unclear_value = label_printf("%s", value);
        note_first(&decimals->unclear_line, reading);
        *(strchr(value, ',') ? &decimals->unclear_comma : &decimals->unclear_point) = true;
    }
}

enum decimal_mark decimals_decide(const struct decimals *decimals, struct reading *reading,
                                  char delimiter)
{
    /* Spreadsheets put semicolons between fields where the comma is taken for decimals. */
    const bool comma_expected = delimiter == ';';

    if (reading->request->decimal != DECIMAL_AUTO)
        return reading->request->decimal;
    if (decimals->point_line && decimals->comma_line)
        reading_refuse(
            reading, EINVAL,
            "line %zu has a decimal point, but line %zu a decimal comma; use one of them",
            decimals->point_line, decimals->comma_line);
    if (decimals->point_line || decimals->comma_line)
        return decimals->comma_line ? DECIMAL_COMMA : DECIMAL_POINT;
    if (comma_expected ? decimals->unclear_point : decimals->unclear_comma)
        reading_refuse(
            reading, EINVAL,
            "line %zu: '%s' is ambiguous, as the mark may set off decimals or thousands; "
            "give `--decimal point` or `--decimal comma`",
            decimals->unclear_line, decimals->unclear_value.text);
    return comma_expected ? DECIMAL_COMMA : DECIMAL_POINT;
}

bool plain_is_value(const char *text)
{
    double number;
    const char *rest = number_read(text, DECIMAL_AUTO, &number);

    return rest && (!*rest || unit_normal(rest).known);
}

static bool starts_word(const char *heading, size_t at)
{
    return !at || strchr("-.", heading[at - 1]) ||
           (islower((unsigned char)heading[at - 1]) && isupper((unsigned char)heading[at]));
}

char *plain_unit_of(const char *heading)
{
    /* "rows_per_sec" is not in seconds. */
    if (!strpbrk(heading, "([/") && strcasestr(heading, "per") && unit_normal(heading).is_rate)
        return xstrdup(heading);
    /* "time-ms" and "timeMs" end in a unit too. */
    for (size_t at = 0; heading[at]; at++) {
        AUTO_FREE char *rest = starts_word(heading, at) ? xasprintf(" %s", heading + at) : NULL;
        const char *unit = rest ? plain_heading_unit(rest) : NULL;

        if (unit)
            return xstrdup(unit);
    }
    return NULL;
}

struct label plain_unit_stated(const char *line)
{
    static const char *const leads[] = {"unit:", "units:", "unit=", " in ", "(", "["};

    for (size_t i = 0; i < ARRAY_LEN(leads); i++) {
        const char *lead = strcasestr(line, leads[i]);
        const char *start = lead ? skip_blanks(lead + strlen(leads[i])) : "";
        const struct label word = label_printf("%.*s", (int)strcspn(start, " \t\",;)]"), start);

        /* Without that word, a size may be that of the input, and "min" a minimum. */
        if (text_starts(leads[i], "unit")
                ? *word.text && direction_implied("", word.text)
                : unit_time_ns(word.text, NULL) && text_ends(word.text, "s"))
            return word;
    }
    return (struct label){0};
}

const char *plain_heading_unit(char *heading)
{
    const size_t length = strlen(heading);
    const bool bracketed = length && strchr(")]", heading[length - 1]);
    const char *separators = bracketed ? "([" : " _";
    char *unit = heading + length;

    while (unit > heading && !strchr(separators, unit[-1]))
        unit--;
    if (text_matches(unit, "[kKmMgG]?(i)b?([])])")) { /* nobody measures memory in bits */
        *unit = (char)toupper((unsigned char)*unit);
        *strchr(unit, 'b') = 'B';
    }

    AUTO_FREE char *word = xstrndup(unit, strlen(unit) - (bracketed && *unit));
    const bool is_score = bracketed && TEXT_ANY(text_like, word, "points", "pts", "marks", "ops");
    /* Without brackets these are a minimum, a number of rows, a date and labels. */
    if (!*word || !(unit_normal(word).known || is_score) || unit == heading ||
        (!bracketed && TEXT_ANY(text_like, word, "min", "count", "day", "hour", "B", "h", "#")))
        return NULL;
    unit[strlen(word)] = '\0';
    unit[-1] = '\0';
    return unit;
}

static void check_units(struct reading *reading, size_t bare_line, size_t unit_line)
{
    if (bare_line && unit_line)
        reading_refuse(reading, EINVAL,
                       "line %zu has no unit, but line %zu has one; add it, or give `--unit`",
                       bare_line, unit_line);
}

/* An empty cell among "ms" is a gap or the end of a cut file, more likely than nanoseconds. */
static void check_column(struct reading *reading, struct plain_values *values, const char *name,
                         const char *metric, bool bare)
{
    json_t **lines = bare ? &values->bare_lines : &values->column_lines;
    AUTO_FREE char *both = *metric ? xasprintf("%s\n%s", name, metric) : NULL;
    const char *series = both ? both : name;

    if (names_get(*lines, series))
        return;
    *lines = *lines ? *lines : json_object();
    names_set(*lines, series, reading->lines->number);
    check_units(reading, names_get(values->bare_lines, series),
                names_get(values->column_lines, series));
}

void plain_values_clear(struct plain_values *values)
{
    free(values->unit);
    json_decref(values->bare_lines);
    json_decref(values->column_lines);
}

/* The value's own unit goes first, then its column's, its heading's and the option's. */
static const char *choose_unit(struct reading *reading, struct plain_values *values,
                               const char *suffix, const char *column)
{
    const char *general = values->unit ? values->unit : reading->request->unit;

    if (*column && (strchr("0123456789+-.:", *column) || strpbrk(column, ",;\t")))
        reading_refuse_line(reading,
                            "'%.80s' is not a unit; a value with a decimal comma needs "
                            "quotes, or semicolons between the fields",
                            column);
    /* nanobench's column says what a time is per. */
    if ((general || *suffix) && text_equal(column, "op"))
        column = "";

    const char *stated = *suffix ? suffix : values->unit;
    if (stated && *column && !unit_same(stated, column))
        reading_refuse_line(reading,
                            "the value is in %.40s, but its unit is %.40s; keep one of them",
                            stated, column);
    if (*column || (general && !*suffix))
        return *column ? column : general;
    if (!unit_same(suffix, UNIT_NS))
        note_first(*suffix ? &values->suffix_line : &values->bare_line, reading);
    check_units(reading, values->bare_line, values->suffix_line);
    return *suffix ? suffix : UNIT_NS;
}

void plain_note_tick(const struct reading *reading, struct metric *metric, const char *unit_name,
                     const char *text, double number)
{
    const struct unit unit = unit_normal(unit_name);

    if (!metric || !metric->count || !unit.is_time || unit.factor <= 1)
        return;

    const bool all_equal = metric->samples[metric->count - 1].value == metric->samples->value &&
                           (metric->count <= 2 || metric->resolution > 0);
    const double step = all_equal ? resolution_in(text, strlen(text), number) : 0;
    /* Other executions may repeat a lone figure; noise would vary one of more than a digit. */
    const int lone_ticks = reading->request->since_ns ? 9 : 0;
    const int ticks = metric->count > 1 ? TICKS_COARSE : lone_ticks;
    metric->resolution = ticks && number <= ticks * step ? unit_convert(&unit, step) : 0;
}

/*
 * Of a metric's first sample, which the heading may imply. A score without any unit is refused, as
 * it would count as nanoseconds.
 */
static enum direction first_direction(struct reading *reading, const struct plain_values *values,
                                      const char *metric, const char *unit)
{
    const char *subject = *metric ? metric : values->heading.text;

    if (values->direction || reading->request->higher_is_better ||
        direction_implied(subject, unit) != DIRECTION_HIGHER)
        return values->direction;
    if (!*unit)
        reading_refuse_line(reading, "'%.80s' has no unit; give `--unit`, such as req/s or points",
                            subject);
    return DIRECTION_HIGHER;
}

void plain_add(struct reading *reading, struct plain_values *values, const char *name,
               const char *metric, const char *value, const char *unit)
{
    double number = 0;
    const char *suffix = number_read(value, values->mark, &number);

    if (!suffix || (*suffix && !unit_normal(suffix).known)) {
        if (*value)
            reading_refuse_line(reading, "'%.80s' is not a number%s; correct or remove the line",
                                value, suffix ? " with a known unit" : "");
        else
            reading_refuse_line(reading, "the value is missing; fill it in, or remove the line");
        return;
    }

    const bool bare = !*unit && !*suffix && !values->unit && !reading->request->unit;
    if (bare || (*unit && !unit_same(unit, UNIT_NS)))
        check_column(reading, values, name, metric, bare);
    unit = choose_unit(reading, values, suffix, unit);

    const struct unit stored = unit_normal(unit);
    if (!isfinite(number * stored.factor) || (stored.is_time && number < 0))
        reading_refuse_line(reading, "'%.80s' is %s; correct or remove the line", value,
                            number < 0 ? "a negative time" : "too large");

    struct benchmark *benchmark = reading_benchmark(reading, name);
    if (values->flags == SAMPLE_FAILED &&
        (!*metric || !benchmark->metric_count || text_equal(metric, benchmark->metrics[0]->name)))
        benchmark_fail(benchmark, 1, "the file marks it as failed");

    const char *own = *metric                   ? metric
                      : benchmark->metric_count ? benchmark->metrics[0]->name
                                                : unit_metric(unit);
    const enum direction direction =
        benchmark_find_metric(benchmark, own)
            ? values->direction
            : first_direction(reading, values, metric, bare ? "" : unit);
    reading_add(reading, benchmark,
                (struct figure){.metric = own,
                                .value = number,
                                .unit = unit,
                                .direction = direction,
                                .flags = values->flags});
    plain_note_tick(reading, benchmark_find_metric(benchmark, own), unit, value, number);
}
