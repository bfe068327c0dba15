/* JMH's closing table, as people quote it: "Benchmark (param) Mode Cnt Score Error Units". */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/doubts.h"
#include "probes/harness/readers/jmh.h"
#include "probes/harness/words.h"

struct table {
    struct strlist parameters;
    struct words row;
    char *method; /* of the latest primary row */
    struct benchmark *benchmark;
};

static void table_clear(struct table *table)
{
    strlist_clear(&table->parameters);
    words_clear(&table->row);
    free(table->method);
}

bool jmh_is_table_header(const char *line)
{
    /* Early releases call the score a mean. */
    return after_label(line, "Benchmark ") && strstr(line, " Mode ") && strstr(line, " Units") &&
           (strstr(line, " Score ") || (strstr(line, " Samples ") && strstr(line, " Mean ")));
}

/* After the mode: a count unless it is 1, the score, and "± ERROR" if there is one. */
static bool find_score(const struct words *row, size_t mode_at, double *out)
{
    uint64_t count;
    const size_t at =
        mode_at + 1 + (row->count > mode_at + 3 && word_count(row, mode_at + 1, &count));

    return at + 1 < row->count && jmh_number(word_at(row, at), out);
}

static struct benchmark *start_benchmark(struct reading *reading, const struct table *table)
{
    AUTO(pairs) struct pairs parameters = {0};

    for (size_t i = 0; i < table->parameters.count; i++)
        if (!word_is(&table->row, 1 + i, "N/A"))
            pairs_set(&parameters, table->parameters.items[i], word_at(&table->row, 1 + i));

    AUTO_FREE char *name =
        jmh_name(table->method, word_at(&table->row, 1 + table->parameters.count), &parameters);
    struct benchmark *benchmark = reading_benchmark(reading, name);
    pairs_extend(&benchmark->parameters, &parameters);
    reading->process++;
    return benchmark;
}

/* The index of the last word that names a mode; 0 if the line is no row. */
static size_t find_mode(const struct words *row)
{
    static const char *const modes[] = {"thrpt", "avgt", "sample", "ss"};
    size_t at = row->count;

    while (at > 0 && text_index(word_at(row, at), modes, ARRAY_LEN(modes)) < 0)
        at--;
    return at;
}

static void read_row(struct reading *reading, struct table *table)
{
    const size_t mode_at = 1 + table->parameters.count;
    const char *name = word_at(&table->row, 0), *label = strchr(name, ':');
    const char *unit = word_at(&table->row, table->row.count - 1);
    double score;
    const bool scored = find_score(&table->row, mode_at, &score);

    if (find_mode(&table->row) != mode_at) {
        if (find_mode(&table->row) && jmh_is_score_unit(unit))
            reading_refuse_line(reading,
                                "the columns of this row are ambiguous, as a parameter "
                                "holds spaces; import the whole log, or the file from `-rf json`");
        else if (jmh_is_score_unit(unit) && strchr(name, '.'))
            doubt_unread(reading, NULL, NULL);
        return;
    }
    if (!label) {
        text_set(&table->method, name);
        table->benchmark = scored && (jmh_is_score_unit(unit) || jmh_is_bare_time(unit))
                               ? start_benchmark(reading, table)
                               : NULL;
        if (!table->benchmark && !reading->lines->cut)
            doubt_unread(reading, NULL, scored ? NULL : JMH_TOO_SMALL);
    }
    if (scored && table->benchmark) {
        struct figure figure =
            label ? jmh_secondary(table->method, label + 1, score, unit) : jmh_primary(score, unit);

        figure.summary = true;
        reading_add(reading, table->benchmark, figure);
    }
}

static void read_header(struct table *table)
{
    strlist_clear(&table->parameters);
    for (const char *word; *(word = word_at(&table->row, 1 + table->parameters.count)) == '(';)
        strlist_add_owned(&table->parameters, xstrndup(word + 1, strcspn(word + 1, ")")));
}

void jmh_read_table(struct reading *reading, const char *header)
{
    AUTO(table) struct table table = {0};

    for (const char *line = header; line && !after_label(line, "# JMH ") &&
                                    !after_label(line, "# VM ") && !after_label(line, "# Warmup: ");
         line = reading_line(reading)) {
        words_split(&table.row, line);
        if (jmh_is_table_header(line))
            read_header(&table);
        else if (table.row.count > 2)
            read_row(reading, &table);
    }
}
