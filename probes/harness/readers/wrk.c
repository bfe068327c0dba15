/* wrk and wrk2: a report from "Running 10s test @ URL" to "Transfer/sec". */
#include <string.h>

#include "core/base/parse.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/load.h"

static const char *find_url(const char *line)
{
    const char *at = after_label(line, "Running ") ? strstr(line, " test @ ") : NULL;

    return at ? at + strlen(" test @ ") : NULL;
}

static bool marks_wrk(const char *line)
{
    return find_url(line) || after_label(line, "Thread Stats ");
}

/* "1.51ms", where "m" is minutes. */
static const char *read_time(const char *word, double *value)
{
    const char *unit = parse_double_prefix(word, value);

    return !unit ? "" : text_equal(unit, "m") ? "min" : unit;
}

static void read_latencies(struct reading *reading, struct benchmark *benchmark, const char *line)
{
    struct words *words = &reading->words;
    double value = 0;

    words_split(words, line);
    if (reading->lines->cut)
        return;

    const char *unit = read_time(word_at(words, 1), &value);
    if (word_is(words, 0, "Latency")) {
        load_latency(reading, benchmark, "mean", value, unit);
        unit = read_time(word_at(words, 3), &value);
        load_latency(reading, benchmark, "max", value, unit);
    } else if (words->count == 2) {
        load_percentile(reading, benchmark, word_at(words, 0), value, unit);
    }
}

/* "150.19KB", in powers of 1024. */
static void add_transfer(struct reading *reading, struct benchmark *benchmark, const char *text)
{
    double value;
    const char *unit = parse_double_prefix(text, &value);

    if (unit && text_equal(prefix_apply(unit, 1024, &value), "B"))
        reading_summary(reading, benchmark, METRIC_TRANSFER, value, UNIT_BYTE_RATE);
}

static void read_report_line(struct reading *reading, struct load_report *report, const char *line)
{
    const char *value;

    if (after_label(line, "Socket errors:")) {
        report->errors = count_after(line, "connect ") + count_after(line, "read ") +
                         count_after(line, "write ") + count_after(line, "timeout ");
    } else if (after_label(line, "Non-2xx or 3xx responses:")) {
        report->bad_responses = count_after(line, ":");
    } else if ((value = after_label(line, "Requests/sec:"))) {
        report->open = !load_rate(reading, report->benchmark, value);
        load_failures(reading, report);
    } else {
        read_latencies(reading, report->benchmark, line);
    }
}

static void read_wrk(struct reading *reading)
{
    struct load_report report = {0};

    for (const char *line; (line = reading_line(reading));) {
        const char *url = find_url(line), *transfer = after_label(line, "Transfer/sec:");

        if (url || (!report.open && after_label(line, "Thread Stats ")))
            report = (struct load_report){.benchmark = load_begin(reading, url ? url : "wrk", NULL),
                                          .open = true};
        else if (report.benchmark && report.open && strstr(line, " threads and ") &&
                 text_ends(line, " connections"))
            report.benchmark = load_begin(reading, report.benchmark->name, skip_blanks(line));
        else if (report.benchmark && transfer)
            add_transfer(reading, report.benchmark, transfer);
        else if (report.open)
            read_report_line(reading, &report, line);
    }
    if (report.open)
        reading->run->status = RUN_INTERRUPTED;
}

const struct reader reader_wrk = {
    .name = "wrk",
    .marks = marks_wrk,
    .read_log = read_wrk,
};
