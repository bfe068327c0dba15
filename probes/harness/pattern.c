#include "probes/harness/pattern.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/harness/expression.h"
#include "probes/harness/limits.h"
#include "probes/harness/lines.h"
#include "probes/harness/quantity.h"
#include "probes/harness/resolution.h"

#define EXAMPLE "as in --metric 'rate:req/s:higher=served ([0-9.]+)'"

struct pattern {
    char *name, *unit, *expression;
    bool higher_is_better;
    struct expression compiled;
};

static void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    expression_clear(&pattern->compiled);
    free(pattern->name);
    free(pattern->unit);
    free(pattern->expression);
    free(pattern);
}
DEFINE_SCOPED(pattern);

static int read_head(struct pattern *pattern, char *head, struct error *err)
{
    const char *name = strsep(&head, ":"), *unit = strsep(&head, ":"), *direction = head;

    if (text_equal(unit, "higher") || text_equal(unit, "lower"))
        return error_set(err, EINVAL, "the unit comes before '%s'; for none, write '%s::%s'", unit,
                         name, unit);
    if (!*name)
        return error_set(err, EINVAL, "the metric needs a name, " EXAMPLE);
    if (direction && !text_equal(direction, "higher") && !text_equal(direction, "lower"))
        return error_set(err, EINVAL, "the direction is 'higher' or 'lower', not '%s'", direction);
    pattern->name = xstrdup(name);
    pattern->unit = xstrdup(unit ? unit : "");
    pattern->higher_is_better =
        direction ? text_equal(direction, "higher") : unit_normal(pattern->unit).is_rate;
    return 0;
}

static int read_pattern(struct pattern *pattern, const struct patterns *others, const char *text,
                        struct error *err)
{
    const char *equals = strchr(text, '=');

    if (!equals || !equals[1])
        return error_set(err, EINVAL, "it must be NAME[:UNIT[:higher]]=REGEX, " EXAMPLE);

    AUTO_FREE char *head = xstrndup(text, (size_t)(equals - text));
    int rc = read_head(pattern, head, err);
    if (rc < 0)
        return rc;
    for (size_t i = 0; i < others->count; i++)
        if (text_equal(others->items[i]->name, pattern->name))
            return error_set(err, EINVAL, "that name is taken by an earlier one; choose another");
    pattern->expression = xstrdup(equals + 1);
    return expression_compile(&pattern->compiled, pattern->expression, err);
}

int patterns_add(struct patterns *patterns, const char *text, struct error *err)
{
    SCOPED(pattern) pattern = xcalloc(1, sizeof *pattern);

    int rc = read_pattern(pattern, patterns, text, err);
    if (rc < 0) {
        error_prefix(err, "--metric '%s'", text);
        return rc;
    }
    *ARRAY_PUSH(patterns->items, patterns->count) = TAKE(pattern);
    return 0;
}

static struct metric *metric_of(const struct pattern *pattern, struct benchmark *benchmark)
{
    return benchmark_metric(benchmark, pattern->name, unit_normal(pattern->unit).name,
                            pattern->higher_is_better);
}

void patterns_declare(const struct patterns *patterns, struct benchmark *benchmark)
{
    for (size_t i = 0; i < patterns->count; i++)
        metric_of(patterns->items[i], benchmark);
}

/* The first number in `text`. A unit after it overrides the metric's, if it is of that kind. */
static bool add_value(const struct pattern *pattern, char *text, struct metric *metric,
                      struct sample sample)
{
    const struct unit declared = unit_normal(pattern->unit);
    const char *start = text + strcspn(text, "0123456789");
    double value;

    start -= start > text && start[-1] == '.';
    start -= start > text && start[-1] == '-' &&
             (start - 1 == text || !isalnum((unsigned char)start[-2]));

    const char *suffix = number_read(start, DECIMAL_AUTO, &value);
    if (!suffix)
        return false;

    const struct unit own = unit_normal(text_trim(text + (suffix - text)));
    const struct unit *unit = text_equal(own.name, declared.name) ? &own : &declared;
    const double step = resolution_in(start, strlen(start), value);
    if (!isfinite(unit_convert(unit, value)))
        return false;
    metric_add(metric, unit_convert(unit, value), sample.process, sample.flags);
    /* A number with decimals is no count, though its unit was not given. */
    if (sample_is_measured(&sample) && (unit_is_continuous(unit) || step < 1))
        resolution_note(metric, unit, step);
    return true;
}

/* What one pattern found in one execution. */
struct matches {
    size_t numbers;
    struct label other; /* a match that held none */
};

static void scan_line(const struct pattern *pattern, const char *line, struct metric *metric,
                      struct sample sample, struct matches *found)
{
    struct expression_match match = {0};

    while (metric->count < LIMIT_SAMPLES && expression_next(&pattern->compiled, line, &match)) {
        AUTO_FREE char *text = xstrndup(line + match.start, match.length);

        if (add_value(pattern, text, metric, sample))
            found->numbers++;
        else
            snprintf(found->other.text, sizeof found->other.text, "%s", text);
    }
}

static int check_found(const struct pattern *pattern, const struct metric *metric,
                       const struct matches *found, struct error *err)
{
    if (metric->count >= LIMIT_SAMPLES)
        return error_set(
            err, EFBIG, "--metric %s: more than the limit of %d matches; make the pattern narrower",
            pattern->name, LIMIT_SAMPLES);
    if (found->numbers)
        return 0;
    if (*found->other.text)
        return error_set(err, -PATTERN_UNMATCHED,
                         "--metric %s: '%s' matched '%s', which is no number; "
                         "put the first group around the number",
                         pattern->name, pattern->expression, found->other.text);
    return error_set(err, -PATTERN_UNMATCHED,
                     "--metric %s: '%s' matches no line of the output; "
                     "try it with `grep -E`",
                     pattern->name, pattern->expression);
}

static int scan_with(const struct pattern *pattern, int fd, stop_test *stop,
                     struct benchmark *benchmark, struct sample sample, struct error *err)
{
    SCOPED(lines) lines = lines_new(fd, LINES_CONSOLE, stop);
    struct metric *metric = metric_of(pattern, benchmark);
    struct matches found = {0};

    if (!text_equal(metric->unit, unit_normal(pattern->unit).name))
        return error_set(err, EINVAL,
                         "--metric %s: there is a metric of that name already; choose another",
                         pattern->name);
    for (const char *line; (line = lines_next(lines));)
        scan_line(pattern, line, metric, sample, &found);
    if (lines->failure)
        return error_set(err, lines->failure, "cannot read the command's output: %s",
                         strerror(lines->failure));
    return check_found(pattern, metric, &found, err);
}

int patterns_scan(const struct patterns *patterns, int fd, struct benchmark *benchmark,
                  uint32_t process, uint32_t flags, struct error *err)
{
    const struct sample sample = {.process = process, .flags = flags};
    int first = 0;

    for (size_t i = 0; i < patterns->count; i++) {
        int rc = scan_with(patterns->items[i], fd, patterns->stop, benchmark, sample,
                           first < 0 ? NULL : err);

        first = first < 0 ? first : rc;
    }
    return first;
}

void patterns_clear(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++)
        pattern_free(patterns->items[i]);
    free(patterns->items);
    *patterns = (struct patterns){0};
}
