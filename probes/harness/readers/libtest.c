/* Rust's libtest and its imitators: "test NAME ... bench:  1,234 ns/iter (+/- 56) = 78 MB/s". */
#include <stdlib.h>
#include <string.h>

#include "probes/harness/reader.h"
#include "probes/harness/readers/cargo.h"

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

static bool marks_libtest(const char *line)
{
    double value;

    return find_result(line, &value);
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

/* The benchmark that was named last. Its own output can come before its result, and say anything.
 */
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
        reading_unread(reading, awaited->name, NULL);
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
        reading_unread(reading, NULL, NULL);
        awaited->answered = true;
    } else if (awaited->name && !awaited->answered) {
        awaited->failed = text_ends(outcome, "FAILED");
        awaited->answered =
            awaited->failed || text_starts(outcome, "ignored") || text_equal(outcome, "ok");
    }
}

static void read_libtest(struct reading *reading)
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
        } else if (!cargo_note_program(reading, line)) {
            read_outcome(reading, &awaited, line);
        }
    }
    reading->open |= awaited.name && !awaited.answered && reading->lines->cut;
    awaited.answered |= reading->open;
    settle(reading, &awaited);
}

const struct reader reader_libtest = {
    .name = "libtest",
    .marks = marks_libtest,
    .read_log = read_libtest,
};
