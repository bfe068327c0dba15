/* The consoles under `cargo bench`: that of Rust's libtest and its imitators, and Criterion's. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "probes/harness/readers/readers.h"

/* cargo says "Running benches/x.rs (target/release/deps/x-0af5)", or once gave the path alone. */
static bool note_program(struct reading *reading, const char *line)
{
    const char *path = after_label(line, "Running ");

    if (!path || !strstr(path, "deps"))
        return false;

    const char *bracket = text_ends(path, ")") ? strstr(path, " (") : NULL;
    free(reading->program);
    reading->program = bracket ? xstrndup(bracket + 2, strlen(bracket + 2) - 1) : xstrdup(path);
    return true;
}

#define DOTS "..."

/* Gives what follows the number. Criterion's other measures print "cycles/iter" and the like. */
static const char *find_result(const char *line, double *out)
{
    for (const char *label = line; (label = strstr(label, "bench:")); label++) {
        const char *rest = number_read(after_label(label, "bench:"), DECIMAL_POINT, out);

        if (rest && (text_starts(rest, "ns/iter") || strstr(rest, " (+/-")) && *rest != '(' &&
            !strstr(rest, "bench:"))
            return rest;
    }
    return NULL;
}

bool marks_libtest(const char *line)
{
    return find_result(line, &(double){0});
}

static void add_result(struct reading *reading, const char *name, double value, const char *rest)
{
    struct benchmark *benchmark = reading_benchmark(reading, name);
    AUTO_FREE char *unit = xstrndup(rest, strcspn(rest, " \t"));
    const char *equals = strstr(rest, "= ");
    double rate;

    reading->process++;
    reading_summary(reading, benchmark, unit_metric(unit), value, unit);
    if (equals && text_equal(number_read(equals + 2, DECIMAL_POINT, &rate), "MB/s"))
        reading_summary(reading, benchmark, METRIC_THROUGHPUT, rate, "MB/s");
}

/* The benchmark that was named last. Its own output, of any kind, can come before its result. */
struct awaited {
    char *name;
    bool answered, failed; /* a line gave another outcome than a result */
};

static void awaited_clear(struct awaited *awaited)
{
    free(awaited->name);
    *awaited = (struct awaited){0};
}

static void settle(struct reading *reading, struct awaited *awaited)
{
    if (awaited->failed)
        benchmark_fail(reading_benchmark(reading, awaited->name), 1,
                       "libtest reports it as failed");
    else if (awaited->name && !awaited->answered)
        reading_unread(reading, NULL, "%s", awaited->name);
    awaited_clear(awaited);
}

/* The name may hold dots of its own. Gives what follows them, or the line if it names no test. */
static const char *take_name(struct reading *reading, struct awaited *awaited, const char *line)
{
    const char *start = strstr(line, "test ");
    const char *with_result = start ? strstr(start, DOTS " bench:") : NULL;
    const char *dots = with_result || !start ? with_result : strstr(start, DOTS);

    if (!dots || (!with_result && awaited->name && !awaited->answered))
        return line;
    /* After other output, only a result or one word shows that this is no sentence. */
    const char *name = skip_blanks(start + strlen("test "));
    if (!with_result && start != skip_blanks(line) &&
        skip_blanks(name + strcspn(name, " \t")) != dots)
        return line;

    AUTO_FREE char *padded = xstrndup(name, (size_t)(dots - name));
    settle(reading, awaited);
    awaited->name = xstrdup(text_trim(padded));
    return dots + strlen(DOTS);
}

static void read_outcome(struct reading *reading, struct awaited *awaited, const char *line)
{
    const char *outcome = skip_blanks(take_name(reading, awaited, line));
    double value;
    const char *rest = find_result(outcome, &value);

    if (rest && awaited->name) {
        add_result(reading, awaited->name, value, rest);
        awaited_clear(awaited);
    } else if (rest || (strstr(outcome, "bench:") && strstr(outcome, "/iter"))) {
        reading_unread_line(reading, NULL);
        awaited->answered = true;
    } else if (awaited->name && !awaited->answered) {
        awaited->failed = text_ends(outcome, "FAILED");
        awaited->answered =
            awaited->failed || text_starts(outcome, "ignored") || text_equal(outcome, "ok");
    }
}

/* "test NAME ... bench:  1,234 ns/iter (+/- 56) = 78 MB/s" */
void read_libtest(struct reading *reading)
{
    AUTO(awaited) struct awaited awaited = {0};

    for (const char *line; (line = reading_line(reading));) {
        const bool opens = after_label(line, "running ") &&
                           (text_ends(line, " tests") || text_ends(line, " test"));

        if (opens || after_label(line, "test result:")) {
            settle(reading, &awaited);
            reading->open = opens;
            reading->crashed = false; /* it lists the panics of failed tests before its last line */
        } else if (reading->lines->cut && after_label(line, "test ") && !strstr(line, DOTS)) {
            reading->open = true;
        } else if (!note_program(reading, line)) {
            read_outcome(reading, &awaited, line);
        }
    }
    reading->open |= awaited.name && !awaited.answered && reading->lines->cut;
    awaited.answered |= reading->open;
    settle(reading, &awaited);
}

struct criterion_log {
    char *previous; /* the line that may be a name */
    char *running;  /* announced, and not yet reported */
    double warmup_ns;
    struct benchmark *latest;
};

struct printed {
    const char *label; /* where it starts in the line */
    double value;
    char unit[24];
};

