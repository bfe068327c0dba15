/* Benchmark.js: "NAME x 1,234 ops/sec ±0.56% (78 runs sampled)". */
#include <string.h>

#include "probes/harness/readers/readers.h"

#define TIMES " x "

/* Gives where the name ends. It may hold an " x " of its own. */
static const char *find_result(const char *line, double *out)
{
    const char *found = NULL;

    for (const char *at = line; (at = strstr(at, TIMES)); at++) {
        double rate;
        const char *unit = number_read(skip_blanks(at + strlen(TIMES)), DECIMAL_POINT, &rate);

        if (unit && text_starts(unit, "ops/sec")) {
            found = at;
            *out = rate;
        }
    }
    return found;
}

bool marks_benchmarkjs(const char *line)
{
    return strstr(line, " sampled)") && strstr(line, " ops/sec");
}

/* Suites print no heading, and often time the same functions, so namesakes stay apart. */
void read_benchmarkjs(struct reading *reading)
{
    for (const char *line; (line = reading_line(reading));) {
        double rate;
        const char *end = find_result(line, &rate);

        if (!end && marks_benchmarkjs(line))
            reading_unread_line(reading, NULL);
        if (!end)
            continue;

        AUTO_FREE char *name = xstrndup(line, (size_t)(end - line));
        reading_summary(reading, reading_distinct(reading, text_trim(name)), METRIC_THROUGHPUT,
                        rate, UNIT_OPERATION_RATE);
    }
}
