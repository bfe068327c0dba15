/* Criterion.rs, console: "NAME  time:   [low estimate high]". A long name has a line of its own. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/cargo.h"

struct criterion_log {
    char *previous; /* the line that may be a name */
    char *running;  /* announced, and not yet reported */
    double warmup_ns;
    struct benchmark *latest;
};

static void criterion_log_clear(struct criterion_log *log)
{
    free(log->previous);
    free(log->running);
}

struct printed {
    const char *label; /* where it starts in the line */
    double value;
    char unit[24];
};

/* The changes that follow a result have the same label, but are in percent. */
static bool find_estimate(const char *line, const char *label, struct printed *out)
{
    const char *open = text_ends(line, "]") ? strrchr(line, '[') : NULL, *start = open;
    double bound;

    while (start && start > line && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    if (!start || (size_t)(start - line) < strlen(label) ||
        !text_starts(start - strlen(label), label))
        return false;

    AUTO(words) struct words words = {0};
    words_split(&words, open + 1);
    if (words.count < 6 || !word_number(&words, 0, &bound) ||
        !word_number(&words, 2, &out->value) || !word_number(&words, 4, &bound) ||
        strlen(word_at(&words, 3)) >= sizeof out->unit)
        return false;
    out->label = start - strlen(label);
    strcpy(out->unit, word_at(&words, 3));
    return true;
}

static bool marks_criterion(const char *line)
{
    struct printed estimate;

    return find_estimate(line, "time:", &estimate);
}

static void add_time(struct reading *reading, struct criterion_log *log, const char *line,
                     const struct printed *time)
{
    AUTO_FREE char *before = xstrndup(line, (size_t)(time->label - line));
    const char *name = *skip_blanks(before) ? text_trim(before) : log->previous;
    const struct unit unit = unit_normal(time->unit);

    log->latest = NULL;
    if (!name) {
        reading_unread(reading, NULL, "put the line with its name back above it");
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
        reading_unread(reading, NULL, NULL);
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

static void read_criterion(struct reading *reading)
{
    AUTO(criterion_log) struct criterion_log log = {0};
    struct printed estimate;
    bool broke_off = false;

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
            broke_off = reading->lines->cut || (log.warmup_ns > 0 && !strstr(progress, ": "));
            continue;
        } else if (log.running && after_label(line, "thread '") && strstr(line, " panicked at ")) {
            benchmark_fail(reading_benchmark(reading, log.running), 1, "%s", text_trim(line));
        } else if (cargo_note_program(reading, line)) {
            json_object_clear(reading->names);
            text_set(&log.previous, NULL);
        } else if (*line) {
            note_other(reading, &log, line);
            broke_off = broke_off || (reading->lines->cut && strstr(line, "time:"));
            continue;
        }
        broke_off = broke_off && !*line;
    }
    if (broke_off || (log.running && !run_find_benchmark(reading->run, log.running)))
        reading->run->status = RUN_INTERRUPTED;
}

const struct reader reader_criterion_text = {
    .name = "criterion-text",
    .marks = marks_criterion,
    .read_log = read_criterion,
    .filter = filter_criterion,
};
