/* pytest-benchmark: its JSON, and its console. */
#include <math.h>
#include <string.h>

#include "probes/harness/readers/readers.h"
#include "probes/harness/readers/ticks.h"

static void read_machine(struct reading *reading, const json_t *machine)
{
    text_set(&reading->run->host, member_text(machine, "node"));
    reading_fact(reading, FACT_CPU_MODEL,
                 member_text_or(machine, "cpu/brand_raw", member_text(machine, "cpu/brand")));
    reading_cpu_count(reading, member_number(machine, "cpu/count"));
    reading_fact(reading, FACT_CPU_ARCH, member_text(machine, "machine"));
    reading_fact(reading, FACT_KERNEL_RELEASE, member_text(machine, "release"));
}

static void read_commit(struct run *run, const json_t *commit)
{
    const char *id = member_text(commit, "id");

    if (!id || text_equal(id, "unversioned") || text_equal(id, "unknown"))
        return;
    text_set(&run->commit, id);
    run->dirty = json_is_true(member(commit, "dirty")) ? TRISTATE_YES : TRISTATE_NO;
}

/*
 * `pedantic` has warmup rounds of its own, and the file shows neither them nor the mode. But it
 * ignores the options, which otherwise give at least `min_rounds` that last for about `max_time`.
 */
static bool may_be_pedantic(const json_t *options, const json_t *stats)
{
    const double rounds = member_number(stats, "rounds");

    return rounds < member_number(options, "min_rounds") ||
           rounds * member_number(stats, "iterations") * member_number(stats, "mean") <
               member_number(options, "max_time") / 20;
}

static void read_entry(struct reading *reading, struct benchmark *benchmark, const json_t *entry)
{
    const json_t *stats = member(entry, "stats"), *rounds = member(stats, "data");
    const json_t *warmup = member(entry, "options/warmup"), *round;
    size_t i;

    json_array_foreach (rounds, i, round)
        reading_sample(reading, benchmark, METRIC_TIME, number_of(round), "s");
    if (!json_array_size(rounds))
        call_times_add(reading, benchmark,
                       &(struct call_times){
                           .median = member_number(stats, "median"),
                           .mean = member_number(stats, "mean"),
                           .others = {member_number(stats, "min"), member_number(stats, "max")},
                           .other_count = 2,
                           .calls = member_number(stats, "iterations"),
                           .unit = "s"});
    members_to_pairs(member(entry, "params"), &benchmark->parameters);
    reading_check_claim(
        reading, benchmark, json_array_size(rounds),
        (struct claim){member_number(stats, "rounds"), member_number(stats, "median"), "s"});
    if (!may_be_pedantic(member(entry, "options"), stats))
        benchmark_warmed(benchmark, json_is_false(warmup) ? 0 : number_of(warmup));
}

/* --benchmark-json has every round, a saved run only their statistics. */
void read_pytest_json(struct reading *reading, json_t *document)
{
    const json_t *machine = member(document, "machine_info"), *entry;
    size_t i;

    read_machine(reading, machine);
    read_commit(reading->run, member(document, "commit_info"));
    reading_date(reading, member_text(document, "datetime"));
    json_array_foreach (member(document, "benchmarks"), i, entry) {
        const char *name = member_text_or(entry, "fullname", member_text(entry, "name"));

        if (!name) {
            reading_unread(reading, NULL, "an entry without a name");
            continue;
        }

        struct benchmark *benchmark = reading_namesake(reading, name);
        read_entry(reading, benchmark, entry);
        benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "pytest-benchmark",
                       member_text(document, "version"));
        benchmark_fact(benchmark, FACT_PROGRAM_RUNTIME,
                       member_text_or(machine, "python_implementation", "Python"),
                       member_text(machine, "python_version"));
    }
}

enum column {
    COLUMN_MEDIAN,
    COLUMN_MEAN,
    COLUMN_MIN,
    COLUMN_MAX,
    COLUMN_ITERATIONS,
    COLUMN_COUNT,
};

struct table {
    struct label unit;
    size_t columns;
    size_t places[COLUMN_COUNT]; /* counted from the right, from 1; 0 if it is not shown */
    json_t *here;                /* the names in this group, which is sorted by speed */
};

/* Ratios to the best row, and the unit of OPS, stand in brackets after their column. */
static bool is_aside(const struct words *words, size_t at)
{
    return *word_at(words, at) == '(';
}

static void read_header(struct reading *reading, struct table *table, const char *rest)
{
    static const char *const headings[] = {"Median", "Mean", "Min", "Max", "Iterations"};
    const struct words *words = words_split(&reading->words, rest);

    *table =
        (struct table){label_printf("%.*s", (int)strcspn(rest, ")"), rest), .here = table->here};
    json_object_clear(table->here);
    for (size_t at = words->count; at-- > 1;) {
        const int column = text_index(word_at(words, at), headings, COLUMN_COUNT);

        table->columns += !is_aside(words, at);
        if (column >= 0)
            table->places[column] = table->columns;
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
    const struct words *words = words_split(&reading->words, line);
    double cells[COLUMN_COUNT] = {NAN, NAN, NAN, NAN, NAN};
    size_t column = 0, at;

    for (at = words->count; at > 0 && column < table->columns;) {
        column += !is_aside(words, --at);
        for (size_t i = 0; i < COLUMN_COUNT && !is_aside(words, at); i++)
            if (table->places[i] == column)
                cells[i] = number_whole(word_at(words, at), DECIMAL_POINT);
    }
    if (!*line || (at && !name_length(words, at)))
        return;

    const double value = cells[table->places[COLUMN_MEDIAN] ? COLUMN_MEDIAN
                               : table->places[COLUMN_MEAN] ? COLUMN_MEAN
                                                            : COLUMN_MIN];
    if (!at || isnan(value)) {
        reading_unread_line(reading, "run pytest with `--benchmark-json FILE`");
        return;
    }

    AUTO_FREE char *name = words_before(words, name_length(words, at));
    /* Tests in different files may have one name. Within a group, their order is not fixed. */
    struct benchmark *benchmark = names_count(table->here, name) > 1
                                      ? reading_namesake(reading, name)
                                      : reading_distinct(reading, name);

    call_times_add(reading, benchmark,
                   &(struct call_times){.median = value,
                                        .mean = cells[COLUMN_MEAN],
                                        .others = {cells[COLUMN_MIN], cells[COLUMN_MAX]},
                                        .other_count = 2,
                                        .calls = cells[COLUMN_ITERATIONS],
                                        .unit = table->unit.text});
}

/* A table for each group, under "Name (time in us)  Min  Max ...". */
void read_pytest_text(struct reading *reading)
{
    json_auto_t *here = json_object();
    struct table table = {.here = here};
    int rules_left = 0; /* one follows the header, and one the rows */

    for (const char *line; (line = reading_line(reading));) {
        const char *header = after_label(line, PYTEST_HEADER);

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
