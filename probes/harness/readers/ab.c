/* ApacheBench: "Label: value" lines, then tables of times in milliseconds. */

#include "probes/harness/reader.h"
#include "probes/harness/readers/load.h"

static void read_figure(struct reading *reading, struct load_report *report, const char *line,
                        bool *in_percentiles)
{
    const struct words *words = &reading->words;
    const char *rate = after_label(line, "Requests per second:");
    double value;

    words_split(&reading->words, line);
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
        load_failures(reading, report);
    } else if (after_label(line, "Time per request:") && word_number(words, 3, &value) &&
               word_is(words, 4, "[ms]")) {
        load_latency(reading, report->benchmark, "mean", value, "ms");
    } else if (after_label(line, "Transfer rate:") && word_number(words, 2, &value) &&
               words->count > 3) {
        reading_summary(reading, report->benchmark, METRIC_TRANSFER, value, "KiB/s");
    } else if (word_is(words, 0, "Total:") || word_is(words, 0, "100%")) {
        report->open = false;
    } else if (after_label(line, "Percentage of the requests")) {
        report->open = *in_percentiles = true;
    }
    if (*in_percentiles && word_number(words, 1, &value) &&
        (words->count > 2 || !reading->lines->cut))
        load_percentile(reading, report->benchmark, word_at(words, 0), value, "ms");
    *in_percentiles = *in_percentiles && report->open;
}

static void read_ab(struct reading *reading)
{
    struct load_report report = {0};
    AUTO_FREE char *host = NULL;
    AUTO_FREE char *port = NULL;
    bool in_percentiles = false;

    for (const char *line; (line = reading_line(reading));) {
        const char *value;

        if ((value = after_label(line, "Server Hostname:"))) {
            text_set(&host, value);
        } else if ((value = after_label(line, "Server Port:"))) {
            text_set(&port, value);
        } else if (host && port && (value = after_label(line, "Document Path:"))) {
            AUTO_FREE char *name = xasprintf("%s:%s%s", host, port, value);

            report =
                (struct load_report){.benchmark = load_begin(reading, name, NULL), .open = true};
            in_percentiles = false;
        } else if (report.benchmark) {
            read_figure(reading, &report, line, &in_percentiles);
        }
    }
    if (report.open)
        reading->run->status = RUN_INTERRUPTED;
}

const struct reader reader_ab = {
    .name = "ab",
    .label = "Server Hostname:",
    .read_log = read_ab,
};
