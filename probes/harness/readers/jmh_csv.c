/* JMH, `-rf csv` or `scsv`: a row for each benchmark, then one for each of its secondary results.
 */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/jmh.h"
#include "probes/harness/readers/result_table.h"

#define PARAMETER "Param:"

static const char *const headings[] = {"Score", "Benchmark", "Mode", "Unit", NULL};

static bool marks_jmh_csv(const char *line)
{
    return result_table_is_header(headings, line);
}

static struct benchmark *start(struct reading *reading, const struct result_table *table)
{
    AUTO(pairs) struct pairs parameters = {0};

    for (size_t i = 0; i < table->headings.count; i++) {
        const char *heading = table->headings.items[i], *value = csv_field(&table->row, i);

        if (*value && strncasecmp(heading, PARAMETER, strlen(PARAMETER)) == 0)
            pairs_set(&parameters, skip_blanks(heading + strlen(PARAMETER)), value);
    }

    AUTO_FREE char *name = jmh_name(result_table_cell(table, "Benchmark"),
                                    result_table_cell(table, "Mode"), &parameters);
    struct benchmark *benchmark = reading_distinct(reading, name);
    pairs_extend(&benchmark->parameters, &parameters);
    return benchmark;
}

static void read_jmh_csv(struct reading *reading)
{
    AUTO(result_table) struct result_table table = {.wanted = headings};
    struct benchmark *benchmark = NULL;

    result_table_start(&table, reading);
    for (const char *line; (line = reading_line(reading));) {
        const enum table_line kind = result_table_take(&table, reading, line);

        if (kind == TABLE_HEADER) {
            reading_restart(reading);
        }
        if (kind != TABLE_ROW)
            continue;

        const char *name = result_table_cell(&table, "Benchmark"), *label = strchr(name, ':');
        const char *unit = result_table_cell(&table, "Unit");
        const double score = result_table_number(&table, result_table_cell(&table, "Score"));
        AUTO_FREE char *method = xstrndup(name, strcspn(name, ":"));
        struct figure figure =
            label ? jmh_secondary(method, label + 1, score, unit) : jmh_primary(score, unit);

        if (!label) {
            if (isnan(score) || !(jmh_is_score_unit(unit) || unit_time_ns(unit, NULL)))
                reading_refuse_line(
                    reading, "this row has no score with a unit of JMH; correct or remove it");
            benchmark = start(reading, &table);
        } else if (!benchmark || !text_starts(benchmark->name, method)) {
            continue;
        }
        figure.summary = true;
        reading_add(reading, benchmark, figure);
    }
}

const struct reader reader_jmh_csv = {
    .name = "jmh-csv",
    .marks = marks_jmh_csv,
    .read_log = read_jmh_csv,
    .filter = filter_jmh,
};
