/* One number a line, below a short heading at most. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/quantity.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/plain.h"

enum {
    HEADING_LINES_MAX = 3
};

/* Without what a spreadsheet puts around a lone column. NULL at the end. */
static char *next_value(struct reading *reading, char **recoded)
{
    for (char *line; (line = plain_line(reading, recoded));) {
        size_t end = strlen(line);

        while (end && strchr(",;\" \t", line[end - 1]))
            line[--end] = '\0';
        line += strspn(line, "\" \t");
        if (*line && *line != '#' && !text_starts(line, "```"))
            return line;
    }
    return NULL;
}

static bool is_value(const char *text)
{
    double number;
    const char *rest = number_read(text, DECIMAL_AUTO, &number);

    return rest && (!*rest || unit_normal(rest).known);
}

/* What is meant as a value but is none must be refused, not passed over as a heading. */
static bool is_heading(const char *text)
{
    static const char *const missing[] = {"nan", "NaN", "inf", "-inf", "NA", "N/A", "null"};
    double number;

    return !is_value(text) && text_index(text, missing, ARRAY_LEN(missing)) < 0 &&
           !(number_read(text, DECIMAL_AUTO, &number) && !strchr(text, ' '));
}

/* Gives the line of the first value, or 0 if the input is something else. */
static size_t survey(struct reading *reading, struct decimals *decimals, char **unit)
{
    AUTO_FREE char *recoded = NULL;
    size_t headings = 0, first = 0, values = 0, others = 0;

    reading_rewind(reading, LINES_DATA);
    for (char *line; (line = next_value(reading, &recoded));) {
        if (!first && is_heading(line)) {
            AUTO_FREE char *heading = xasprintf(" %s", line);
            const char *own = plain_heading_unit(heading);

            if (++headings > HEADING_LINES_MAX)
                return 0;
            if (own)
                text_set(unit, own);
            continue;
        }
        first = first ? first : reading->lines->number;
        *(is_value(line) ? &values : &others) += 1;
        decimals_observe(decimals, reading, line);
        if (others > values + HEADING_LINES_MAX)
            return 0;
    }
    /* A text that happens to hold a number is no series. */
    return values > (headings ? others : 0) ? first : 0;
}

/* "100 200" is more likely two numbers than one in groups. */
static void check_single(struct reading *reading, const char *line)
{
    const char *space = strchr(line, ' ');

    if (space && space[1] >= '0' && space[1] <= '9' && reading->request->decimal == DECIMAL_AUTO)
        reading_refuse_line(reading,
                            "'%.80s' is more than one number; put one on each line, or "
                            "give `--decimal` if the space sets off thousands",
                            line);
}

static void read_numbers(struct reading *reading)
{
    AUTO_FREE char *recoded = NULL;
    AUTO_FREE char *unit = NULL;
    struct decimals decimals = {0};
    const size_t first = survey(reading, &decimals, &unit);

    if (!first)
        return;

    AUTO(plain_values)
    struct plain_values values = {.mark = decimals_decide(&decimals, reading, 0), .unit = unit};
    reading_rewind(reading, LINES_DATA);
    for (const char *line; (line = next_value(reading, &recoded));) {
        if (reading->lines->number < first)
            continue;
        check_single(reading, line);
        plain_add(reading, &values, reading->default_name, "", line, "");
    }
}

const struct reader reader_numbers = {
    .name = "numbers",
    .read_data = read_numbers,
    .last_resort = true,
};
