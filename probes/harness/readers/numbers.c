/* One number a line, below a short heading at most. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "probes/harness/readers/plain.h"
#include "probes/harness/readers/readers.h"

enum {
    HEADING_LINES_MAX = 3
};

/* "#DIV/0!", "#NAME?" or "#N/A", in any language, is none. */
static bool is_comment(const char *text)
{
    return *text == '#' && (strpbrk(text, " abcdefghijklmnopqrstuvwxyz") ||
                            !(strpbrk(text, "!?/") || text_equal(text, "#NV")));
}

/* Without what a spreadsheet puts around a lone column. NULL at the end. */
static char *next_value(struct reading *reading, bool with_comments)
{
    for (char *line; (line = reading_line(reading));) {
        size_t end = strlen(line);

        while (end && strchr(",;\" \t", line[end - 1]))
            line[--end] = '\0';
        line += strspn(line, "\" \t");
        if (*line && (with_comments || !is_comment(line)) && !text_starts(line, "```"))
            return line;
    }
    return NULL;
}

/* What is meant as a value but is none must be refused, not passed over as a heading. */
static bool is_heading(const char *text)
{
    return !plain_is_value(text) && *text != '#' &&
           !TEXT_ANY(text_equal, text, "nan", "NaN", "inf", "-inf", "NA", "N/A", "null") &&
           !(number_read(text, DECIMAL_AUTO, &(double){0}) && !strchr(text, ' '));
}

/* Whether a heading may be a mistyped value: "l2.5", "< 1", "12 mss", "-" or "timeout". */
static bool may_be_value(const char *text)
{
    static const char *const words[] = {"err", "fail", "timeout", "timed out", "none",
                                        "nil", "nan",  "n/a",     "inf"};
    const char *space = strchr(text, ' ');
    size_t digits = 0, letters = 0;

    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        if (strncasecmp(text, words[i], strlen(words[i])) == 0 &&
            strlen(text) <= strlen(words[i]) + 4)
            return true;
    for (const char *at = text; *at; at++) {
        digits += isdigit((unsigned char)*at) != 0;
        letters += (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z');
    }
    if (isdigit((unsigned char)text[strspn(text, "<>~=- ")]))
        return space == strrchr(text, ' ') || !letters;
    return !space && *text != 'p' && (digits ? digits >= letters : !letters && !text[1]);
}

/* NumPy writes its heading as a comment. One such as "# measured for 10 s" names no unit. */
static void read_heading(struct plain_values *values, const char *line)
{
    const char *last = strrchr(line, ' ');
    const bool amount = is_comment(line)
                            ? last && isdigit((unsigned char)last[-1]) && !strpbrk(last, "([")
                            : may_be_value(line);
    AUTO_FREE char *unit = amount ? NULL : plain_unit_of(line + strspn(line, "# "));
    const struct label stated = plain_unit_stated(line);

    if (!amount && direction_implied(line, "") == DIRECTION_HIGHER)
        values->heading = label_printf("%s", line);
    if (unit || *stated.text)
        text_set(&values->unit, unit ? unit : stated.text);
    if (!values->direction)
        values->direction = direction_stated(line, "");
}

/* Gives the line of the first value, or 0 if the input is something else. */
static size_t survey(struct reading *reading, struct decimals *decimals,
                     struct plain_values *heading)
{
    size_t headings = 0, first = 0, values = 0, others = 0;

    reading_rewind(reading, LINES_DATA);
    for (char *line; (line = next_value(reading, !first));) {
        if (!first && (is_comment(line) || is_heading(line))) {
            if ((headings += !is_comment(line)) > HEADING_LINES_MAX)
                return 0;
            read_heading(heading, line);
            continue;
        }
        first = first ? first : reading->lines->number;
        *(plain_is_value(line) ? &values : &others) += 1;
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

/* Whether the lines so far start with "0," or "1," and count up from there. */
struct counter {
    bool counts;
    long long rows, start;
};

static void count_row(struct counter *counter, const char *line)
{
    char *end;
    const long long number = strtoll(line, &end, 10);

    counter->start = counter->rows ? counter->start : number != 0;
    counter->counts = counter->counts && *end == ',' && number == counter->start + counter->rows;
    counter->rows++;
}

void read_numbers(struct reading *reading)
{
    AUTO(plain_values) struct plain_values values = {0};
    struct decimals decimals = {0};
    const size_t first = survey(reading, &decimals, &values);

    if (!first || reading->request->column)
        return;

    struct counter counter = {.counts = true};
    values.mark = decimals_decide(&decimals, reading, 0);
    reading_rewind(reading, LINES_DATA);
    for (const char *line; (line = next_value(reading, false));) {
        if (reading->lines->number < first) {
            reading_expect_utf8(reading, reading->lines->number, line);
            if (may_be_value(line))
                reading_unread(reading, "correct it, or put # before it if it is a heading",
                               "line %zu, '%.80s'", reading->lines->number, line);
            continue;
        }
        count_row(&counter, line);
        check_single(reading, line);
        plain_add(reading, &values, reading->default_name, "", line, "");
    }
    if (counter.counts && counter.rows > 2 && reading->request->decimal == DECIMAL_AUTO)
        reading_refuse(reading, EINVAL,
                       "its lines look like a row's number, a comma and a value; put a header "
                       "above them, or give `--decimal comma` if each is one number");
}
