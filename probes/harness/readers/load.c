/* Load generators: wrk, hey, oha, ab and autocannon. One report is one process, led by its rate. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/parse.h"
#include "probes/harness/readers/readers.h"

#define METRIC_TRANSFER "transfer"
#define OHA_DEADLINE "aborted due to deadline" /* the end of -z, and no fault of the server */

struct report {
    struct reading *reading;
    struct benchmark *benchmark;    /* NULL before the first */
    uint64_t errors, bad_responses; /* requests that got no response, and those that got an error */
};

/* `load` is "10 connections" or the like; NULL until the report says. Call it again then. */
static void begin(struct report *report, const char *name, const char *load)
{
    report->benchmark = reading_benchmark_under(report->reading, name, load);
    report->reading->process++;
    benchmark_metric(report->benchmark, METRIC_THROUGHPUT, UNIT_REQUEST_RATE, true);
}

/* Of a log, which says later what the load was. */
static void open_report(struct report *report, const char *name)
{
    report->errors = report->bad_responses = 0;
    report->reading->open = true;
    begin(report, name, NULL);
}

static void add(const struct report *report, const char *metric, double value, const char *unit)
{
    reading_summary(report->reading, report->benchmark, metric, value, unit);
}

/* Reads the number that `text` starts with. False if the input ends in it, and so may be cut. */
static bool add_rate(const struct report *report, const char *text)
{
    double rate;
    const char *rest = parse_double_prefix(text, &rate);

    if (!rest || (!*rest && report->reading->lines->cut))
        return false;
    add(report, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    return true;
}

/* `statistic` is "mean", "max" or "p99". A zero is left out: it stands for "no response". */
static void add_latency(const struct report *report, const char *statistic, double value,
                        const char *unit)
{
    AUTO_FREE char *name = xasprintf("latency_%s", statistic);
    const struct metric *known = benchmark_find_metric(report->benchmark, name);

    /* wrk2 goes on with a second, uncorrected distribution. */
    if (value > 0 && unit_normal(unit).is_time && !reading_own_samples(report->reading, known))
        add(report, name, value, unit);
}

/* The same for the percentile that `percent` starts with: "99.900%" gives latency_p99.9. */
static void add_percentile(const struct report *report, const char *percent, double value,
                           const char *unit)
{
    double rank;
    const char *rest = parse_double_prefix(percent, &rank);

    if (rest && *rest == '%')
        add_latency(report, rank == 100 ? "max" : label_printf("p%g", rank).text, value, unit);
}

static void add_failures(const struct report *report)
{
    const uint64_t errors = report->errors, bad_responses = report->bad_responses;
    const uint64_t total = count_from((double)errors + (double)bad_responses);

    add(report, METRIC_ERRORS, (double)total, UNIT_COUNT);
    benchmark_fail(report->benchmark, total,
                   "%" PRIu64 " connection error%s and %" PRIu64 " response%s with an error status",
                   errors, text_plural(errors), bad_responses, text_plural(bad_responses));
}

static const char *wrk_url(const char *line)
{
    const char *at = after_label(line, "Running ") ? strstr(line, " test @ ") : NULL;

    return at ? at + strlen(" test @ ") : NULL;
}

bool marks_wrk(const char *line)
{
    return wrk_url(line) || after_label(line, "Thread Stats ");
}

/* "1.51ms", where "m" is minutes. */
static const char *wrk_time(const char *word, double *value)
{
    const char *unit = parse_double_prefix(word, value);

    return !unit ? "" : text_equal(unit, "m") ? "min" : unit;
}

static void wrk_figure(struct reading *reading, struct report *report, const char *line)
{
    const struct words *words = words_split(&reading->words, line);
    const char *rate = after_label(line, "Requests/sec:");
    double value = 0;
    const char *unit = wrk_time(word_at(words, 1), &value);

    if (after_label(line, "Socket errors:")) {
        report->errors = count_after(line, "connect ") + count_after(line, "read ") +
                         count_after(line, "write ") + count_after(line, "timeout ");
    } else if (after_label(line, "Non-2xx or 3xx responses:")) {
        report->bad_responses = count_after(line, ":");
    } else if (rate) {
        reading->open = !add_rate(report, rate);
        add_failures(report);
    } else if (!reading->lines->cut && word_is(words, 0, "Latency")) {
        add_latency(report, "mean", value, unit);
        unit = wrk_time(word_at(words, 3), &value);
        add_latency(report, "max", value, unit);
    } else if (!reading->lines->cut && words->count == 2) {
        add_percentile(report, word_at(words, 0), value, unit);
    }
}

/* "150.19KB", in powers of 1024. */
static void wrk_transfer(const struct report *report, const char *text)
{
    double value;
    const char *unit = parse_double_prefix(text, &value);

    if (unit && text_equal(prefix_apply(unit, 1024, &value), "B"))
        add(report, METRIC_TRANSFER, value, UNIT_BYTE_RATE);
}

/* wrk and wrk2: a report from "Running 10s test @ URL" to "Transfer/sec". */
void read_wrk(struct reading *reading)
{
    struct report report = {.reading = reading};

    for (const char *line; (line = reading_line(reading));) {
        const char *url = wrk_url(line), *transfer = after_label(line, "Transfer/sec:");

        if (url || (!reading->open && after_label(line, "Thread Stats ")))
            open_report(&report, url ? url : "wrk");
        else if (!report.benchmark)
            continue;
        else if (reading->open && strstr(line, " threads and ") && text_ends(line, " connections"))
            begin(&report, report.benchmark->name, skip_blanks(line));
        else if (transfer)
            wrk_transfer(&report, transfer);
        else if (reading->open)
            wrk_figure(reading, &report, line);
    }
}

enum hey_section {
    HEY_SUMMARY,
    HEY_STATUSES,
    HEY_ERRORS,
    HEY_OVER,
};

bool marks_hey(const char *line)
{
    return after_label(line, "Slowest:") && strstr(line, " secs");
}

/* oha prints hey's report. Its early releases did so in hey's unit too, and are read as hey. */
bool marks_oha(const char *line)
{
    return after_label(line, "Size/request:");
}

/* The unit of the time at `at`, which oha may spell "10 sec". */
static const char *hey_time(const struct words *words, size_t at, double *value)
{
    const bool tens = word_is(words, at + 1, "10");

    *value = word_value(words, at) * (tens ? 10 : 1);
    return word_at(words, at + 1 + tens);
}

static void hey_end(struct reading *reading, const struct report *report)
{
    if (report->benchmark)
        add_failures(report);
    if (reading->open)
        reading->run->status = RUN_INTERRUPTED;
}

/* "99% in 0.0797 secs". Early releases list these after the statuses. */
static bool hey_is_percentile(const struct words *words)
{
    return word_is(words, 1, "in") && unit_normal(hey_time(words, 2, &(double){0})).is_time;
}

static void hey_figure(const struct report *report, const struct words *words)
{
    double value;
    const char *unit = hey_time(words, hey_is_percentile(words) ? 2 : 1, &value);

    if (word_is(words, 0, "Requests/sec:"))
        add_rate(report, word_at(words, 1));
    else if (word_is(words, 0, "Average:"))
        add_latency(report, "mean", value, unit);
    else if (word_is(words, 0, "Slowest:"))
        add_latency(report, "max", value, unit);
    else if (hey_is_percentile(words))
        add_percentile(report, word_at(words, 0), value, unit);
}

/* "[503]  12 responses" among the statuses; "[12]  MESSAGE" among the errors. */
static void hey_entry(struct report *report, const struct words *words, enum hey_section *section)
{
    const char *first = word_at(words, 0);
    const uint64_t bracketed = *first == '[' && text_ends(first, "]") ? count_after(first, "[") : 0;

    /* Every request is in one of the two lists, so a whole report has an entry. */
    report->reading->open &= !bracketed;
    if (!bracketed)
        *section = words->count ? HEY_OVER : *section;
    else if (*section == HEY_ERRORS)
        report->errors += strstr(words->line, OHA_DEADLINE) ? 0 : bracketed;
    else if (bracketed >= 400)
        report->bad_responses += count_after(words->line, "]");
}

/* hey: a summary that names no URL. Its rate counts failed requests, which are listed last. */
static void read_summaries(struct reading *reading, const char *tool)
{
    struct report report = {.reading = reading};
    enum hey_section section = HEY_OVER;

    for (const char *line; (line = reading_line(reading));) {
        const struct words *words = words_split(&reading->words, line);

        if (word_is(words, 0, "Total:") && unit_normal(hey_time(words, 1, &(double){0})).is_time) {
            hey_end(reading, &report);
            report.benchmark = NULL;
            if (word_is(words, 2, "secs") == text_equal(tool, "hey"))
                open_report(&report, tool);
            section = HEY_SUMMARY;
        } else if (!report.benchmark) {
            continue;
        } else if (after_label(line, "Status code distribution:")) {
            section = HEY_STATUSES;
        } else if (after_label(line, "Error distribution:")) {
            section = HEY_ERRORS;
        } else if (section == HEY_SUMMARY || hey_is_percentile(words)) {
            hey_figure(&report, words);
        } else if (section != HEY_OVER) {
            hey_entry(&report, words, &section);
        }
    }
    hey_end(reading, &report);
}

void read_hey(struct reading *reading)
{
    read_summaries(reading, "hey");
}

void read_oha(struct reading *reading)
{
    read_summaries(reading, "oha");
}

/* oha, --output-format json. Times are in seconds. */
void read_oha_json(struct reading *reading, json_t *document)
{
    const double rate = member_number(document, "summary/requestsPerSec");
    struct report report = {.reading = reading};
    const json_t *value;
    const char *key;

    if (isnan(rate))
        return;
    begin(&report, "oha", NULL);
    add(&report, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    add_latency(&report, "max", member_number(document, "summary/slowest"), "s");
    add_latency(&report, "mean", member_number(document, "summary/average"), "s");
    json_object_foreach (member(document, "latencyPercentiles"), key, value)
        add_latency(&report, key, number_of(value), "s");
    json_object_foreach (member(document, "statusCodeDistribution"), key, value)
        report.bad_responses += *key >= '4' ? count_from(number_of(value)) : 0;
    json_object_foreach (member(document, "errorDistribution"), key, value)
        report.errors += text_equal(key, OHA_DEADLINE) ? 0 : count_from(number_of(value));
    add_failures(&report);
}

static void ab_figure(struct reading *reading, struct report *report, const char *line,
                      bool *in_percentiles)
{
    const struct words *words = words_split(&reading->words, line);
    const char *rate = after_label(line, "Requests per second:");

    if (after_label(line, "Concurrency Level:") && !reading->lines->cut) {
        AUTO_FREE char *load = xasprintf("%s connections", word_at(words, 2));

        begin(report, report->benchmark->name, load);
    } else if (after_label(line, "(Connect:")) {
        /* "Length" only counts bodies that differ in size from the first. */
        report->errors = count_after(line, "Connect:") + count_after(line, "Receive:") +
                         count_after(line, "Exceptions:");
    } else if (after_label(line, "Non-2xx responses:")) {
        report->bad_responses = count_after(line, ":");
    } else if (rate) {
        add_rate(report, rate);
        add_failures(report);
    } else if (after_label(line, "Time per request:") && word_is(words, 4, "[ms]")) {
        add_latency(report, "mean", word_value(words, 3), "ms");
    } else if (after_label(line, "Transfer rate:") && words->count > 3) {
        add(report, METRIC_TRANSFER, word_value(words, 2), "KiB/s");
    } else if (word_is(words, 0, "Total:") || word_is(words, 0, "100%")) {
        reading->open = false;
    } else if (after_label(line, "Percentage of the requests")) {
        reading->open = *in_percentiles = true;
    }
    if (*in_percentiles && (words->count > 2 || !reading->lines->cut))
        add_percentile(report, word_at(words, 0), word_value(words, 1), "ms");
    *in_percentiles = *in_percentiles && reading->open;
}

/* ApacheBench: "Label: value" lines, then tables of times in milliseconds. */
void read_ab(struct reading *reading)
{
    struct report report = {.reading = reading};
    AUTO_FREE char *host = NULL;
    AUTO_FREE char *port = NULL;
    bool in_percentiles = false;

    for (const char *line, *value; (line = reading_line(reading));) {
        if ((value = after_label(line, "Server Hostname:"))) {
            text_set(&host, value);
        } else if ((value = after_label(line, "Server Port:"))) {
            text_set(&port, value);
        } else if (host && port && (value = after_label(line, "Document Path:"))) {
            AUTO_FREE char *name = xasprintf("%s:%s%s", host, port, value);

            open_report(&report, name);
            in_percentiles = false;
        } else if (report.benchmark) {
            ab_figure(reading, &report, line, &in_percentiles);
        }
    }
}

static void make_warmup(struct benchmark *benchmark)
{
    for (size_t i = 0; i < benchmark->metric_count; i++) {
        struct metric *metric = benchmark->metrics[i];

        if (metric->count)
            metric->samples[metric->count - 1].flags |= SAMPLE_WARMUP;
    }
    benchmark->failed = 0;
    text_set(&benchmark->failure, NULL);
}

/* autocannon, --json. With --warmup it prints two documents, and the second holds the first. */
void read_autocannon(struct reading *reading, json_t *document)
{
    static const char *const statistics[][2] = {
        {"average", "mean"}, {"p50", "p50"},     {"p75", "p75"},
        {"p90", "p90"},      {"p97_5", "p97.5"}, {"p99", "p99"},
        {"p99_9", "p99.9"},  {"p999", "p99.9"},  {"max", "max"}};
    /* Its averages are over intervals of `sampleInt` milliseconds. */
    const double interval_ms = member_number(document, "sampleInt");
    const double per_second = interval_ms > 0 ? 1000 / interval_ms : 1;
    const double rate = per_second * member_number(document, "requests/average");
    AUTO_FREE char *load = xasprintf("%.0f connections", member_number(document, "connections"));
    const json_t *latency = member(document, "latency");
    const char *url = member_text_or(document, "url", "autocannon");
    struct report report = {.reading = reading,
                            .errors = count_from(member_number(document, "errors")),
                            .bad_responses = count_from(member_number(document, "non2xx"))};

    if (isnan(rate))
        return;
    if (member(document, "warmup")) {
        make_warmup(reading_benchmark(reading, url));
        json_object_del(reading->settings, url); /* a warmup has connections of its own */
    }
    begin(&report, url, load);
    reading_date(reading, member_text(document, "start"));
    add(&report, METRIC_THROUGHPUT, rate, UNIT_REQUEST_RATE);
    for (size_t i = 0; i < ARRAY_LEN(statistics); i++)
        add_latency(&report, statistics[i][1], member_number(latency, statistics[i][0]), "ms");
    /* Its histogram counts whole milliseconds. */
    for (size_t i = 0; i < report.benchmark->metric_count; i++)
        if (text_starts(report.benchmark->metrics[i]->name, "latency_p"))
            report.benchmark->metrics[i]->resolution = NS_PER_MS;
    add(&report, METRIC_TRANSFER, per_second * member_number(document, "throughput/average"),
        UNIT_BYTE_RATE);
    add_failures(&report);
    benchmark_fail(report.benchmark, count_from(member_number(document, "mismatches")),
                   "responses did not have the expected body");
}
