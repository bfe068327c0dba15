/*
 * Go, `go test -bench`: "BenchmarkName-8  ITERATIONS  VALUE unit  VALUE unit...". With -json there
 * is an event a line, and the Output of each Package, joined, is that text.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "probes/harness/readers/readers.h"

#define PREFIX "Benchmark"

enum {
    OPEN_PACKAGES_MAX = 1024
};

/* What speaks for a word being a benchmark's name. They add up to its certainty. */
enum {
    SIGN_TAB = 1,
    SIGN_PROCESSORS = 2,
};

/* The output of one package. `{0}` is ready. */
struct go_log {
    char *package;
    bool open;  /* a header has come, and no PASS or FAIL yet */
    bool ended; /* one of those has, unless the running benchmark printed it */
    bool started;
    bool running;  /* the package has reported a result */
    bool quoting;  /* what is indented further than the first line is a benchmark's own log */
    size_t indent; /* of the first line */

    /* The benchmark whose result has yet to come. What it prints itself comes before that. */
    char *announced;
    int certainty; /* that this is a name, and not such output */
    char *crash;   /* why it failed, unless the result does come */
    bool traced;   /* a trace of goroutines followed the crash */

    /* Configuration lines, "key: value": those before the first result, and what differs now. */
    struct pairs initial, changed;
};

/* What the benchmark printed without a line end may come before its name. */
static const char *find_name(const char *word)
{
    const char *name = strstr(word, PREFIX);
    const char *own = name ? name + strlen(PREFIX) : NULL;

    if (!own || (*own >= 'a' && *own <= 'z'))
        return NULL;

    /* A function's name, unlike Java's "SampleBenchmark.run" or a sentence's "Benchmark:". */
    const char after = own[strcspn(own, "/-.:,;'\"()[]")];
    return !after || after == '/' || after == '-' ? name : NULL;
}

static bool is_value(const struct words *words, size_t at)
{
    return !isnan(word_value(words, at)) ||
           TEXT_ANY(text_equal, word_at(words, at), "NaN", "+Inf", "-Inf");
}

/* The index of the first value, or 0. It is sought from the end, as other output may come first. */
static size_t find_values(const struct words *words)
{
    size_t first = 0;

    for (size_t at = words->count; at >= 3 && is_value(words, at - 2) && !is_value(words, at - 1);
         at -= 2)
        if (word_is_count(words, at - 3))
            first = at - 2;
    return first;
}

static int certainty_of(const struct words *words, const char *name)
{
    const char *after = words->line + (name - words->copy.data) + strlen(name);
    const bool tab = after[strspn(after, " ")] == '\t';

    return (tab ? SIGN_TAB : 0) + (benchmark_name_processors(name) ? SIGN_PROCESSORS : 0);
}

static bool names_benchmark(const char *text)
{
    AUTO(words) struct words words = {0};

    words_split(&words, text);
    return find_name(word_at(&words, 0)) && !word_is(&words, 0, PREFIX) &&
           (strstr(text, "/op") || strstr(text, " MB/s") || find_values(&words) == 2 ||
            certainty_of(&words, word_at(&words, 0)) == SIGN_TAB + SIGN_PROCESSORS);
}

bool marks_go_text(const char *line)
{
    const char *text = skip_blanks(line), *name = strstr(text, PREFIX);

    return *text != '{' && *text != '"' &&
           (after_label(text, "goos: ") || after_label(text, "goarch: ") ||
            after_label(text, "--- FAIL: " PREFIX) || (name && names_benchmark(name)));
}

static struct benchmark *benchmark_for(struct reading *reading, const struct go_log *log,
                                       const char *name)
{
    AUTO_FREE char *full = log->package ? xasprintf("%s:%s", log->package, name) : xstrdup(name);
    AUTO(strbuf) struct strbuf setting = {0};

    for (size_t i = 0; i < log->changed.count; i++) {
        const struct pair *line = &log->changed.items[i];

        if (text_equal(line->value, pairs_get(&log->initial, line->key)))
            continue;
        strbuf_item(&setting, ", ", "%s: %s", line->key, line->value);
    }
    return reading_benchmark_under(reading, full, strbuf_text(&setting));
}

