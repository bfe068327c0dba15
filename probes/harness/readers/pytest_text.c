/* pytest-benchmark, console: a table for each group, under "Name (time in us)  Min  Max ...". */
#include <string.h>

#include "probes/harness/reader.h"

#define HEADER "Name (time in "

struct table {
    struct label unit;
    size_t columns, wanted; /* the wanted one is counted from the right, from 1 */
    json_t *here;           /* the names in this group, which is sorted by speed */
};

/* Ratios to the best row, and the unit of OPS, stand in brackets after their column. */
static bool is_aside(const struct words *words, size_t at)
{
    return *word_at(words, at) == '(';
}

static void read_header(struct reading *reading, struct table *table, const char *rest)
{
    static const char *const preferred[] = {"Median", "Mean", "Min"};
    size_t best = ARRAY_LEN(preferred);

    table->unit = label_printf("%.*s", (int)strcspn(rest, ")"), rest);
    json_object_clear(table->here);
    words_split(&reading->words, rest);
    table->columns = table->wanted = 0;
    for (size_t at = reading->words.count; at-- > 1;) {
        const size_t rank =
            (size_t)text_index(word_at(&reading->words, at), preferred, ARRAY_LEN(preferred));

        table->columns += !is_aside(&reading->words, at);
        if (rank < best) {
            best = rank;
            table->wanted = table->columns;
        }
    }
}

/* --benchmark-compare adds the rows of saved runs, "test (0001_abc)", and marks the own "(NOW)". */
static size_t name_length(const struct words *words, size_t length)
{
    const char *last = word_at(words, length - 1);

    if (length > 1 && text_equal(last, "(NOW)"))
        return length - 1;
    return length > 1 && *last == '(' && text_ends(last, ")") ? 0 : length;
}

static void read_row(struct reading *reading, struct table *table, const char *line)
{
    const char *cell = "";
    size_t column = 0, at;
    double value;

    words_split(&reading->words, line);
    for (at = reading->words.count; at > 0 && column < table->columns;)
        if (!is_aside(&reading->words, --at) && ++column == table->wanted)
            cell = word_at(&reading->words, at);
    if (!*line || (at && !name_length(&reading->words, at)))
        return;
    if (!at || !text_equal(number_read(cell, DECIMAL_POINT, &value), "")) {
        reading_unread(reading, NULL, "run pytest with `--benchmark-json FILE`");
        return;
    }

    AUTO_FREE char *name = words_before(&reading->words, name_length(&reading->words, at));
    /* Tests in different files may have one name. Within a group, their order is not fixed. */
    struct benchmark *benchmark = names_count(table->here, name) > 1
                                      ? reading_namesake(reading, name)
                                      : reading_distinct(reading, name);

    reading_summary(reading, benchmark, METRIC_TIME, value, table->unit.text);
}

static void read_pytest(struct reading *reading)
{
    json_auto_t *here = json_object();
    struct table table = {.here = here};
    int rules_left = 0; /* one follows the header, and one the rows */

    for (const char *line; (line = reading_line(reading));) {
        const char *header = after_label(line, HEADER);

        if (header) {
            read_header(reading, &table, header);
            rules_left = 2;
        } else if (strstr(line, "= test session starts =")) {
            reading_restart(reading);
        } else if (rules_left && after_label(line, "---")) {
            rules_left--;
        } else if (rules_left && !reading->lines->cut) {
            read_row(reading, &table, line);
        }
    }
    reading->open = rules_left > 0;
}

const struct reader reader_pytest_text = {
    .name = "pytest-text",
    .label = HEADER,
    .read_log = read_pytest,
};
