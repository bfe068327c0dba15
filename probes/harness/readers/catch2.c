/*
 * Catch2, console. A benchmark has a row of its name, samples, iterations and estimated time, then
 * one of means and one of deviations. With --benchmark-no-analysis the first row ends in the mean.
 */
#include <math.h>
#include <string.h>

#include "probes/harness/readers/readers.h"

#define FAILURE "Benchmark failed ("

enum {
    RULE_MIN = 40,
    TITLE_BYTES_MAX = 4096,
    NAME_GAP = 2,      /* blanks that end the name's column */
    SAMPLES_INDENT = 5 /* of that heading within its column, without the analysis */
};

/* Text that Catch2 wrapped, joined again. */
struct wrapped {
    struct strbuf text;
    size_t last_length; /* of its latest line */
};

struct catch2_log {
    bool deviations_due;
    struct wrapped block; /* the lines since the latest rule */
    struct strbuf boxed;  /* those between the latest two */
    struct strbuf title;  /* "test case/section" */
    struct wrapped name;
    size_t width, name_width; /* of a rule; of a name, or 0 outside a table */
    bool analysed;
    bool measuring; /* the name is whole */
    struct label version;
};

static void catch2_log_clear(struct catch2_log *log)
{
    strbuf_clear(&log->block.text);
    strbuf_clear(&log->boxed);
    strbuf_clear(&log->title);
    strbuf_clear(&log->name.text);
}

bool marks_catch2(const char *line)
{
    const char *rest = after_label(line, "benchmark name ");

    return rest && (rest = after_label(rest, "samples ")) && after_label(rest, "iterations ");
}

static bool is_rule(const char *line, const char *mark)
{
    return strspn(line, mark) >= RULE_MIN && !line[strspn(line, mark)];
}

/* Whether the first word of `line` had no room in the line before. */
static bool continues(const struct wrapped *wrapped, const char *line, size_t width)
{
    return wrapped->last_length + 1 + strcspn(skip_blanks(line), " ") >= width;
}

static void wrapped_add(struct wrapped *wrapped, const char *separator, const char *line)
{
    if (!*line || wrapped->text.length > TITLE_BYTES_MAX)
        return;
    strbuf_item(&wrapped->text, separator, "%s", skip_blanks(line));
    wrapped->last_length = strlen(line);
}

static void wrapped_reset(struct wrapped *wrapped)
{
    strbuf_truncate(&wrapped->text, 0);
    wrapped->last_length = 0;
}

static const char *time_unit(const struct words *words, size_t at)
{
    const char *unit = word_is(words, at + 1, "m") ? "min" : word_at(words, at + 1);

    return !isnan(word_value(words, at)) && unit_time_ns(unit, NULL) ? unit : NULL;
}

/* The index of the last "SAMPLES ITERATIONS TIME"; the count of words if there is none. */
static size_t find_counts(const struct words *words)
{
    for (size_t at = words->count; at-- > 0;)
        if (word_is_count(words, at) && word_is_count(words, at + 1) && time_unit(words, at + 2))
            return at;
    return words->count;
}

/* A test case with a generator shows the same names for each of its values. */
static struct benchmark *finish(struct reading *reading, struct catch2_log *log)
{
    AUTO_FREE char *name = xasprintf("%s%s%s", strbuf_text(&log->title),
                                     log->title.length ? "/" : "", strbuf_text(&log->name.text));
    struct benchmark *benchmark = reading_distinct(reading, name);

    benchmark_fact(benchmark, FACT_PROGRAM_HARNESS, "Catch2",
                   *log->version.text ? log->version.text : NULL);
    wrapped_reset(&log->name);
    log->measuring = false;
    return benchmark;
}

static void add_mean(struct reading *reading, struct catch2_log *log, size_t at)
{
    reading_summary(reading, finish(reading, log), METRIC_TIME, word_value(&reading->words, at),
                    time_unit(&reading->words, at));
}