static const char *metric_for(const char *unit)
{
    return TERM_FOR(text_equal, unit, unit, {"ns/op", METRIC_TIME}, {"sec/op", METRIC_TIME},
                    {"MB/s", METRIC_THROUGHPUT}, {"B/s", METRIC_THROUGHPUT},
                    {"B/op", METRIC_ALLOCATED_BYTES}, {"allocs/op", METRIC_ALLOCATIONS});
}

static void forget(struct go_log *log)
{
    text_set(&log->announced, NULL);
    text_set(&log->crash, NULL);
    log->certainty = 0;
    log->traced = false;
}

static void add_result(struct reading *reading, struct go_log *log, const char *name, size_t first)
{
    struct benchmark *benchmark = benchmark_for(reading, log, name);

    /* The time goes first, wherever it stands, and so becomes the primary metric. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = first; at < reading->words.count; at += 2) {
            const char *unit = word_at(&reading->words, at + 1), *metric = metric_for(unit);
            const bool is_due = text_equal(metric, METRIC_TIME) == (pass == 0);
            const double value = is_due ? word_value(&reading->words, at) : NAN;

            if (!isnan(value))
                reading_sample(reading, benchmark, metric, value, unit);
        }
    }
    reading_check_apart(reading, benchmark, false);
    log->running = true;
    log->ended = false;
    forget(log);
}

/* No result can come any more for what was announced. */
static void settle(struct reading *reading, struct go_log *log)
{
    const bool awaited = log->certainty & SIGN_TAB;

    if (log->crash && (log->traced || (awaited && log->ended))) {
        if (log->announced)
            benchmark_fail(benchmark_for(reading, log, log->announced), 1, "%s", log->crash);
        reading->run->status = RUN_INTERRUPTED;
    } else if (awaited && (log->open || log->running)) {
        reading_unread(reading, NULL, "%s", log->announced);
    }
    forget(log);
    if (log->ended) {
        reading->process++;
        log->open = log->ended = log->running = false;
    }
}

/* A key starts in lower case and is one word. Once a package runs, such a line is its output. */
static void read_configuration(const struct reading *reading, struct go_log *log)
{
    const char *first = word_at(&reading->words, 0), *colon = strchr(first, ':');

    if (*first < 'a' || *first > 'z' || !colon || colon[1] ||
        TEXT_ANY(text_equal, first, "pkg:", "go:") || (log->open && log->running && !log->ended) ||
        log->initial.count + log->changed.count >= LIMIT_PARAMETERS)
        return;

    AUTO_FREE char *key = xstrndup(first, (size_t)(colon - first));
    pairs_set(reading->sample_count ? &log->changed : &log->initial, key,
              after_label(reading->words.line, first));
}

static bool read_header(struct reading *reading, struct go_log *log, const char *line)
{
    const char *package = after_label(line, "pkg: "), *value;

    if (after_label(line, "goos: ") || package) {
        settle(reading, log);
        reading->process++;
        log->running = false;
        if (package)
            text_set(&log->package, package);
    } else if ((value = after_label(line, "goarch: "))) {
        settle(reading, log);
        reading_fact(reading, FACT_CPU_ARCH, value);
    } else if (log->open && !log->running && (value = after_label(line, "cpu: "))) {
        reading_fact(reading, FACT_CPU_MODEL, value);
    } else {
        return false;
    }
    log->open = true;
    read_configuration(reading, log);
    return true;
}

/* "PASS", "FAIL", "ok  PACKAGE  1.2s" or "FAIL  PACKAGE  [build failed]". */
static bool is_ending(const struct words *words)
{
    const char *took = word_at(words, 2);

    if (words->count == 1)
        return word_is(words, 0, "PASS") || word_is(words, 0, "FAIL");
    return (word_is(words, 0, "ok") || word_is(words, 0, "FAIL")) &&
           (*took == '[' || (*took >= '0' && *took <= '9' && text_ends(took, "s")));
}

static bool is_log_line(const struct words *words)
{
    return strstr(word_at(words, 0), ".go:") && text_ends(word_at(words, 0), ":");
}

/* With a tab after it, the name ends the text before that; else it must start the line. */
static const char *name_in(const struct words *words)
{
    const char *tab = strchr(words->line, '\t');
    size_t at = 0;

    while (tab && at + 1 < words->count && words->starts[at + 1] < (size_t)(tab - words->line))
        at++;

    const char *name = find_name(word_at(words, 0));
    return name ? name : find_name(word_at(words, at));
}

/* Whether Go wrote the figures from `first` on, as "%8d\t%10f unit", and not the benchmark. */
static bool is_result(const struct go_log *log, const struct words *words, bool named, size_t first)
{
    const size_t count_end = words->starts[first - 1] + strlen(word_at(words, first - 1));
    const bool alone = first == (named ? 2 : 1), per_operation = strstr(words->line, "/op");

    if (words->line[count_end] == '\t')
        return per_operation || (named && alone) || count_end >= 8;
    if (per_operation)
        return alone || !(log->certainty & SIGN_TAB);
    return named && alone && !strchr(words->line, '\t');
}

static void announce(struct reading *reading, struct go_log *log, const char *name)
{
    const int certainty = certainty_of(&reading->words, name);

    if (certainty < log->certainty)
        return;
    if (certainty > log->certainty && !log->ended)
        forget(log);
    settle(reading, log);
    log->announced = xstrdup(name);
    log->certainty = certainty;
}

static void read_result(struct reading *reading, struct go_log *log, const char *name)
{
    struct words *words = &reading->words;

    /* A cut unit, "ns/o", must not become a metric. */
    while (reading->lines->cut && words->count &&
           !TEXT_ANY(text_ends, word_last(words), "/op", "/s"))
        words->count--;

    const size_t first = find_values(words);
    if (first && (name || log->announced) && is_result(log, words, name, first)) {
        add_result(reading, log, name && first == 2 ? name : log->announced, first);
    } else if ((name || first) && strstr(words->line, " ns/op") && !reading->lines->cut) {
        reading_unread_line(reading, NULL);
        log->certainty &= name ? ~SIGN_TAB : ~0; /* so that it is counted once */
    } else if (!name && !(log->certainty && !log->ended)) {
        read_configuration(reading, log);
    }
}

static void read_ending(struct reading *reading, struct go_log *log)
{
    const bool failed = word_is(&reading->words, 0, "FAIL");

    if (failed && !log->crash && log->certainty & SIGN_TAB)
        log->crash = xstrdup("its process ended before its result");
    reading->crashed = reading->crashed && failed;
    log->ended = true;
}

static void read_body(struct reading *reading, struct go_log *log, const char *line)
{
    const char *failed = strstr(line, "--- FAIL: " PREFIX), *name = name_in(&reading->words);
    const char *crash = strstr(line, "panic: ");

    crash = crash ? crash : strstr(line, "fatal error: ");
    if (failed && !reading->lines->cut) {
        words_split(&reading->words, failed);
        forget(log);
        settle(reading, log);
        benchmark_fail(benchmark_for(reading, log, word_at(&reading->words, 2)), 1,
                       "go test reports it as failed");
    } else if (failed || strstr(line, "--- SKIP: ") || strstr(line, "--- BENCH: ")) {
        forget(log);
    } else if (is_ending(&reading->words)) {
        read_ending(reading, log);
    } else {
        if (name)
            announce(reading, log, name);
        if (crash && !log->crash)
            log->crash = xstrdup(crash);
        log->traced = log->traced || (log->crash && after_label(line, "goroutine "));
        if (!crash || strstr(line, "/op"))
            read_result(reading, log, name);
    }
}

/* "Unit score better=higher assume=exact" holds for the whole input. */
static void read_unit(struct reading *reading)
{
    const struct words *words = &reading->words;
    size_t unit = 1;

    while (unit < words->count && !word_is(words, unit - 1, "Unit"))
        unit++;
    for (size_t at = unit + 1; at < words->count && strchr(word_at(words, at), '='); at++) {
        const char *metric = metric_for(word_at(words, unit));
        const char *better = text_after(word_at(words, at), "better=");
        const enum direction stated = direction_stated("better", better ? better : "");
        const size_t before = names_get(reading->directions, metric);

        if (stated && before && stated != before)
            reading_refuse_line(reading,
                                "%.40s is better for %.80s here, but not before; keep one of them",
                                better, word_at(words, unit));
        if (stated)
            names_set(reading->directions, metric, stated);
    }
}

static void go_log_line(struct go_log *log, struct reading *reading, const char *line)
{
    const size_t indent = (size_t)(skip_blanks(line) - line);

    words_split(&reading->words, line);
    read_unit(reading);
    log->quoting =
        is_log_line(&reading->words) ||
        (log->quoting && indent > log->indent &&
         !(log->announced && find_values(&reading->words) == 1) && !after_label(line, "--- "));
    if (!log->quoting && !read_header(reading, log, line))
        read_body(reading, log, line);
    if (!log->started && (log->open || log->running)) {
        log->started = true;
        log->indent = indent;
    }
}

/* Settles the last benchmark, and marks the run as incomplete if the package did not finish. */
static void go_log_end(struct go_log *log, struct reading *reading)
{
    log->traced = log->traced || (log->announced && !log->ended);
    if (!log->ended && (log->open || (log->announced && reading->lines->cut))) {
        reading->run->status = RUN_INTERRUPTED;
        log->certainty = 0;
    }
    settle(reading, log);
}

static void go_log_clear(struct go_log *log)
{
    forget(log);
    free(log->package);
    pairs_clear(&log->initial);
    pairs_clear(&log->changed);
}

void read_go_text(struct reading *reading)
{
    AUTO(go_log) struct go_log log = {0};

    for (const char *line; (line = reading_line(reading));)
        if (*line != '{')
            go_log_line(&log, reading, line);
    go_log_end(&log, reading);
}

struct package {
    char *name;
    struct go_log log;
    struct strbuf line; /* as far as it has come */
};

/* Those that have not finished. Their events may be mixed. */
struct packages {
    struct package *items;
    size_t count;
};

static void close_package(struct packages *packages, struct package *package)
{
    free(package->name);
    go_log_clear(&package->log);
    strbuf_clear(&package->line);
    *package = packages->items[--packages->count];
}

static struct package *open_package(struct packages *packages, const char *name)
{
    for (size_t i = 0; i < packages->count; i++)
        if (text_equal(packages->items[i].name, name))
            return &packages->items[i];
    if (packages->count == OPEN_PACKAGES_MAX)
        close_package(packages, packages->items);

    struct package *package = ARRAY_PUSH(packages->items, packages->count);
    package->name = xstrdup(name);
    package->log.package = *name ? xstrdup(name) : NULL;
    return package;
}

static void add_output(struct reading *reading, struct package *package, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\r\n");

        if (package->line.length < LIMIT_LINE_BYTES)
            strbuf_add_bytes(&package->line, text, length);
        text += length;
        if (*text && *text++ == '\n') {
            go_log_line(&package->log, reading, strbuf_text(&package->line));
            strbuf_truncate(&package->line, 0);
        }
    }
}

