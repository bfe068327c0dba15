/* Vitest: a summary in ms for each benchmark. */
#include <limits.h>
#include <string.h>

#include "probes/harness/readers/readers.h"
#include "probes/harness/readers/ticks.h"

static void add_times(struct reading *reading, struct benchmark *benchmark, const json_t *figures,
                      const char *median)
{
    static const char *const keys[] = {"min", "p75", "p99", "p995", "p999", "max"};
    struct call_times times = {.median = member_number(figures, median),
                               .mean = member_number(figures, "mean"),
                               .calls = 1,
                               .unit = "ms"};

    for (size_t i = 0; i < ARRAY_LEN(keys); i++)
        times.others[times.other_count++] = member_number(figures, keys[i]);
    call_times_add(reading, benchmark, &times);
    if (!benchmark->metric_count)
        benchmark_fail(benchmark, 1, "Vitest has no time for it, as when it throws");
}

/* Before version 5, `bench --outputJson`: files, their groups, and their benchmarks. */
void read_vitest(struct reading *reading, json_t *document)
{
    const json_t *file, *group, *entry;
    size_t f, g, i;

    json_array_foreach (member(document, "files"), f, file) {
        json_array_foreach (member(file, "groups"), g, group) {
            json_array_foreach (member(group, "benchmarks"), i, entry) {
                AUTO_FREE char *name = xasprintf("%s > %s", member_text_or(group, "fullName", ""),
                                                 member_text_or(entry, "name", ""));

                add_times(reading, reading_distinct(reading, name), entry, "median");
            }
        }
    }
}

/* Tasks are listed by their speed, and one from `bench.from` was not measured now. */
static void read_test(struct reading *reading, const char *file, const json_t *test)
{
    AUTO(strbuf) struct strbuf title = {0};
    const bool failed = text_equal(member_text(test, "status"), "failed");
    const json_t *group, *task;
    size_t g, i;

    strbuf_add(&title, file);
    json_array_foreach (member(test, "ancestorTitles"), i, group)
        strbuf_printf(&title, " > %s", json_is_string(group) ? json_string_value(group) : "");
    strbuf_printf(&title, " > %s", member_text_or(test, "title", ""));
    json_array_foreach (member(test, "benchmarks"), g, group) {
        const char *own = member_text_or(group, "name", ""); /* the test's, unless it has one */
        const bool named = !text_ends(title.data, own);

        json_array_foreach (member(group, "tasks"), i, task) {
            AUTO_FREE char *name = xasprintf("%s%s%s > %s", title.data, named ? " > " : "",
                                             named ? own : "", member_text_or(task, "name", ""));

            if (!json_is_true(member(task, "fromStore")))
                add_times(reading, reading_namesake(reading, name), member(task, "latency"), "p50");
        }
    }
    if (failed)
        benchmark_fail(reading_benchmark(reading, title.data), 1, "Vitest reports it as failed");
}

/*
 * Since version 5, `--reporter=json`: files, their tests, and the tasks that each measured. Paths
 * are absolute and differ between checkouts, so a file goes by the shortest end that is its own.
 */
void read_vitest_report(struct reading *reading, json_t *document)
{
    const json_t *files = member(document, "testResults"), *file, *test;
    json_auto_t *ends = json_object(), *paths = json_object();
    size_t f, i;

    json_array_foreach (files, f, file) {
        const char *path = member_text_or(file, "name", "");

        if (names_count(paths, path) == 1 && strlen(path) < PATH_MAX)
            for (const char *end = path; (end = strchr(end, '/'));)
                names_count(ends, ++end);
    }
    json_array_foreach (files, f, file) {
        const char *name = member_text_or(file, "name", "");
        const json_t *tests = member(file, "assertionResults");

        for (const char *end = name; (end = strchr(end, '/')) && names_get(ends, end + 1) == 1;)
            name = ++end;
        json_array_foreach (tests, i, test)
            read_test(reading, name, test);
        if (!json_array_size(tests) && text_equal(member_text(file, "status"), "failed"))
            benchmark_fail(reading_benchmark(reading, name), 1, "Vitest could not run this file");
    }
}
