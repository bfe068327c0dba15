/* Rust's libtest and its imitators: "test NAME ... bench:  1,234 ns/iter (+/- 56) = 78 MB/s". */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/quantity.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/cargo.h"
#include "probes/harness/words.h"

#define DOTS "..."

/* Gives what follows the number. Criterion's other measures print "cycles/iter" and the like. */
static const char *find_result(const char *line, double *out)
{
    const char *label = strstr(line, "bench:");
    const char *rest = label ? number_read(after_label(label, "bench:"), DECIMAL_POINT, out) : NULL;

    return rest && (text_starts(rest, "ns/iter") || strstr(rest, " (+/-")) && *rest != '(' ? rest
                                                                                           : NULL;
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

/* The name may hold dots of its own. Gives what follows them, or the line if it names no test. */
static char *take_name(char *line, char **name)
{
    const char *start = after_label(line, "test ");
    char *dots = start ? strstr(line, DOTS " bench:") : NULL;

    if (start && !dots)
        dots = strstr(line, DOTS);
    if (!dots || dots < start)
        return line;
    *dots = '\0';
    text_set(name, text_trim(line + (start - line)));
    return dots + strlen(DOTS);
}

static void read_libtest(struct reading *reading)
{
    AUTO_FREE char *name = NULL; /* its own output can come before its result */
    bool open = false;

    for (char *line; (line = reading_line(reading));) {
        double value;

        if (cargo_note_program(reading, line))
            continue;
        if (after_label(line, "running ") &&
            (text_ends(line, " tests") || text_ends(line, " test")))
            open = true;
        if (after_label(line, "test result:"))
            open = false;
        else if (reading->lines->cut && after_label(line, "test ") && !strstr(line, DOTS))
            open = true;

        const char *outcome = skip_blanks(take_name(line, &name));
        const char *rest = find_result(outcome, &value);
        if (name && rest)
            add_result(reading, name, value, rest);
        else if (name && text_equal(outcome, "FAILED"))
            benchmark_fail(reading_benchmark(reading, name), 1, "libtest reports it as failed");
        else if (!text_starts(outcome, "ignored") && !text_equal(outcome, "ok"))
            continue;
        text_set(&name, NULL);
    }
    if (open || (name && reading->lines->cut))
        reading->run->status = RUN_INTERRUPTED;
}

const struct reader reader_libtest = {
    .name = "libtest",
    .marks = marks_libtest,
    .read_log = read_libtest,
};