/* A short line is part of a name or the test's own output, which no name continues. */
static void take_name(struct catch2_log *log, const struct words *words, size_t counts_at)
{
    const char *line = words->line;
    const size_t length = strlen(line), width = log->name_width;
    const bool has_cell = length > width && strspn(line + width, " ") >= NAME_GAP;
    const bool has_counts = counts_at < words->count;
    AUTO_FREE char *copy =
        has_counts && !has_cell ? words_before(words, counts_at) : xstrndup(line, width);
    const char *piece = text_trim(copy);

    if (length > width && !has_cell && !has_counts)
        return;
    if (*piece && !continues(&log->name, piece, width))
        wrapped_reset(&log->name);
    wrapped_add(&log->name, " ", piece);
    log->measuring = log->name.text.length && (has_cell || has_counts);
}

static void read_row(struct reading *reading, struct catch2_log *log, const char *line)
{
    const struct words *words = words_split(&reading->words, line);
    const char *failure = strstr(line, FAILURE);
    const size_t counts_at = find_counts(words), means_at = words->count - 6;

    if (words->count >= 6 && time_unit(words, means_at) && time_unit(words, means_at + 2) &&
        time_unit(words, means_at + 4)) {
        AUTO_FREE char *rest = words_before(words, means_at);

        /* The row of deviations has the same form as that of the means before it. */
        if (!log->measuring && !log->deviations_due)
            reading_unread_line(reading, NULL);
        log->deviations_due = log->measuring;
        if (!log->measuring)
            return;
        if (continues(&log->name, rest, log->name_width) || *line != ' ')
            wrapped_add(&log->name, " ", rest);
        add_mean(reading, log, means_at);
    } else if (text_ends(line, ": FAILED:")) {
        if (log->name.text.length)
            benchmark_fail(finish(reading, log), 1, "an assertion failed, or it crashed");
        log->name_width = 0;
    } else {
        if (!log->measuring)
            take_name(log, words, counts_at);
        if (failure && log->name.text.length)
            benchmark_fail(finish(reading, log), 1, "%s", failure);
        else if (log->measuring && !log->analysed && counts_at < words->count &&
                 !(reading->lines->cut && text_ends(line, " m")))
            add_mean(reading, log, counts_at + 2);
    }
}

/* "PROGRAM is a Catch2 v3.7.1 host application." */
static void read_banner(struct reading *reading, struct catch2_log *log, char *line)
{
    char *end = strstr(line, " is a Catch");
    const char *version = strstr(end, " v");

    log->version = label_printf("%.*s", version ? (int)strcspn(version + 2, " ") : 0,
                                version ? version + 2 : "");
    *end = '\0';
    text_set(&reading->program, line);
    reading_restart(reading);
}

static void start_table(struct reading *reading, struct catch2_log *log, const char *line)
{
    const size_t samples_at = (size_t)(strstr(line, "samples ") - line);

    log->analysed = !text_ends(line, " mean");
    log->name_width = samples_at - NAME_GAP - (log->analysed ? 0 : SAMPLES_INDENT);
    reading->open = true;
}

/* A title stands between two rules of dashes, and is followed by its place and a rule of dots. */
void read_catch2(struct reading *reading)
{
    AUTO(catch2_log) struct catch2_log log = {0};

    for (char *line; (line = reading_line(reading));) {
        if (is_rule(line, "-")) {
            strbuf_truncate(&log.boxed, 0);
            strbuf_add(&log.boxed, strbuf_text(&log.block.text));
            wrapped_reset(&log.block);
            wrapped_reset(&log.name);
            log.width = strlen(line);
            log.measuring = false;
        } else if (is_rule(line, ".") && strlen(line) == log.width && !log.measuring) {
            strbuf_truncate(&log.title, 0);
            strbuf_add(&log.title, strbuf_text(&log.boxed));
            log.name_width = 0;
        } else if (is_rule(line, "=") && strlen(line) == log.width && !log.measuring) {
            log.name_width = 0;
            reading->open = false;
        } else if (strstr(line, " is a Catch") && text_ends(line, " host application.")) {
            if (reading->open)
                reading->run->status = RUN_INTERRUPTED;
            read_banner(reading, &log, line);
        } else if (marks_catch2(line)) {
            start_table(reading, &log, line);
        } else {
            wrapped_add(&log.block, continues(&log.block, line, log.width) ? " " : "/", line);
            if (log.name_width)
                read_row(reading, &log, line);
        }
    }
}
