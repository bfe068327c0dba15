/* JMH, console: a header of "# Label: value" lines for each benchmark, then its forks. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "probes/harness/readers/jmh.h"
#include "probes/harness/readers/readers.h"

#define TOO_SMALL "the score is too small for its unit: run JMH with another `-tu`, or `-rf json`"

struct jmh_log {
    char *method, *version, *jdk, *warmup, *threads;
    const char *mode;
    struct pairs parameters;
    struct benchmark *benchmark; /* NULL until the header is over */
    bool warmup_fork;
    bool awaits_score; /* the benchmark's own output can come before it */
    bool scored;       /* the secondary results follow it */
    uint32_t flags;
};

static void jmh_log_clear(struct jmh_log *log)
{
    free(log->method);
    free(log->version);
    free(log->jdk);
    free(log->warmup);
    free(log->threads);
    pairs_clear(&log->parameters);
}

/* The console follows the JVM's locale, but never groups digits: a comma is a decimal mark. */
static double number_at(const struct words *words, size_t at)
{
    const char *word = word_at(words, at);

    return number_whole(word, strchr(word, ',') ? DECIMAL_COMMA : DECIMAL_POINT);
}

/* The closing table, as people quote it: "Benchmark (param) Mode Cnt Score Error Units". */
struct table {
    struct strlist parameters;
    char *method; /* of the latest primary row */
    struct benchmark *benchmark;
};

static void table_clear(struct table *table)
{
    strlist_clear(&table->parameters);
    free(table->method);
}

/* The header of that table. */
bool marks_jmh_text(const char *line)
{
    /* Early releases call the score a mean. */
    return after_label(line, "Benchmark ") && strstr(line, " Mode ") && strstr(line, " Units") &&
           (strstr(line, " Score ") || (strstr(line, " Samples ") && strstr(line, " Mean ")));
}

/* After the mode: a count unless it is 1, the score, and "± ERROR" if there is one. */
static double row_score(const struct words *row, size_t mode_at)
{
    const size_t at = mode_at + 1 + (row->count > mode_at + 3 && word_is_count(row, mode_at + 1));

    return at + 1 < row->count ? number_at(row, at) : NAN;
}

static struct benchmark *start_benchmark(struct reading *reading, const struct table *table)
{
    AUTO(pairs) struct pairs parameters = {0};

    for (size_t i = 0; i < table->parameters.count; i++)
        if (!word_is(&reading->words, 1 + i, "N/A"))
            pairs_set(&parameters, table->parameters.items[i], word_at(&reading->words, 1 + i));

    AUTO_FREE char *name =
        jmh_name(table->method, word_at(&reading->words, 1 + table->parameters.count), &parameters);
    struct benchmark *benchmark = reading_benchmark(reading, name);
    pairs_extend(&benchmark->parameters, &parameters);
    reading->process++;
    return benchmark;
}

/* The index of the last word that names a mode; 0 if the line is no row. */
static size_t find_mode(const struct words *row)
{
    size_t at = row->count;

    while (at > 0 && !TEXT_ANY(text_equal, word_at(row, at), "thrpt", "avgt", "sample", "ss"))
        at--;
    return at;
}

static void read_row(struct reading *reading, struct table *table)
{
    const size_t mode_at = 1 + table->parameters.count;
    const char *name = word_at(&reading->words, 0), *label = strchr(name, ':');
    const char *unit = word_last(&reading->words);
    const double score = row_score(&reading->words, mode_at);
    const bool scored = !isnan(score);

    if (find_mode(&reading->words) != mode_at) {
        if (find_mode(&reading->words) && jmh_is_score_unit(unit))
            reading_refuse_line(reading,
                                "the columns of this row are ambiguous, as a parameter "
                                "holds spaces; import the whole log, or the file from `-rf json`");
        else if (jmh_is_score_unit(unit) && strchr(name, '.'))
            reading_unread_line(reading, NULL);
        return;
    }
    if (!label) {
        text_set(&table->method, name);
        table->benchmark = scored && (jmh_is_score_unit(unit) || unit_time_ns(unit, NULL))
                               ? start_benchmark(reading, table)
                               : NULL;
        if (!table->benchmark && !reading->lines->cut)
            reading_unread_line(reading, scored ? NULL : TOO_SMALL);
    }
    if (scored && table->benchmark) {
        struct figure figure =
            label ? jmh_secondary(table->method, label + 1, score, unit) : jmh_primary(score, unit);

        figure.summary = true;
        reading_add(reading, table->benchmark, figure);
    }
}