static void read_event(struct reading *reading, struct packages *packages, const json_t *event)
{
    struct package *package = open_package(packages, member_text_or(event, "Package", ""));
    const char *action = member_text_or(event, "Action", "");

    reading_date(reading, member_text(event, "Time"));
    if (text_equal(action, "output"))
        add_output(reading, package, member_text_or(event, "Output", ""));
    else if (!member_text(event, "Test") && TEXT_ANY(text_equal, action, "pass", "fail", "skip")) {
        package->log.open = false;
        go_log_end(&package->log, reading);
        close_package(packages, package);
    }
}

bool marks_go_json(const char *line)
{
    return *skip_blanks(line) == '{' && strstr(line, "\"Action\"") && strstr(line, "\"Output\"");
}

void read_go_json(struct reading *reading)
{
    struct packages packages = {0};

    for (const char *line; (line = reading_line(reading));) {
        if (*skip_blanks(line) != '{')
            continue;

        json_auto_t *event = json_loads(line, JSON_ALLOW_NUL, NULL);
        if (event) {
            read_event(reading, &packages, event);
        } else if (reading->lines->cut) {
            reading_refuse_line(reading, "this go-json JSON is cut off; remove the line to import "
                                         "the results before it");
        } else if (marks_go_json(line)) {
            reading_expect_utf8(reading, reading->lines->number, line);
            reading_unread_line(reading, NULL);
        }
    }
    for (size_t i = 0; i < packages.count; i++)
        go_log_end(&packages.items[i].log, reading);
    while (packages.count)
        close_package(&packages, packages.items);
    free(packages.items);
}