/* The changes that follow a result have the same label, but are in percent. */
static bool find_estimate(const char *line, const char *label, struct printed *out)
{
    const char *open = text_ends(line, "]") ? strrchr(line, '[') : NULL, *start = open;

    while (start && start > line && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    if (!start || (size_t)(start - line) < strlen(label) ||
        !text_starts(start - strlen(label), label))
        return false;

    AUTO(words) struct words words = {0};
    words_split(&words, open + 1);
    out->value = word_value(&words, 2);
    if (words.count < 6 || isnan(word_value(&words, 0)) || isnan(out->value) ||
        isnan(word_value(&words, 4)) || strlen(word_at(&words, 3)) >= sizeof out->unit)
        return false;
    out->label = start - strlen(label);
    strcpy(out->unit, word_at(&words, 3));
    return true;
}

bool marks_criterion_text(const char *line)
{
    return find_estimate(line, "time:", &(struct printed){0});
}

static void add_time(struct reading *reading, struct criterion_log *log, const char *line,
                     const struct printed *time)
{
    AUTO_FREE char *before = xstrndup(line, (size_t)(time->label - line));
    const char *name = *skip_blanks(before) ? text_trim(before) : log->previous;
    const struct unit unit = unit_normal(time->unit);

    log->latest = NULL;
    if (!name) {
        reading_unread_line(reading, "put the line with its name back above it");
        return;
    }
    reading->process++;
    log->latest =
        text_ends(name, "...") ? reading_namesake(reading, name) : reading_benchmark(reading, name);
    reading_summary(reading, log->latest, METRIC_TIME, time->value, time->unit);
    if (text_equal(name, log->running) && unit.is_time)
        benchmark_warmed(log->latest, log->warmup_ns / unit_convert(&unit, time->value));
    if (text_equal(name, log->running))
        text_set(&log->running, NULL);
    text_set(&log->previous, NULL);
}

/* Criterion's own remarks, which are no names. */
static bool is_remark(const char *line)
{
    return TEXT_ANY(text_starts, skip_blanks(line),
                    "change:", "thrpt:", "time:", "Performance has ", "No change in performance",
                    "Change within noise", "Warning: Unable to complete", "Gnuplot not found") ||
           TEXT_ANY(text_has, line, " outliers among ", "%) high ", "%) low ");
}

/* Any other line may be the name of the next result. */
static void note_other(struct reading *reading, struct criterion_log *log, char *line)
{
    const char *label = strstr(line, "time: ");

    if (label && *skip_blanks(label + strlen("time:")) == '[' && strstr(label, "s ") &&
        !strchr(label, '%') && !reading->lines->cut)
        reading_unread_line(reading, NULL);
    else if (!is_remark(line))
        text_set(&log->previous, text_trim(line));
}

static void add_throughput(struct reading *reading, struct benchmark *benchmark,
                           struct printed *rate)
{
    const char *unit = rate->unit;

    if (text_ends(unit, "elem/s") || text_ends(unit, "b/s")) {
        unit = prefix_apply(unit, 1000, &rate->value);
        unit = text_equal(unit, "b/s") ? "bit/s" : UNIT_ITEM_RATE;
    }
    reading_summary(reading, benchmark, METRIC_THROUGHPUT, rate->value, unit);
}

#define WARMING ": Warming up for "

/* The length of the name in "NAME: STAGE"; 0 if there is no stage. */
static size_t name_before_stage(const char *progress)
{
    static const char *const stages[] = {WARMING, ": Collecting ", ": Analyzing"};

    for (size_t i = 0; i < ARRAY_LEN(stages); i++)
        if (strstr(progress, stages[i]))
            return (size_t)(strstr(progress, stages[i]) - progress);
    return 0;
}

/*
 * A log from a terminal may have the name of a result glued to the progress line, and a name may
 * itself start with "Benchmarking". But CI can also put the next progress between name and result.
 */
static void note_name(struct criterion_log *log, const char *line, const char *progress)
{
    const size_t length = name_before_stage(progress);

    if (log->running && text_equal(log->previous, log->running))
        return;
    free(log->previous);
    log->previous = length ? xstrndup(progress, length) : xstrdup(skip_blanks(line));
}

/* "NAME: Warming up for 3.0000 s" */
static void note_warmup(struct criterion_log *log, const char *progress)
{
    const char *warming = strstr(progress, WARMING);
    double duration;

    if (!warming)
        return;
    free(log->running);
    log->running = xstrndup(progress, (size_t)(warming - progress));

    const char *unit = number_read(warming + strlen(WARMING), DECIMAL_POINT, &duration);
    log->warmup_ns = unit ? duration * unit_normal(unit).factor : NAN;
}

/* "NAME  time:   [low estimate high]". A long name has a line of its own. */
void read_criterion_text(struct reading *reading)
{
    struct criterion_log log = {0};
    struct printed estimate;

    for (char *line; (line = reading_line(reading));) {
        const char *progress = after_label(line, "Benchmarking ");

        if (find_estimate(line, "time:", &estimate)) {
            add_time(reading, &log, line, &estimate);
        } else if (log.latest && find_estimate(line, "thrpt:", &estimate)) {
            add_throughput(reading, log.latest, &estimate);
            log.latest = NULL;
        } else if (progress) {
            note_name(&log, line, progress);
            note_warmup(&log, progress);
            reading->open = reading->lines->cut || (log.warmup_ns > 0 && !strstr(progress, ": "));
            continue;
        } else if (log.running && after_label(line, "thread '") && strstr(line, " panicked at ")) {
            benchmark_fail(reading_benchmark(reading, log.running), 1, "%s", text_trim(line));
        } else if (note_program(reading, line)) {
            json_object_clear(reading->names);
            text_set(&log.previous, NULL);
        } else if (*line) {
            note_other(reading, &log, line);
            reading->open |= reading->lines->cut && strstr(line, "time:");
            continue;
        }
        reading->open = reading->open && !*line;
    }
    reading->open |= log.running && !run_find_benchmark(reading->run, log.running);
    free(log.previous);
    free(log.running);
}
