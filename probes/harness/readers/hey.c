/* hey: a summary that names no URL. Its rate counts failed requests, which are listed last. */
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/load.h"

enum section {
    SECTION_SUMMARY,
    SECTION_STATUSES,
    SECTION_ERRORS,
    SECTION_OVER,
};

static bool marks_hey(const char *line)
{
    return after_label(line, "Slowest:") && strstr(line, " secs");
}

static void end_report(struct reading *reading, const struct load_report *report)
{
    if (!report->benchmark)
        return;
    load_failures(reading, report);
    if (report->open)
        reading->run->status = RUN_INTERRUPTED;
}

/* "99% in 0.0797 secs". Early releases list these after the statuses. */
static bool is_percentile(const struct words *words)
{
    return word_is(words, 1, "in") && word_is(words, 3, "secs");
}

static void read_summary(struct reading *reading, struct benchmark *benchmark,
                         const struct words *words)
{
    const char *unit = word_at(words, words->count - 1);
    double value;

    if (word_is(words, 0, "Requests/sec:"))
        load_rate(reading, benchmark, word_at(words, 1));
    if (!word_number(words, words->count - 2, &value))
        return;
    if (word_is(words, 0, "Average:"))
        load_latency(reading, benchmark, "mean", value, unit);
    else if (word_is(words, 0, "Slowest:"))
        load_latency(reading, benchmark, "max", value, unit);
    else if (is_percentile(words))
        load_percentile(reading, benchmark, word_at(words, 0), value, unit);
}

/* "[503]  12 responses" among the statuses; "[12]  MESSAGE" among the errors. */
static void read_list(struct load_report *report, const struct words *words, enum section *section)
{
    const char *first = word_at(words, 0);
    const uint64_t bracketed = *first == '[' && text_ends(first, "]") ? count_after(first, "[") : 0;

    /* Every request is in one of the two lists, so a whole report has an entry. */
    report->open = report->open && !bracketed;
    if (!bracketed)
        *section = words->count ? SECTION_OVER : *section;
    else if (*section == SECTION_ERRORS)
        report->errors += bracketed;
    else if (bracketed >= 400)
        report->bad_responses += count_after(words->line, "]");
}

static void read_hey(struct reading *reading)
{
    struct words *words = &reading->words;
    struct load_report report = {0};
    enum section section = SECTION_OVER;

    for (const char *line; (line = reading_line(reading));) {
        words_split(words, line);
        if (word_is(words, 0, "Total:") && word_is(words, 2, "secs")) {
            end_report(reading, &report);
            report =
                (struct load_report){.benchmark = load_begin(reading, "hey", NULL), .open = true};
            section = SECTION_SUMMARY;
        } else if (report.benchmark && after_label(line, "Status code distribution:")) {
            section = SECTION_STATUSES;
        } else if (report.benchmark && after_label(line, "Error distribution:")) {
            section = SECTION_ERRORS;
        } else if (section == SECTION_SUMMARY || (report.benchmark && is_percentile(words))) {
            read_summary(reading, report.benchmark, words);
        } else if (section != SECTION_OVER) {
            read_list(&report, words, &section);
        }
    }
    end_report(reading, &report);
}

const struct reader reader_hey = {
    .name = "hey",
    .marks = marks_hey,
    .read_log = read_hey,
};
