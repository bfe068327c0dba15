/* Options back into the words that they were parsed from. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/cpuset.h"
#include "core/base/options.h"
#include "core/base/text.h"

static void write_percent(double fraction, struct strlist *out)
{
    strlist_add_owned(out, xasprintf("%.12g", fraction * 100));
}

static void write_choice(const struct option_row *row, const void *field, struct strlist *out)
{
    AUTO(strlist) struct strlist choices = {0};
    int index;

    memcpy(&index, field, sizeof index);
    strlist_split(&choices, row->choices, "|");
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
