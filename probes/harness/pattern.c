#include "probes/harness/pattern.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/harness/direction.h"
#include "probes/harness/limits.h"
#include "probes/harness/quantity.h"

#define EXAMPLE "as in --metric 'rate:req/s:higher=served ([0-9.]+)'"

enum {
    GROUPS_MAX = 32
};

struct pattern {
    char *name; /* owns the text of the unit and the expression too */
    const char *expression;
    struct unit unit;
    bool higher_is_better;
    regex_t regex;
    size_t group; /* the first that captures; 0, the whole match, if there is none */
    /* The latest matches whose comma was read as the decimal mark, and as no more than a guess. */
    struct label decimal, thousands;
    /* The first match, its unit if that is not converted, and a match that has another there. */
    struct label first, first_unit, unlike;
};

static const char *class_for(char letter)
{
    return letter == 'd'   ? "0-9"
           : letter == 's' ? "[:space:]"
           : letter == 'w' ? "[:alnum:]_"
           : letter == 't' ? "\t"
                           : NULL;
}

/* `text` is at a "[". Gives what follows the "]". */
static const char *copy_brackets(struct strbuf *out, const char *text)
{
    const char *at = text + 1 + (text[1] == '^');
    bool dash = false;

    at += *at == ']';
    strbuf_add_bytes(out, text, (size_t)(at - text));
    while (*at && *at != ']') {
        const char *named = text_starts(at, "[:") ? strstr(at, ":]") : NULL;
        const char *class = *at == '\\' ? class_for(at[1]) : NULL;
        const size_t length = named                             ? (size_t)(named + 2 - at)
                              : class || text_starts(at, "\\-") ? 2
                                                                : 1;

        if (class)
            strbuf_add(out, class);
        else if (text_starts(at, "\\-"))
            dash = true;
        else
            strbuf_add_bytes(out, at, length);
        at += length;
    }
    strbuf_add(out, !*at ? "" : dash ? "-]" : "]");
    return at + (*at != '\0');
}

static const char *copy_escape(struct strbuf *out, const char *text)
{
    if (text[1] == 'd' || text[1] == 'D' || text[1] == 't')
        strbuf_add(out, text[1] == 'd' ? "[0-9]" : text[1] == 'D' ? "[^0-9]" : "\t");
    else
        strbuf_add_bytes(out, text, text[1] ? 2 : 1);
    return text + (text[1] ? 2 : 1);
}

/* Gives where the group's content starts, or NULL for a kind that POSIX has no match for. */
static const char *open_group(const char *text, bool *captures)
{
    const char *name = text_after(text, text_starts(text, "(?P") ? "(?P<" : "(?<");

    *captures = !text_starts(text, "(?:");
    if (name && *name != '=' && *name != '!' && strchr(name, '>'))
        return strchr(name, '>') + 1;
    return !*captures ? text + strlen("(?:") : text[1] == '?' ? NULL : text + 1;
}

/* Perl habits that people bring: \d, \D, \t, classes in brackets, (?:...) and named groups. */
static int translate(const char *text, struct strbuf *out, size_t *group, struct error *err)
{
    for (size_t groups = 0; *text;) {
        bool captures;

        if (*text == '[') {
            text = copy_brackets(out, text);
        } else if (*text == '\\') {
            text = copy_escape(out, text);
        } else if (*text == '(') {
            if (!(text = open_group(text, &captures)))
                return error_set(err, EINVAL,
                                 "there is no look-around; match the text around the number, and "
                                 "put the number in a group");
            strbuf_add_char(out, '(');
            groups++;
            *group = *group || !captures ? *group : groups;
        } else if (strchr("*+", *text) && text[1] == '?') {
            return error_set(err, EINVAL,
                             "there is no lazy '%c?'; say what to pass over, as in [^0-9]*", *text);
        } else {
            strbuf_add_char(out, *text++);
        }
    }
    return *group < GROUPS_MAX ? 0
                               : error_set(err, EINVAL, "it has too many groups before the number");
}

static int compile(struct pattern *pattern, struct error *err)
{
    AUTO(strbuf) struct strbuf posix = {0};
    const char *caseless = text_after(pattern->expression, "(?i)");
    char cause[128];
    int rc = translate(caseless ? caseless : pattern->expression, &posix, &pattern->group, err);

    if (rc < 0)
        return rc;
    rc = regcomp(&pattern->regex, strbuf_text(&posix), REG_EXTENDED | (caseless ? REG_ICASE : 0));
    if (rc == 0)
        return 0;
    regerror(rc, &pattern->regex, cause, sizeof cause);
    return error_set(err, EINVAL, "the regular expression is wrong: %s", cause);
}

