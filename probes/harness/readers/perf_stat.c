/* perf stat: "Performance counter stats for 'COMMAND':", a line a counter, then the times. */
#include <signal.h>
#include <string.h>
#include <time.h>

#include "probes/harness/readers/readers.h"

#define ELAPSED "seconds time elapsed"

struct perf_log {
    struct lines *ahead; /* runs on to the end of each report */
    enum decimal_mark mark;
    struct benchmark *benchmark;
    size_t table_rows;
    int signal; /* that the line before the header names */
};

/* perf follows the locale, so a count of "1.234" is only clear beside the elapsed time. */
static void find_mark(struct perf_log *log, size_t header_line)
{
    if (log->ahead->number > header_line)
        return; /* the report before had no end, so this one's was found for it */
    for (const char *line; (line = lines_next(log->ahead));) {
        if (log->ahead->number > header_line && strstr(line, ELAPSED)) {
            log->mark = strchr(line, ',') ? DECIMAL_COMMA : DECIMAL_POINT;
            return;
        }
    }
}

/* "COMMAND: Segmentation fault" */
static int signal_in(const char *line)
{
    static const int fatal[] = {SIGSEGV, SIGABRT, SIGKILL, SIGBUS, SIGILL, SIGFPE};
    const char *colon = strrchr(line, ':');

    for (size_t i = 0; colon && i < ARRAY_LEN(fatal); i++)
        if (text_equal(skip_blanks(colon + 1), strsignal(fatal[i])))
            return fatal[i];
    return 0;
}

static void start_report(struct reading *reading, struct perf_log *log, const char *subject)
{
    const char *first = strchr(subject, '\''), *last = strrchr(subject, '\'');
    AUTO_FREE char *name = first && last > first + 1
                               ? xstrndup(first + 1, (size_t)(last - first - 1))
                               : xstrdup(subject + (*subject == '\''));

    log->benchmark = reading_benchmark(reading, name);
    benchmark_metric(log->benchmark, METRIC_WALL, UNIT_NS, false);
    if (log->signal)
        benchmark_fail(log->benchmark, 1, "killed by a signal: %s", strsignal(log->signal));
    find_mark(log, reading->lines->number);
    log->table_rows = 0;
    reading->open = true;
    reading->process++;
}

/* Units are such as "msec", "MiB" and "Joules"; the events before a cgroup are in lower case. */
static bool is_unit(const char *word)
{
    return unit_normal(word).known || (*word >= 'A' && *word <= 'Z' && !strpbrk(word, "-_/:"));
}

/* "[unit] EVENT [cgroup]  # comment  (83.43%)": the percentage is how long a multiplexed counter
 * ran. */
static void add_counter(struct reading *reading, struct perf_log *log, double value, bool whole,
                        const char *rest)
{
    AUTO_FREE char *label = xstrndup(rest, strcspn(rest, "#(["));
    const char *last = strrchr(rest, text_ends(rest, "%]") ? '[' : '(');
    const struct words *words = words_split(&reading->words, label);

    if (words->count < 1 || words->count > 2 || reading->lines->cut)
        return;

    const bool has_unit = words->count == 2 && is_unit(word_at(words, 0));
    const char *unit = has_unit ? word_at(words, 0) : UNIT_COUNT;
    AUTO_FREE char *event = has_unit || words->count == 1
                                ? xstrdup(word_last(words))
                                : xasprintf("%s %s", word_at(words, 0), word_at(words, 1));
    /* Without a unit, old releases give these in milliseconds and new ones in nanoseconds. */
    if (!has_unit && (text_starts(event, "task-clock") || text_starts(event, "cpu-clock")))
        unit = whole && !strstr(rest, "(msec)") ? UNIT_NS : "ms";

    const bool scaled = last && strchr(last, '%') && !strstr(last, "+-") && !strstr(last, "100");
    reading_add(reading, log->benchmark,
                (struct figure){.metric = event,
                                .value = value,
                                .unit = unit,
                                .direction = DIRECTION_LOWER,
                                .summary = true,
                                .flags = scaled ? SAMPLE_SCALED : 0});
}

static void read_figure(struct reading *reading, struct perf_log *log, const char *line)
{
    double value;
    const char *rest = number_read(line, log->mark, &value);

    if (!rest)
        return;
    if (strstr(rest, ELAPSED)) {
        if (reading->open && !log->table_rows)
            reading_summary(reading, log->benchmark, METRIC_WALL, value, "s");
        reading->open = false;
    } else if (text_starts(rest, "seconds user")) {
        reading_summary(reading, log->benchmark, METRIC_USER, value, "s");
    } else if (text_starts(rest, "seconds sys")) {
        reading_summary(reading, log->benchmark, METRIC_SYSTEM, value, "s");
    } else if (reading->open && (text_starts(rest, "(+") || text_starts(rest, "(-"))) {
        reading->process += log->table_rows++ > 0;
        reading_sample(reading, log->benchmark, METRIC_WALL, value, "s");
    } else if (reading->open) {
        add_counter(reading, log, value,
                    !memchr(line, log->mark == DECIMAL_COMMA ? ',' : '.', (size_t)(rest - line)),
                    rest);
    }
}

/* "Fri Dec 25 04:01:35 2026" */
static void read_date(struct reading *reading, const char *text)
{
    struct tm date = {0};
    char iso[32];

    if (strptime(text, "%a %b %d %T %Y", &date) && strftime(iso, sizeof iso, "%FT%T", &date))
        reading_date(reading, iso);
}

void read_perf_stat(struct reading *reading)
{
    AUTO_FREE struct lines *ahead = lines_new(reading->fd, LINES_LOG, reading->request->stop);
    struct perf_log log = {.ahead = ahead};

    for (const char *line; (line = reading_line(reading));) {
        const char *value;

        if ((value = after_label(line, PERF_HEADER)) && !reading->lines->cut)
            start_report(reading, &log, value);
        else if ((value = after_label(line, "# started on ")))
            read_date(reading, value);
        else if (log.benchmark)
            read_figure(reading, &log, skip_blanks(line));
        if (*line)
            log.signal = signal_in(line);
    }
}
