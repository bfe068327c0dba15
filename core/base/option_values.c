/* The values of options: the parsers that tables name, and the way back to the words. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/cpuset.h"
#include "core/base/options.h"
#include "core/base/parse.h"
#include "core/base/text.h"

#define DATE_LENGTH (sizeof "2026-03-01" - 1)

enum {
    COUNT_MAX = 1000000000
};

static int refuse(const struct option_row *row, const char *wanted, const char *text,
                  struct error *err)
{
    return error_set(err, EINVAL, "--%s takes %s, not '%s'", row->name, wanted, text);
}

int option_switch(const struct option_row *row, const char *text, void *field, struct error *err)
{
    (void)row, (void)text, (void)err;
    *(bool *)field = true;
    return 0;
}

/* An empty word is most likely a variable that a script forgot to set. */
int option_text(const struct option_row *row, const char *text, void *field, struct error *err)
{
    if (!*text)
        return error_set(err, EINVAL, "--%s needs %s, not an empty word", row->name, row->value);
    *(const char **)field = text;
    return 0;
}

int option_list(const struct option_row *row, const char *text, void *field, struct error *err)
{
    (void)row, (void)err;
    strlist_add(field, text);
    return 0;
}

int option_words(const struct option_row *row, const char *text, void *field, struct error *err)
{
    struct strlist *words = field;
    size_t before = words->count;

    strlist_split(words, text, ",");
    return words->count > before ? 0 : refuse(row, "names between commas", text, err);
}

int option_pair(const struct option_row *row, const char *text, void *field, struct error *err)
{
    size_t length = strcspn(text, "=");
    AUTO_FREE char *key = xstrndup(text, length);

    if (!length || !text[length])
        return refuse(row, row->value, text, err);
    pairs_set(field, key, text + length + 1);
    return 0;
}

static int whole_number(const struct option_row *row, const char *text, int64_t least,
                        int64_t *field, struct error *err)
{
    int64_t value;

    if (!parse_i64(text, &value) || value < least || value > COUNT_MAX)
        return error_set(err, EINVAL, "--%s takes a whole number from %d to %d, not '%s'",
                         row->name, (int)least, COUNT_MAX, text);
    *field = value;
    return 0;
}

int option_count(const struct option_row *row, const char *text, void *field, struct error *err)
{
    return whole_number(row, text, 0, field, err);
}

int option_positive(const struct option_row *row, const char *text, void *field, struct error *err)
{
    return whole_number(row, text, 1, field, err);
}

int option_duration(const struct option_row *row, const char *text, void *field, struct error *err)
{
    return parse_duration(text, field) ? 0
                                       : refuse(row, "a time such as 500ms, 30s or 2m", text, err);
}

int option_percent(const struct option_row *row, const char *text, void *field, struct error *err)
{
    double percent;
    const char *rest = parse_double_prefix(text, &percent);

    if (!rest || (*rest && !text_equal(rest, "%")) || percent < 0 || percent > 1000)
        return refuse(row, "a percentage such as 5 or 0.5%", text, err);
    *(double *)field = percent / 100;
    return 0;
}

void option_choices(const struct option_row *row, struct strlist *out)
{
    if (row->list_choices)
        row->list_choices(out);
    else if (row->choices)
        strlist_split(out, row->choices, "|");
}

int option_optional_percent(const struct option_row *row, const char *text, void *field,
                            struct error *err)
{
    struct optional_fraction *fraction = field;

    fraction->given = true;
    return option_percent(row, text, &fraction->value, err);
}

int option_choice(const struct option_row *row, const char *text, void *field, struct error *err)
{
    AUTO(strlist) struct strlist choices = {0};

    option_choices(row, &choices);
    int index = text_index(text, (const char *const *)choices.items, choices.count);
    if (index < 0) {
        AUTO_FREE char *listed = strlist_join(&choices, ", ");

        return error_set(err, EINVAL, "--%s takes one of %s; not '%s'", row->name, listed, text);
    }
    memcpy(field, &index, sizeof index);
    return 0;
}

int option_cpus(const struct option_row *row, const char *text, void *field, struct error *err)
{
    if (!cpuset_parse(text, -1, field) || !cpuset_count(field))
        return refuse(row, "a CPU list such as 3 or 2,4-7", text, err);
    return 0;
}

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

static void write_percent(double fraction, struct strlist *out)
{
    strlist_add_owned(out, xasprintf("%.12g", fraction * 100));
}

static void write_choice(const struct option_row *row, const void *field, struct strlist *out)
{
    AUTO(strlist) struct strlist choices = {0};
    int index;

    memcpy(&index, field, sizeof index);
    option_choices(row, &choices);
    if (index >= 0 && (size_t)index < choices.count)
        strlist_add(out, choices.items[index]);
}

static void write_values(const struct option_row *row, const void *field, struct strlist *out)
{
    option_parser *const parse = row->parse;

    if (row->write) {
        row->write(row, field, out);
    } else if (parse == option_switch) {
        if (*(const bool *)field)
            strlist_add(out, "");
    } else if (parse == option_text) {
        if (*(const char *const *)field)
            strlist_add(out, *(const char *const *)field);
    } else if (parse == option_list) {
        strlist_extend(out, field);
    } else if (parse == option_words) {
        strlist_add_owned(out, strlist_join(field, ","));
    } else if (parse == option_pair) {
        pairs_list(field, out);
    } else if (parse == option_count || parse == option_positive) {
        strlist_add_owned(out, xasprintf("%lld", (long long)*(const int64_t *)field));
    } else if (parse == option_duration) {
        strlist_add_owned(out, xasprintf("%.12gs", (double)*(const int64_t *)field / NS_PER_S));
    } else if (parse == option_percent) {
        write_percent(*(const double *)field, out);
    } else if (parse == option_optional_percent) {
        if (((const struct optional_fraction *)field)->given)
            write_percent(((const struct optional_fraction *)field)->value, out);
    } else if (parse == option_choice) {
        write_choice(row, field, out);
    } else if (parse == option_cpus) {
        strlist_add_owned(out, cpuset_format(field));
    } else {
        abort(); /* the row needs a `write` */
    }
}

static void write_option(const struct option_row *row, const struct strlist *values,
                         struct strlist *out)
{
    size_t each = 1; /* values that one use takes */

    for (const char *at = row->value; at && (at = strchr(at + 1, ' '));)
        each++;
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        const bool attached = row->optional && *value;

        if (i % each == 0)
            strlist_add_owned(
                out, xasprintf("--%s%s%s", row->name, attached ? "=" : "", attached ? value : ""));
        if (row->value && !row->optional)
            strlist_add(out, value);
    }
}

void options_write(const struct option_group *groups, const void *options, const void *defaults,
                   struct strlist *out)
{
    for (const struct option_group *group = groups; group->rows; group++) {
        for (const struct option_row *row = group->rows; row->name; row++) {
            const size_t offset = group->offset + row->offset;
            AUTO(strlist) struct strlist values = {0};
            AUTO(strlist) struct strlist usual = {0};

            write_values(row, (const char *)options + offset, &values);
            write_values(row, (const char *)defaults + offset, &usual);
            if (values.count != 1 || usual.count != 1 ||
                !text_equal(values.items[0], usual.items[0]))
                write_option(row, &values, out);
        }
    }
}