/* Cuts the pattern's `name`, which starts as the whole option, into its parts. */
static int read_pattern(struct pattern *pattern, const struct patterns *others, struct error *err)
{
    char *expression = pattern->name, *direction = strsep(&expression, "=");
    const char *name = strsep(&direction, ":"), *unit = strsep(&direction, ":");

    if (!expression || !*expression)
        return error_set(err, EINVAL, "it must be NAME[:UNIT[:higher]]=REGEX, " EXAMPLE);
    if (TEXT_ANY(text_equal, unit, "higher", "lower"))
        return error_set(err, EINVAL, "the unit comes before '%s'; for none, write '%s::%s'", unit,
                         name, unit);
    if (!*name)
        return error_set(err, EINVAL, "the metric needs a name, " EXAMPLE);
    if (direction && !TEXT_ANY(text_equal, direction, "higher", "lower"))
        return error_set(err, EINVAL, "the direction is 'higher' or 'lower', not '%s'", direction);
    for (size_t i = 0; i < others->count; i++)
        if (text_equal(others->items[i].name, name))
            return error_set(err, EINVAL, "that name is taken by an earlier one; choose another");
    pattern->expression = expression;
    pattern->unit = unit_normal(unit ? unit : "");
    pattern->higher_is_better =
        direction ? text_equal(direction, "higher")
                  : direction_implied(name, pattern->unit.name) == DIRECTION_HIGHER;
    return compile(pattern, err);
}

int patterns_add(struct patterns *patterns, const char *text, struct error *err)
{
    struct pattern pattern = {.name = xstrdup(text)};
    const int rc = read_pattern(&pattern, patterns, err);

    if (rc < 0) {
        error_prefix(err, "--metric '%s'", text);
        free(pattern.name);
        return rc;
    }
    *ARRAY_PUSH(patterns->items, patterns->count) = pattern;
    return 0;
}

static struct metric *metric_of(const struct pattern *pattern, struct benchmark *benchmark)
{
    return benchmark_metric(benchmark, pattern->name, pattern->unit.name,
                            pattern->higher_is_better);
}

void patterns_declare(const struct patterns *patterns, struct benchmark *benchmark)
{
    for (size_t i = 0; i < patterns->count; i++)
        metric_of(&patterns->items[i], benchmark);
}

static void note_comma(struct pattern *pattern, const char *number, double value)
{
    double other;

    if (!number_read(number, DECIMAL_POINT, &other))
        pattern->decimal = label_printf("%s", number);
    else if (number[strspn(number, "-0123456789")] == ',' &&
             number_read(number, DECIMAL_COMMA, &other) && other != value)
        pattern->thousands = label_printf("%s", number);
}

/* "850 ms" and "1.2 s" as counts, "900k" and "1.2M", or "59s" and "1m30s" cannot be compared. */
static void note_unit(struct pattern *pattern, const char *number, const char *unit, bool converted)
{
    const bool scales = unit_normal(unit).known || text_matches(unit, "[kKMGTmh]?(i)?([0-9]*)");
    const char *ignored = scales && !converted ? unit : "";

    if (!*pattern->first.text) {
        pattern->first = label_printf("%s", number);
        pattern->first_unit = label_printf("%s", ignored);
    } else if (!unit_same(ignored, pattern->first_unit.text)) {
        pattern->unlike = label_printf("%s", number);
    }
}

/* The first number in `text`. A unit after it overrides the metric's, if it is of that kind. */
static bool add_value(struct pattern *pattern, const char *text, struct metric *metric,
                      struct sample sample)
{
    const char *start = text + strcspn(text, "0123456789");
    double value;

    start -= start > text && start[-1] == '.';
    start -= start > text && start[-1] == '-' &&
             (start - 1 == text || !isalnum((unsigned char)start[-2]));

    const char *suffix = number_read(start, DECIMAL_AUTO, &value);
    if (!suffix)
        return false;
    note_comma(pattern, start, value);

