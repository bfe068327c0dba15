#include "probes/harness/doubts.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/strbuf.h"
#include "core/base/text.h"
#include "probes/harness/names.h"
#include "probes/harness/quantity.h"

#define NAMESAKES "input.namesakes"
#define RENAME "give each benchmark a name of its own, and keep unlike results in separate files"

/* A busy machine moves an average over many calls by two or three times. */
#define APART_RATIO 5

/* For a stated median that was rounded. */
#define MEDIAN_SLACK 0.01

/* The line with single spaces, as a reader may have cut it up with NUL bytes. */
static char *current_line(const struct reading *reading)
{
    struct strbuf text = {0};

    for (size_t i = 0; reading->line && i < reading->line_length && text.length < 100; i++) {
        if (!strchr(" \t", reading->line[i]))
            strbuf_add_char(&text, reading->line[i]);
        else if (text.length && text.data[text.length - 1] != ' ')
            strbuf_add_char(&text, ' ');
    }
    return strbuf_take(&text);
}

void doubt_unread(struct reading *reading, const char *what, const char *remedy)
{
    struct unread *unread = &reading->unread;

    if (unread->count++)
        return;

    AUTO_FREE char *line = current_line(reading);
    if (what)
        snprintf(unread->first, sizeof unread->first, "%s", what);
    else
        snprintf(unread->first, sizeof unread->first, "line %zu, '%s'", reading->lines->number,
                 line);
    unread->remedy =
        remedy ? remedy : "correct or remove it, or have the harness write its results to a file";
}

void doubt_refuse_unread(struct reading *reading, int code)
{
    if (reading->unread.count)
        reading_refuse(reading, code, "it holds no finished result that can be read: %s; %s",
                       reading->unread.first, reading->unread.remedy);
}

/* The first doubt is kept. */
PRINTF_LIKE(5, 6)
static void bar(struct reading *reading, struct benchmark *benchmark, const char *id,
                const char *fix, const char *format, ...)
{
    struct strbuf cause = {0};

    if (benchmark->doubt)
        return;
    STRBUF_ADD_ARGUMENTS(&cause, format);
    benchmark->doubt = strbuf_take(&cause);
    findings_add(&reading->run->findings, id, FINDING_WARN, benchmark->doubt, NULL, fix)
        ->benchmark = xstrdup(benchmark->name);
}

struct benchmark *doubt_namesake(struct reading *reading, json_t *names, const char *name)
{
    struct benchmark *first = reading_benchmark(reading, name);
    AUTO_FREE char *distinct = names_distinct(names, name);

    if (text_equal(distinct, name))
        return first;

    struct benchmark *both[] = {first, reading_benchmark(reading, distinct)};
    for (size_t i = 0; i < ARRAY_LEN(both); i++)
        bar(reading, both[i], NAMESAKES, RENAME,
            "shares its name with another benchmark, and nothing says which is which");
    return both[1];
}

void doubt_if_apart(struct reading *reading, struct benchmark *benchmark, bool across_processes)
{
    const struct metric *metric = benchmark_primary(benchmark);

    if (!metric || metric->count < 2)
        return;

    const struct sample *last = &metric->samples[metric->count - 1], *before = last - 1;
    const double low = fmin(last->value, before->value), high = fmax(last->value, before->value);
    if (sample_is_measured(last) && sample_is_measured(before) &&
        (across_processes || last->process == before->process) && low > 0 &&
        high >= APART_RATIO * low)
        bar(reading, benchmark, NAMESAKES, RENAME,
            "has results of %s and %s, which may be those of different benchmarks",
            format_value(before->value, metric->unit).text,
            format_value(last->value, metric->unit).text);
}

void doubt_if_contradicted(struct reading *reading, struct benchmark *benchmark, size_t added,
                           struct claim claim)
{
    static const char id[] = "input.contradiction", fix[] = "use the file as the harness wrote it";
    const struct metric *metric = benchmark_primary(benchmark);
    const struct unit unit = unit_normal(claim.unit);
    const double median = unit_convert(&unit, claim.median);
    size_t below = 0, above = 0;

    if (!metric || !added || added > metric->count || benchmark->failed)
        return;
    for (size_t i = metric->count - added; i < metric->count; i++) {
        below += metric->samples[i].value < median - MEDIAN_SLACK * fabs(median);
        above += metric->samples[i].value > median + MEDIAN_SLACK * fabs(median);
    }
    if (claim.count > 0 && claim.count != (double)added)
        bar(reading, benchmark, id, fix, "should have %.0f samples by its file, but has %zu",
            claim.count, added);
    else if (2 * below > added || 2 * above > added)
        bar(reading, benchmark, id, fix,
            "has a median of %s by its file, but most of its samples are %s",
            format_value(median, metric->unit).text, below > above ? "lower" : "higher");
}

void doubt_spellings(struct run *run)
{
    json_auto_t *first = json_object();

    for (size_t i = 0; i < run->benchmark_count; i++) {
        const char *name = run->benchmarks[i]->name;
        AUTO_FREE char *folded = text_lower(xstrndup(name, strlen(name) - text_ends(name, ".")));
        const size_t earlier = names_get(first, folded);

        if (earlier) {
            AUTO_FREE char *summary =
                xasprintf("'%.200s' and '%.200s' are stored as two benchmarks",
                          run->benchmarks[earlier - 1]->name, name);

            findings_add(&run->findings, NAMESAKES, FINDING_WARN, summary, NULL,
                         "if they are one, spell them alike");
            return;
        }
        names_set(first, folded, i + 1);
    }
}

void doubts_report(struct reading *reading)
{
    const struct unread *unread = &reading->unread;
    AUTO_FREE char *lost =
        unread->count == 1
            ? xasprintf("what looks like a result is not stored: %s", unread->first)
            : xasprintf("%zu things that look like results are not stored; the first is %s",
                        unread->count, unread->first);

    for (size_t i = 0; i < reading->runs.count; i++) {
        struct run *run = reading->runs.items[i];

        if (unread->count)
            findings_add(&run->findings, "input.unread", FINDING_WARN, lost, NULL, unread->remedy);
        if (reading->stray_bytes)
            findings_add(&run->findings, "input.encoding", FINDING_WARN,
                         "a name or a unit is not UTF-8", NULL,
                         "name its encoding, as in --encoding windows-1251");
    }
}