static void read_table_header(const struct reading *reading, struct table *table)
{
    strlist_clear(&table->parameters);
    for (const char *word; *(word = word_at(&reading->words, 1 + table->parameters.count)) == '(';)
        strlist_add_owned(&table->parameters, xstrndup(word + 1, strcspn(word + 1, ")")));
}

/* Where the table is all that there is, it is read up to the next log. */
static void read_table(struct reading *reading, const char *header)
{
    AUTO(table) struct table table = {0};

    for (const char *line = header;
         line && !TEXT_ANY(text_starts, skip_blanks(line), "# JMH ", "# VM ", "# Warmup: ");
         line = reading_line(reading)) {
        words_split(&reading->words, line);
        if (marks_jmh_text(line))
            read_table_header(reading, &table);
        else if (reading->words.count > 2)
            read_row(reading, &table);
    }
}

/* "(a = 1, b = x, y)": a value may hold ", " too, so a key is one word before " = ". */
static void read_parameters(struct pairs *parameters, const char *text)
{
    AUTO_FREE char *list = xstrndup(text + (*text == '('),
                                    strlen(text) - (*text == '(' && text_ends(text, ")") ? 2 : 0));

    for (char *key = list, *equals;
         key && parameters->count < LIMIT_PARAMETERS && (equals = strstr(key, " = "));) {
        char *value = equals + strlen(" = "), *next = value;

        while ((next = strstr(next, ", ")) &&
               !text_starts(next + 2 + strcspn(next + 2, " "), " = "))
            next += 2;
        *equals = '\0';
        if (next)
            *next = '\0';
        pairs_set(parameters, key, value);
        key = next ? next + 2 : NULL;
    }
}

static bool read_header(struct reading *reading, struct jmh_log *log, const char *line)
{
    const char *value;

    if ((value = after_label(line, "# Benchmark: "))) {
        text_set(&log->method, value);
        pairs_clear(&log->parameters);
        log->benchmark = NULL;
        reading->open = true;
    } else if ((value = after_label(line, "# Benchmark mode: "))) {
        log->mode =
            TERM_FOR(text_starts, value, NULL, {"Throughput", "thrpt"}, {"Average time", "avgt"},
                     {"Sampling time", "sample"}, {"Single shot", "ss"});
    } else if ((value = after_label(line, "# Parameters: "))) {
        read_parameters(&log->parameters, value);
    } else if ((value = after_label(line, "# Warmup: "))) {
        text_set(&log->warmup, value);
    } else if ((value = after_label(line, "# Threads: "))) {
        free(log->threads);
        log->threads = xstrndup(value, strcspn(value, ",("));
    } else if ((value = after_label(line, "# JMH version: "))) {
        text_set(&log->version, value);
    } else if ((value = after_label(line, "# VM version: JDK "))) {
        free(log->jdk);
        log->jdk = xstrndup(value, strcspn(value, ","));
    } else if (after_label(line, "# Fork: ") || after_label(line, "# Warmup Fork: ")) {
        log->warmup_fork = after_label(line, "# Warmup");
        reading->process++;
    } else {
        return false;
    }
    log->awaits_score = log->scored = false;
    return true;
}

static struct benchmark *current(struct reading *reading, struct jmh_log *log)
{
    if (!log->benchmark) {
        AUTO_FREE char *name = jmh_name(log->method, log->mode, &log->parameters);
        AUTO_FREE char *setting =
            xasprintf("%s%s%s", log->threads ? text_trim(log->threads) : "",
                      log->threads && log->jdk ? ", JDK " : "", log->jdk ? log->jdk : "");

        log->benchmark = reading_benchmark_under(reading, name, setting);
        pairs_extend(&log->benchmark->parameters, &log->parameters);
        benchmark_fact(log->benchmark, FACT_PROGRAM_HARNESS, "JMH", log->version);
        benchmark_fact(log->benchmark, FACT_PROGRAM_RUNTIME, "JDK", log->jdk);
    }
    return log->benchmark;
}

/* "5 iterations, 10 s each", "3 iterations, single-shot each, 100 calls per op" or "<none>". */
static void note_warmup(const struct jmh_log *log)
{
    if (!log->warmup)
        return;

    const char *each = strstr(log->warmup, ", ");
    const char *end = each ? strstr(each, " each") : NULL;
    AUTO_FREE char *duration = end && end > each + 1 && !text_equal(log->mode, "ss")
                                   ? xstrndup(each + 2, (size_t)(end - each - 2))
                                   : xstrdup("");
    jmh_warmed(log->benchmark, (double)count_after(log->warmup, ""), duration,
               fmax(1, (double)count_after(log->warmup, "each, ")));
}