    const struct label word = label_printf("%.*s", (int)strcspn(suffix, " \t.,;)]"), suffix);
    const struct unit own = unit_normal(word.text);
    /* "12 min 3" is a mean and its minimum, or has seconds that would be lost. */
    const bool continued = text_like(word.text, "min") && strpbrk(suffix, "0123456789");
    const struct unit *unit =
        !continued && text_equal(own.name, pattern->unit.name) ? &own : &pattern->unit;
    const double step = resolution_in(start, strlen(start), value);
    if (!isfinite(unit_convert(unit, value)))
        return false;
    note_unit(pattern, start, word.text, unit == &own);
    metric_add(metric, unit_convert(unit, value), sample.process, sample.flags);
    /* A number with decimals is no count, though its unit was not given. */
    if (sample_is_measured(&sample) && (unit->is_time || unit->is_rate || step < 1))
        resolution_note(metric, unit, step);
    return true;
}

/* Sets `other` to a match that holds no number. */
static void scan_line(struct pattern *pattern, const char *line, struct metric *metric,
                      struct sample sample, struct label *other)
{
    regmatch_t parts[GROUPS_MAX];
    const regmatch_t *part = &parts[pattern->group];

    for (int flags = 0; *line && metric->count < LIMIT_SAMPLES &&
                        regexec(&pattern->regex, line, pattern->group + 1, parts, flags) == 0;
         line += parts[0].rm_eo ? parts[0].rm_eo : 1, flags = REG_NOTBOL) {
        if (part->rm_eo == part->rm_so)
            continue;

        AUTO_FREE char *text = xstrndup(line + part->rm_so, (size_t)(part->rm_eo - part->rm_so));
        if (!add_value(pattern, text, metric, sample))
            *other = label_printf("%s", text);
    }
}

static int scan_with(struct pattern *pattern, int fd, stop_test *stop, struct benchmark *benchmark,
                     struct sample sample, struct error *err)
{
    AUTO_FREE struct lines *lines = lines_new(fd, LINES_CONSOLE, stop);
    struct metric *metric = metric_of(pattern, benchmark);
    const size_t before = metric->count;
    struct label other = {""};

    if (!text_equal(metric->unit, pattern->unit.name))
        return error_set(err, EINVAL,
                         "--metric %s: there is a metric of that name already; choose another",
                         pattern->name);
    for (const char *line; (line = lines_next(lines));)
        scan_line(pattern, line, metric, sample, &other);
    if (lines->failure)
        return error_set(err, lines->failure, "cannot read the command's output: %s",
                         strerror(lines->failure));
    if (metric->count >= LIMIT_SAMPLES)
        return error_set(
            err, EFBIG, "--metric %s: more than the limit of %d matches; make the pattern narrower",
            pattern->name, LIMIT_SAMPLES);
    if (*pattern->decimal.text && *pattern->thousands.text)
        return error_set(err, -PATTERN_UNMATCHED,
                         "--metric %s: '%s' has a decimal comma, so '%s' may have one too; have "
                         "the command print decimal points, as with --env LC_ALL=C",
                         pattern->name, pattern->decimal.text, pattern->thousands.text);
    if (*pattern->unlike.text)
        return error_set(
            err, -PATTERN_UNMATCHED,
            "--metric %s: '%s' and '%s' are in units that are not converted; give a "
            "UNIT of their kind, as in '%s:ms=...', or have the command print one unit",
            pattern->name, pattern->first.text, pattern->unlike.text, pattern->name);
    if (metric->count > before)
        return 0;
    if (*other.text)
        return error_set(err, -PATTERN_UNMATCHED,
                         "--metric %s: '%s' matched '%s', which is no number; "
                         "put the first group around the number",
                         pattern->name, pattern->expression, other.text);
    return error_set(err, -PATTERN_UNMATCHED,
                     "--metric %s: '%s' matches no line of the output; try it with `grep -E`",
                     pattern->name, pattern->expression);
}

int patterns_scan(struct patterns *patterns, int fd, struct benchmark *benchmark, uint32_t process,
                  uint32_t flags, struct error *err)
{
    const struct sample sample = {.process = process, .flags = flags};
    int first = 0;

    for (size_t i = 0; i < patterns->count; i++) {
        int rc = scan_with(&patterns->items[i], fd, patterns->stop, benchmark, sample,
                           first < 0 ? NULL : err);

        first = first < 0 ? first : rc;
    }
    return first;
}

void patterns_clear(struct patterns *patterns)
{
    for (size_t i = 0; i < patterns->count; i++) {
        regfree(&patterns->items[i].regex);
        free(patterns->items[i].name);
    }
    free(patterns->items);
    *patterns = (struct patterns){0};
}
