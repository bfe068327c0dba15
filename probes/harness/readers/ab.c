/* ApacheBench: "Label: value" lines, then tables of times in milliseconds. */
#include <stdlib.h>

#include "core/base/text.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/load.h"
#include "probes/harness/words.h"

struct report {
    char *host, *port;
    struct benchmark *benchmark;
    uint64_t errors, bad_responses;
    bool open, in_percentiles;
    struct words words;
};

static void report_clear(struct report *report)
{
    free(report->host);
    free(report->port);
    words_clear(&report->words);
}

static bool marks_ab(const char *line)
{
    return after_label(line, "Server Hostname:");
}

static void start_report(struct reading *reading, struct report *report, const char *path)
{
    AUTO_FREE char *name = xasprintf("%s:%s%s", report->host, report->port, path);

    report->benchmark = load_begin(reading, name, NULL);
    report->errors = report->bad_responses = 0;
    report->in_percentiles = false;
    report->open = true;
}

static void read_figure(struct reading *reading, struct report *report, const char *line)
{
    const struct words *words = &report->words;
    const char *rate = after_label(line, "Requests per second:");
    double value;

    words_split(&report->words, line);
    if (after_label(line, "Concurrency Level:") && !reading->lines->cut) {
        AUTO_FREE char *load = xasprintf("%s connections", word_at(words, 2));

        report->benchmark = load_begin(reading, report->benchmark->name, load);
    } else if (after_label(line, "(Connect:")) {
        /* "Length" only counts bodies that differ in size from the first. */
        report->errors = count_after(line, "Connect:") + count_after(line, "Receive:") +
                         count_after(line, "Exceptions:");
    } else if (after_label(line, "Non-2xx responses:")) {
        report->bad_responses = count_after(line, ":");
    } else if (rate) {
        load_rate(reading, report->benchmark, rate);
        load_failures(reading, report->benchmark, report->errors, report->bad_responses);
    } else if (after_label(line, "Time per request:") && word_number(words, 3, &value) &&
               word_is(words, 4, "[ms]")) {
        load_latency(reading, report->benchmark, "mean", value, "ms");
    } else if (after_label(line, "Transfer rate:") && word_number(words, 2, &value) &&
               words->count > 3) {
        reading_summary(reading, report->benchmark, METRIC_TRANSFER, value, "KiB/s");
    } else if (word_is(words, 0, "Total:") || word_is(words, 0, "100%")) {
        report->open = false;
    } else if (after_label(line, "Percentage of the requests")) {
        report->open = report->in_percentiles = true;
    }
    if (report->in_percentiles && word_number(words, 1, &value) &&
        (words->count > 2 || !reading->lines->cut))
        load_percentile(reading, report->benchmark, word_at(words, 0), value, "ms");
    report->in_percentiles = report->in_percentiles && report->open;
}

static void read_ab(struct reading *reading)
{
    AUTO(report) struct report report = {0};

    for (const char *line; (line = reading_line(reading));) {
        const char *value;

        if ((value = after_label(line, "Server Hostname:")))
            text_set(&report.host, value);
        else if ((value = after_label(line, "Server Port:")))
            text_set(&report.port, value);
        else if (report.host && report.port && (value = after_label(line, "Document Path:")))
            start_report(reading, &report, value);
        else if (report.benchmark)
            read_figure(reading, &report, line);
    }
    if (report.open)
        reading->run->status = RUN_INTERRUPTED;
}

const struct reader reader_ab = {
    .name = "ab",
    .marks = marks_ab,
    .read_log = read_ab,
};
