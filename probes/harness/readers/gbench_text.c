/* Google Benchmark, console: "NAME  TIME unit  CPU unit  ITERATIONS  counter=value...". */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/parse.h"
#include "probes/harness/readers/gbench.h"
#include "probes/harness/readers/readers.h"

#define ERROR_LABEL " ERROR OCCURRED: "

struct gbench_log {
    json_t *aggregates; /* counts the rows whose names end like one */
    bool in_table;
    struct strlist columns; /* of --benchmark_counters_tabular */
    char *stem;             /* of the latest aggregate, if no other row has come since */
    uint64_t repetitions;   /* which that has in place of its iterations */
    size_t unit_column;     /* where the first unit of a row starts, going by the header */
    char *executable;       /* what the previous line named, if the preamble goes on */

    /* A benchmark's rows are adjacent, up to its aggregates: a name that returns is another's. */
    char *name;
    struct benchmark *benchmark;
};

static void gbench_log_clear(struct gbench_log *log)
{
    json_decref(log->aggregates);
    strlist_clear(&log->columns);
    free(log->stem);
    free(log->executable);
    free(log->name);
}

static bool is_time(const struct words *words, size_t at)
{
    return !isnan(word_value(words, at)) && unit_time_ns(word_at(words, at + 1), NULL);
}

/* The index of the Time column, or 0. The name before it may hold spaces. */
static size_t find_time(const struct words *words)
{
    for (size_t at = 1; at + 4 < words->count; at++)
        if (is_time(words, at) && is_time(words, at + 2) && word_is_count(words, at + 4))
            return at;
    return 0;
}

static bool is_header(const char *line)
{
    const char *rest = after_label(line, "Benchmark ");

    return rest && (rest = after_label(rest, "Time ")) && (rest = after_label(rest, "CPU ")) &&
           after_label(rest, "Iterations");
}

/* Rows quoted without their header are known by the usual prefix. */
bool marks_gbench_text(const char *line)
{
    AUTO(words) struct words words = {0};

    return after_label(line, "BM_") ? find_time(words_split(&words, line)) > 0 : is_header(line);
}

/* The text before the word `at`, without what the benchmark printed in front of its row. */
static char *row_name(const struct words *words, size_t unit_column, size_t at)
{
    AUTO_FREE char *text = words_before(words, at);
    const char *usual = strstr(text, "BM_");

    if (usual && usual > text && strchr(". \t", usual[-1]) && text + strcspn(text, "</") > usual)
        return xstrdup(usual);

    /* Such output moves the row right of the header. Columns are 16 apart, and a time takes 10. */
    if (unit_column && at && at + 3 < words->count && strlen(word_at(words, at)) <= 10 &&
        words->starts[at + 3] - words->starts[at + 1] == 16 &&
        words->starts[at + 1] > unit_column + words->starts[0]) {
        const size_t excess = words->starts[at + 1] - unit_column - words->starts[0];

        if (excess < strlen(text) && (text + excess == usual || strchr(". \t", text[excess - 1])))
            return xstrdup(text + excess);
    }
    return TAKE(text);
}

static void add_counter(struct reading *reading, struct benchmark *benchmark, const char *name,
                        const char *text, bool summary)
{
    double value;
    const char *rest = parse_double_prefix(text, &value);

    if (!rest)
        return;
    rest = prefix_apply(rest, text_equal(name, "bytes_per_second") ? 1024 : 1000, &value);
    if (!TEXT_ANY(text_equal, rest, "", "s", "/s", "B/s"))
        return; /* the row's label, such as "size=8MB" */

    struct figure counter = gbench_counter(name, value, text_ends(rest, "/s"));
    const struct metric *known = benchmark_find_metric(benchmark, counter.metric);
    counter.summary = summary;
    if (text_equal(rest, "s"))
        counter.unit = "s";
    if (!known || text_equal(known->unit, unit_normal(counter.unit).name))
        reading_add(reading, benchmark, counter);
}

static void add_counters(struct reading *reading, const struct gbench_log *log, size_t first,
                         bool summary)
{
    for (size_t at = first; at < reading->words.count; at++) {
        const char *word = word_at(&reading->words, at), *equals = strrchr(word, '=');
        AUTO_FREE char *name = equals ? xstrndup(word, (size_t)(equals - word)) : NULL;

        if (name && *name)
            add_counter(reading, log->benchmark, name, equals + 1, summary);
        else if (at - first < log->columns.count)
            add_counter(reading, log->benchmark, log->columns.items[at - first], word, summary);
        else if (text_ends(word, "B/s"))
            add_counter(reading, log->benchmark, "bytes_per_second", word, summary);
        else if (word_is(&reading->words, at + 1, "items/s"))
            add_counter(reading, log->benchmark, "items_per_second", word, summary);
    }
}

static void add_row(struct reading *reading, struct gbench_log *log, const char *name, size_t at,
                    bool summary)
{
    const struct words *words = &reading->words;
    struct figure time = {METRIC_TIME, word_value(words, at), word_at(words, at + 1),
                          .summary = summary};
    struct figure cpu = {METRIC_CPU_TIME, word_value(words, at + 2), word_at(words, at + 3),
                         .summary = summary};

    if (!text_equal(name, log->name))
        log->benchmark =
            log->in_table ? reading_namesake(reading, name) : reading_benchmark(reading, name);
    text_set(&log->name, summary ? NULL : name);

    const struct metric *primary = benchmark_primary(log->benchmark);
    const size_t repetitions = summary ? reading_own_samples(reading, primary) : 0;
    if (!repetitions || primary->summary_only) {
        reading_add(reading, log->benchmark, time);
        reading_add(reading, log->benchmark, cpu);
        add_counters(reading, log, at + 5, summary);
    } else if (log->in_table) {
        reading_check_claim(reading, log->benchmark, repetitions,
                            (struct claim){NAN, time.value, time.unit});
    }
}