/* "VALUE unit" or "VALUE ±(99.9%) ERROR unit", at the end of the line; else NaN. */
static double last_score(const struct words *words)
{
    const char *before = word_at(words, words->count - 3);

    if (words->count >= 4 && text_ends(before, "%)"))
        return number_at(words, words->count - 4);
    /* "≈ 10⁻⁴" is no number, and "≈ 0" none that was measured. Some consoles lack that sign. */
    return TEXT_ANY(text_equal, before, "\u2248", "?", "~") ? NAN
                                                            : number_at(words, words->count - 2);
}

static void read_score(struct reading *reading, struct jmh_log *log, const char *text)
{
    /* Early releases sum up a sampled iteration as "n = 9, mean = 5 ns/op, p{...} = ...". */
    const char *mean = after_label(text, "n = ") ? strstr(text, "mean = ") : NULL;
    const char *percentiles = mean ? strstr(mean, ", p{") : NULL;
    AUTO_FREE char *own =
        percentiles ? xstrndup(mean, (size_t)(percentiles - mean)) : xstrdup(text);
    const struct words *words = words_split(&reading->words, own);
    const char *unit = word_last(words);
    const bool early_shot = !log->version && text_equal(log->mode, "ss") && words->count == 2;
    struct figure figure = jmh_primary(last_score(words), unit);

    if (!jmh_is_score_unit(unit) && !(early_shot && unit_time_ns(unit, NULL)))
        return;
    log->awaits_score = false;
    log->scored = !isnan(figure.value);
    figure.flags = log->flags;
    if (log->scored)
        reading_add(reading, current(reading, log), figure);
    if (log->scored && !log->flags)
        note_warmup(log);
    else if (!log->flags)
        reading_unread_line(reading, TOO_SMALL);
}

/* "      ·gc.alloc.rate.norm:  16.001 B/op" */
static void read_secondary(struct reading *reading, struct jmh_log *log, const char *line)
{
    const struct words *words = words_split(&reading->words, line);
    const char *first = word_at(words, 0);
    const double score = last_score(words);

    log->scored = *line == ' ' && text_ends(first, ":") && !reading->lines->cut;
    if (!log->scored || words->count < 3 || isnan(score))
        return;

    AUTO_FREE char *label = xstrndup(first, strlen(first) - 1);
    struct figure figure = jmh_secondary(log->method, label, score, word_last(words));
    figure.flags = log->flags;
    reading_add(reading, log->benchmark, figure);
}

static void read_fork_line(struct reading *reading, struct jmh_log *log, const char *line)
{
    const char *warmup = after_label(line, "# Warmup Iteration ");
    const char *iteration = warmup ? warmup : after_label(line, "Iteration ");
    const size_t digits = iteration ? strspn(iteration, "0123456789") : 0;

    if (digits && iteration[digits] == ':') {
        log->flags = warmup || log->warmup_fork ? SAMPLE_WARMUP : 0;
        log->awaits_score = true;
        log->scored = false;
        line = iteration + digits + 1;
    }
    if (text_ends(line, "<failure>") || strstr(line, "<forked VM failed")) {
        benchmark_fail(current(reading, log), 1, "JMH reports %s", strrchr(line, '<'));
        log->awaits_score = log->scored = false;
    } else if (log->awaits_score) {
        read_score(reading, log, line);
    } else if (log->scored) {
        read_secondary(reading, log, line);
    }
}

void read_jmh_text(struct reading *reading)
{
    AUTO(jmh_log) struct jmh_log log = {0};

    for (const char *line; (line = reading_line(reading));) {
        /* The table that closes a log only repeats it. */
        if (marks_jmh_text(line) && !log.method)
            read_table(reading, line);
        else if (marks_jmh_text(line) || after_label(line, "# Run complete"))
            reading->open = false;
        else if (read_header(reading, &log, line))
            continue;
        else if (reading->open && log.mode)
            read_fork_line(reading, &log, line);
        else if (after_label(line, "Iteration ") && jmh_is_score_unit(strrchr(line, ' ') + 1))
            reading_unread_line(reading, "import the whole log, which names each benchmark");
    }
}
