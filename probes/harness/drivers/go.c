/* Go's package testing. It reads no CPU time, so builds overlay it with helper/benchvet.go. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/harness/driver.h"
#include "probes/program/capture.h"

#define HELPER "benchvet.go"

enum {
    FILE_MAX_BYTES = 1 << 20
};

/* Go matches each part between slashes by itself, and before it adds "-GOMAXPROCS". */
static void filter(struct strbuf *out, const char *name)
{
    AUTO_FREE char *own = filter_own_name(benchmark_bare_name(name));
    const char *dash = benchmark_name_processors(own), *processors = dash ? dash + 1 : NULL;

    if (dash)
        own[dash - own] = '\0';
    for (char *rest = own; rest;) {
        const char *part = strsep(&rest, "/");

        strbuf_add_char(out, '^');
        filter_add_literal(out, part, strlen(part));
        /* With one processor nothing is added, and the number is part of the name. */
        if (!rest && processors)
            strbuf_printf(out, "(-%s)?", processors);
        strbuf_add(out, rest ? "$/" : "$");
    }
}

/* `go test` takes "-test.NAME" also as "-NAME". */
static void suggest(struct drive *drive, const char *word)
{
    AUTO_FREE char *brief = xasprintf("-%s", text_after(word, "-test."));

    if (!drive_has_option(drive, brief))
        drive_suggest(drive, word);
}

/* Two sides that sought their own numbers of iterations would be timed at different moments. */
static int instruct(struct drive *drive, struct pairs *variables, struct error *err)
{
    const double seconds = drive_seconds(drive, 0.06);

    (void)variables, (void)err;
    suggest(drive, "-test.run=^$");
    drive_suggest(drive, "-test.benchmem");
    if (drive->step == DRIVE_LIST)
        suggest(drive, "-test.benchtime=1x");
    else if (drive->step == DRIVE_ALONE || drive->iteration_ns == 0)
        suggest(drive, label_printf("-test.benchtime=%gs", seconds).text);
    else
        suggest(drive, label_printf("-test.benchtime=%.0fx",
                                    ceil(seconds * NS_PER_S / drive->iteration_ns))
                           .text);
    if (drive->filter)
        strlist_add_owned(&drive->words, xasprintf("-test.bench=%s", drive->filter));
    else
        suggest(drive, "-test.bench=.");
    return 0;
}

/* The helper's names lack the number of processors, which Go adds if there are several. */
static void amend(const struct drive *drive, struct benchmark *reported,
                  struct execution *execution)
{
    const struct metric *time = benchmark_find_metric(reported, METRIC_TIME);
    AUTO_FREE char *name = xstrdup(benchmark_bare_name(reported->name));
    double cpu_ns = drive_take_usage(drive, name, execution);

    if (cpu_ns == 0 && benchmark_name_processors(name)) {
        *strrchr(name, '-') = '\0';
        cpu_ns = drive_take_usage(drive, name, execution);
    }
    if (time && cpu_ns > 0)
        metric_add(benchmark_metric(reported, METRIC_CPU_TIME, UNIT_NS, false), cpu_ns,
                   time->samples->process, 0);
}

/* The helper has methods of these names, which call the renamed ones. False if one is missing. */
static bool rename_methods(const char *path, struct strbuf *out)
{
    static const char *const methods[] = {"StartTimer()", "StopTimer()", "ResetTimer()",
                                          "runN(n int)", "RunParallel(body func(*PB))"};
    AUTO(strbuf) struct strbuf source = {0};
    size_t renamed = 0;

    file_read(path, FILE_MAX_BYTES, &source, NULL);
    for (char *rest = source.data, *line; (line = strsep(&rest, "\n"));) {
        const char *method = text_after(line, "func (b *B) ");
        bool wraps = false;

        for (size_t i = 0; method && i < ARRAY_LEN(methods); i++)
            wraps |= text_equal(text_after(method, methods[i]), " {");
        renamed += wraps;
        strbuf_printf(out, "%s%s\n", wraps ? "func (b *B) plain" : "", wraps ? method : line);
    }
    return renamed == ARRAY_LEN(methods);
}