static bool has_aggregates(const struct gbench_log *log, const char *stem)
{
    AUTO_FREE char *mean = xasprintf("%s_mean", stem);
    AUTO_FREE char *median = xasprintf("%s_median", stem);
    AUTO_FREE char *stddev = xasprintf("%s_stddev", stem);

    return names_get(log->aggregates, mean) && names_get(log->aggregates, median) &&
           names_get(log->aggregates, stddev);
}

/* Where the log ends among the aggregates, their count of repetitions still gives them away. */
static bool counts_repetitions(const struct reading *reading, const char *stem, uint64_t iterations)
{
    const struct benchmark *benchmark = run_find_benchmark(reading->run, stem);

    return benchmark && iterations > 1 &&
           reading_own_samples(reading, benchmark_primary(benchmark)) &&
           benchmark_primary(benchmark)->count == iterations;
}

static void read_row(struct reading *reading, struct gbench_log *log, size_t at)
{
    AUTO_FREE char *name = row_name(&reading->words, log->unit_column, at);
    AUTO_FREE char *stem = xstrndup(name, gbench_aggregate_stem(name));
    const char *ending = log->stem ? text_after(name, log->stem) : NULL;
    const uint64_t iterations = strtoull(word_at(&reading->words, at + 4), NULL, 10);

    if (*stem && (has_aggregates(log, stem) || counts_repetitions(reading, stem, iterations))) {
        if (text_ends(name, "_median"))
            add_row(reading, log, stem, at, true);
        text_set(&log->stem, stem);
        log->repetitions = iterations;
        return;
    }
    /* A statistic of the user's own follows the built-in ones. */
    if (ending && *ending == '_' && iterations == log->repetitions && !has_aggregates(log, name))
        return;
    text_set(&log->stem, NULL);
    add_row(reading, log, name, at, false);
    /* Aggregates show that the rows are repetitions, however far apart. */
    if (!has_aggregates(log, name))
        reading_check_apart(reading, log->benchmark, false);
}

static void start_process(struct reading *reading, struct gbench_log *log)
{
    reading_restart(reading);
    text_set(&log->name, NULL);
}

/* One execution repeats its header only where the counters change. */
static void read_header(struct reading *reading, struct gbench_log *log)
{
    AUTO_FREE char *before = strlist_join(&log->columns, " ");
    const uint32_t *starts = reading->words.starts;

    log->in_table = true;
    log->unit_column =
        starts[2] - starts[1] == 17 && starts[3] - starts[2] == 6 ? starts[1] + 2 : 0;
    strlist_clear(&log->columns);
    for (size_t at = 4;
         at < reading->words.count && !word_is(&reading->words, at, "UserCounters..."); at++)
        strlist_add(&log->columns, word_at(&reading->words, at));

    AUTO_FREE char *now = strlist_join(&log->columns, " ");
    if (text_equal(before, now))
        start_process(reading, log);
}

static void tally_aggregates(struct reading *reading, struct gbench_log *log)
{
    for (const char *line; (line = reading_line(reading));) {
        if (!strstr(line, "_me") && !strstr(line, "_stddev"))
            continue;

        const struct words *words = words_split(&reading->words, line);
        AUTO_FREE char *name = row_name(words, log->unit_column, find_time(words));
        if (gbench_aggregate_stem(name))
            names_count(log->aggregates, name);
    }
    reading_rewind(reading, LINES_LOG);
}

static void read_preamble(struct reading *reading, struct gbench_log *log, const char *line)
{
    if (after_label(line, "Run on (")) {
        start_process(reading, log);
        if (log->executable)
            text_set(&reading->program, log->executable);
        reading_cpu_count(reading, (double)count_after(line, "("));
    }
    if (*line)
        text_set(&log->executable,
                 word_is(&reading->words, 0, "Running") && reading->words.count == 2
                     ? word_at(&reading->words, 1)
                     : NULL);
}

/* Those of the table that give no figure. */
static bool is_other_row(const char *line)
{
    return TEXT_ANY(text_has, line, " % ", "_BigO ", " SKIPPED: ");
}

/* It has a unit of time where each of the two columns would. */
static bool resembles_row(const struct words *words)
{
    for (size_t at = 1; at + 2 < words->count; at++)
        if (unit_time_ns(word_at(words, at), NULL) && word_is(words, at + 2, word_at(words, at)))
            return !strstr(words->line, "_stddev ") && !strstr(words->line, "_cv ");
    return false;
}

void read_gbench_text(struct reading *reading)
{
    AUTO(gbench_log) struct gbench_log log = {.aggregates = json_object()};
    bool after_row = false;

    tally_aggregates(reading, &log);
    for (char *line; (line = reading_line(reading));) {
        const struct words *words = words_split(&reading->words, line);
        const bool may_be_row = log.in_table || strstr(line, "BM_");
        const size_t at = may_be_row ? find_time(words) : 0;
        char *error = strstr(line, ERROR_LABEL);
        if (at) {
            read_row(reading, &log, at);
        } else if (error) {
            *error = '\0';
            benchmark_fail(reading_benchmark(reading, text_trim(line)), 1, "%s",
                           error + strlen(ERROR_LABEL));
        } else if (is_header(line)) {
            read_header(reading, &log);
        } else if (after_row && reading->lines->cut && *line && !is_other_row(line)) {
            reading->run->status = RUN_INTERRUPTED;
        } else if (find_time(words) || (may_be_row && !strchr(line, '[') && resembles_row(words))) {
            reading_unread_line(reading, NULL);
        } else {
            read_preamble(reading, &log, line);
        }
        after_row = at || error || is_other_row(line);
    }
}
