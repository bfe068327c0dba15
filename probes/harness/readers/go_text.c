/* Go, text: "BenchmarkName-8  ITERATIONS  VALUE unit  VALUE unit...". */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "probes/harness/quantity.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/go.h"

#define PREFIX "Benchmark"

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
    double value;

    return word_number(words, at, &value) || word_is(words, at, "NaN") ||
           word_is(words, at, "+Inf") || word_is(words, at, "-Inf");
}

/* The index of the first value, or 0. It is sought from the end, as other output may come first. */
static size_t find_values(const struct words *words)
{
    size_t first = 0;
    uint64_t iterations;

    for (size_t at = words->count; at >= 3 && is_value(words, at - 2) && !is_value(words, at - 1);
         at -= 2)
        if (word_count(words, at - 3, &iterations))
            first = at - 2;
    return first;
}

static bool names_benchmark(const char *text)
{
    AUTO_FREE char *word = xstrndup(text, strcspn(text, " \t"));

    return find_name(word) && !text_equal(word, PREFIX) &&
           (strstr(text, "/op") || strstr(text, " MB/s"));
}

static bool marks_go(const char *line)
{
    const char *text = skip_blanks(line), *name = strstr(text, PREFIX);

    return *text != '{' && *text != '"' &&
           (after_label(text, "goarch: ") || after_label(text, "--- FAIL: " PREFIX) ||
            (name && names_benchmark(name)));
}

static struct benchmark *benchmark_for(struct reading *reading, const struct go_log *log,
                                       const char *name)
{
    AUTO_FREE char *full = log->package ? xasprintf("%s:%s", log->package, name) : xstrdup(name);

    return reading_benchmark(reading, full);
}

static const char *metric_for(const char *unit)
{
    static const char *const names[][2] = {
        {"ns/op", METRIC_TIME},     {"sec/op", METRIC_TIME},     {"MB/s", METRIC_THROUGHPUT},
        {"B/s", METRIC_THROUGHPUT}, {"B/op", "allocated_bytes"}, {"allocs/op", "allocations"}};

    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (text_equal(unit, names[i][0]))
            return names[i][1];
    return unit;
}

static void add_result(struct reading *reading, struct go_log *log, size_t first)
{
    struct benchmark *benchmark = benchmark_for(reading, log, log->announced);

    /* The time goes first, wherever it stands, and so becomes the primary metric. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t at = first; at < log->words.count; at += 2) {
            const char *unit = word_at(&log->words, at + 1);
            struct figure figure = {.metric = metric_for(unit), .unit = unit};

            if (text_equal(figure.metric, METRIC_TIME) == (pass == 0) &&
                word_number(&log->words, at, &figure.value))
                reading_add(reading, benchmark, figure);
        }
    }
    text_set(&log->announced, NULL);
}

static void add_failure(struct reading *reading, struct go_log *log, const char *name,
                        const char *cause)
{
    benchmark_fail(benchmark_for(reading, log, name), 1, "%s", cause);
    text_set(&log->announced, NULL);
}

static bool read_header(struct reading *reading, struct go_log *log, const char *line)
{
    const char *value;

    if (after_label(line, "goos: ")) {
        reading->process++;
    } else if ((value = after_label(line, "pkg: "))) {
        text_set(&log->package, value);
        reading->process++;
    } else if ((value = after_label(line, "goarch: "))) {
        reading_fact(reading, FACT_CPU_ARCH, value);
    } else if (log->open && (value = after_label(line, "cpu: "))) {
        reading_fact(reading, FACT_CPU_MODEL, value);
    } else {
        return false;
    }
    log->open = true;
    return true;
}

static bool is_ending(const struct words *words)
{
    return (word_is(words, 0, "PASS") && words->count == 1) || word_is(words, 0, "FAIL") ||
           (word_is(words, 0, "ok") && text_ends(word_at(words, 2), "s"));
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

/* A cut unit, "ns/o", must not become a metric. */
static void drop_cut_end(struct words *words)
{
    while (words->count && !text_ends(word_at(words, words->count - 1), "/op") &&
           !text_ends(word_at(words, words->count - 1), "/s"))
        words->count--;
}

static void read_result(struct reading *reading, struct go_log *log, size_t indent)
{
    struct words *words = &log->words;
    const char *name = !log->started || indent <= log->indent ? name_in(words) : NULL;

    if (name)
        text_set(&log->announced, name);
    if (reading->lines->cut)
        drop_cut_end(words);

    const size_t first = find_values(words);
    if (log->announced && first && ((name && first == 2) || strstr(words->line, "/op")))
        add_result(reading, log, first);
}

static void read_body(struct reading *reading, struct go_log *log, const char *line, size_t indent)
{
    const char *failed = strstr(line, "--- FAIL: " PREFIX), *panic = strstr(line, "panic: ");

    words_split(&log->words, failed ? failed : line);
    if (is_log_line(&log->words) || (failed && reading->lines->cut))
        return;
    if (panic && name_in(&log->words))
        text_set(&log->announced, name_in(&log->words));
    if (failed) {
        add_failure(reading, log, word_at(&log->words, 2), "go test reports it as failed");
    } else if (panic && log->announced) {
        add_failure(reading, log, log->announced, panic);
    } else if (strstr(line, "--- SKIP: ") || strstr(line, "--- BENCH: ")) {
        text_set(&log->announced, NULL);
    } else if (is_ending(&log->words)) {
        reading->process += log->open || word_is(&log->words, 0, "PASS");
        log->open = false;
        text_set(&log->announced, NULL);
    } else {
        read_result(reading, log, indent);
    }
}

void go_log_line(struct go_log *log, struct reading *reading, const char *line)
{
    const size_t indent = (size_t)(skip_blanks(line) - line), samples = reading->sample_count;

    if (!read_header(reading, log, line))
        read_body(reading, log, line, indent);
    if (!log->started && (log->open || reading->sample_count > samples)) {
        log->started = true;
        log->indent = indent;
    }
}

void go_log_end(const struct go_log *log, struct reading *reading)
{
    if (log->open || (log->announced && reading->lines->cut))
        reading->run->status = RUN_INTERRUPTED;
}

void go_log_clear(struct go_log *log)
{
    free(log->package);
    free(log->announced);
    words_clear(&log->words);
}

static void read_go(struct reading *reading)
{
    AUTO(go_log) struct go_log log = {0};

    for (const char *line; (line = reading_line(reading));)
        if (*line != '{')
            go_log_line(&log, reading, line);
    go_log_end(&log, reading);
}

const struct reader reader_go_text = {
    .name = "go-text",
    .marks = marks_go,
    .read_log = read_go,
    .filter = filter_go,
};