/* Without an overlay, as in a toolchain that Go has downloaded, benchmarks take turns. */
static int before_build(const char *tree, const char *folder, struct pairs *variables,
                        struct error *err)
{
    static const char *const ask[] = {"go",         "env",     "-json", "GOROOT",
                                      "GOMODCACHE", "GOFLAGS", NULL};
    AUTO(strbuf) struct strbuf answer = {0}, source = {0};
    const char *root = "", *downloads = "", *flags = "";

    capture_output(&(struct capture_request){ask, environ, .folder = tree}, &answer);

    json_auto_t *settings = json_loads(strbuf_text(&answer), 0, NULL);
    json_unpack(settings, "{ssssss}", "GOROOT", &root, "GOMODCACHE", &downloads, "GOFLAGS", &flags);

    AUTO_FREE char *original = path_from(root, "src/testing/benchmark.go");
    if (!*root || (*downloads && path_within(root, downloads)) || strstr(flags, "-overlay") ||
        !rename_methods(original, &source))
        return 0;

    AUTO_FREE char *added = path_from(root, "src/testing/" HELPER);
    AUTO_FREE char *renamed = path_from(folder, "benchmark.go.txt");
    AUTO_FREE char *list = path_from(folder, "overlay.json");
    AUTO_FREE char *helper = NULL;
    int rc = helper_find(HELPER, &helper, err);
    if (rc < 0 || (rc = file_replace(renamed, source.data, source.length, err)) < 0)
        return rc;

    json_auto_t *overlay = json_pack("{s{ssss}}", "Replace", original, renamed, added, helper);
    const char *quote = strchr(list, ' ') ? "\"" : "";
    AUTO_FREE char *more = xasprintf("%s -vet=off %s-overlay=%s%s", flags, quote, list, quote);
    pairs_set(variables, "GOFLAGS", more);
    return json_dump_file(overlay, list, 0) < 0 ? error_errno(err, "cannot write %s", list) : 0;
}

/* "NAME", its folder, and those of its test files that are built here. */
static void add_package(struct discovery *discovery, const struct strlist *fields)
{
    const char *inner = fields->count > 2 ? path_within(fields->items[1], discovery->folder) : NULL;
    bool has_benchmarks = false;

    for (size_t i = 2; inner && i < fields->count; i++) {
        AUTO_FREE char *file = path_from(*inner ? inner : NULL, fields->items[i]);

        has_benchmarks |= discovery_take(discovery, file);
    }
    if (!has_benchmarks)
        return;

    const char *name = *inner ? inner : fields->items[0];
    AUTO_FREE char *file = xasprintf("%s.test", name);
    AUTO_FREE char *package = discovery_path(".", inner);
    char *program = discovery_path(discovery->built, file);
    *ARRAY_PUSH(discovery->programs, discovery->count) =
        (struct discovered){xstrdup(name), xasprintf("-o %s %s", program, package), program,
                            *inner ? xstrdup(inner) : NULL};
}

static int discover(struct discovery *discovery, struct error *err)
{
    static const char format[] = "{{.Name}}\t{{.Dir}}\t{{join .TestGoFiles \"\\t\"}}\t"
                                 "{{join .XTestGoFiles \"\\t\"}}";
    AUTO(strbuf) struct strbuf answer = {0};
    const int rc = discovery_ask(
        discovery, DISCOVERY_WORDS("go", "list", "-e", "-f", format, "./..."), &answer, err);

    for (char *rest = answer.data, *line; rc == 0 && (line = strsep(&rest, "\n"));) {
        AUTO(strlist) struct strlist fields = {0};

        strlist_split(&fields, line, "\t");
        add_package(discovery, &fields);
    }
    discovery->build = xstrdup("go test -c");
    discovery->builds_apart = true;
    return rc;
}

const struct driver driver_go = {
    .name = "go",
    .title = "Go",
    .filter = filter,
    .instruct = instruct,
    .amend = amend,
    .before_build = before_build,
    .manifest = "go.mod",
    .files = "*_test.go",
    .sign = "^func Benchmark[^a-z]",
    .sought = "a Go module with `func Benchmark` in a package",
    .if_left_out = "not built here; for a build tag, set GOFLAGS=-tags=TAG",
    .discover = discover,
};
