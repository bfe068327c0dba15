/* Finds the folder that Criterion has just written, wherever cargo's settings put it. */
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/harness/normalise.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/criterion.h"

static void offer(struct strlist *folders, const char *directory, const char *path,
                  const char *inner)
{
    if (!path || !*path)
        return;

    AUTO_FREE char *outer = path_from(directory, path);
    AUTO_FREE char *whole = path_from(outer, inner);
    AUTO_FREE char *real = realpath(whole, NULL);
    if (real && !strlist_contains(folders, real))
        strlist_add(folders, real);
}

static void list_folders(const struct reading *console, struct strlist *out)
{
    const struct harness_request *request = console->request;
    AUTO_FREE char *directory = realpath(request->directory ? request->directory : ".", NULL);

    if (!directory)
        return;
    offer(out, directory, getenv("CRITERION_HOME"), ".");
    offer(out, directory, request->target_folder, "criterion");
    offer(out, directory, getenv("CARGO_TARGET_DIR"), "criterion");

    /* An executable is in TARGET/PROFILE/deps, or TARGET/TRIPLE/PROFILE/deps. */
    for (size_t i = 0; i < console->run->benchmark_count; i++) {
        const char *program =
            facts_text(console->run->benchmarks[i]->workload, FACT_PROGRAM_COMMAND);
        AUTO_FREE char *deps = program ? path_folder(program) : NULL;

        offer(out, directory, deps, "../../criterion");
        offer(out, directory, deps, "../../../criterion");
    }

    /* A member of a workspace shares the folder at its root. */
    for (char *slash = directory + strlen(directory); slash; slash = strrchr(directory, '/')) {
        *slash = '\0';
        offer(out, "", directory, "target/criterion");
    }
}

/* The folder does not say what was measured, so it must be known to be time. */
static bool is_timed_summary(const struct benchmark *benchmark)
{
    const struct metric *primary = benchmark ? benchmark_primary(benchmark) : NULL;

    return primary && primary->summary_only && primary->count == 1 &&
           text_equal(primary->unit, UNIT_NS);
}

static void swap_metrics(struct benchmark *a, struct benchmark *b)
{
    const struct benchmark first = *a;

    a->metrics = b->metrics;
    a->metric_count = b->metric_count;
    b->metrics = first.metrics;
    b->metric_count = first.metric_count;
}

static void take_from(struct reading *console, const char *path)
{
    AUTO(reading) struct reading folder = reading_start(-1, console->request, NULL);

    criterion_read_by_title(&folder, path);
    if (folder.status < 0 || !reading_normalise(&folder, reader_criterion_dir.name))
        return;
    for (size_t i = 0; i < folder.run->benchmark_count; i++) {
        struct benchmark *raw = folder.run->benchmarks[i];
        struct benchmark *shown = run_find_benchmark(console->run, raw->name);

        if (is_timed_summary(shown) && !raw->doubt) {
            swap_metrics(shown, raw);
            text_set(&console->run->format, reader_criterion_dir.name);
        }
    }
}

void criterion_prefer_folder(struct reading *console)
{
    AUTO(strlist) struct strlist folders = {0};
    const char *format = console->run->format;

    /* With --output-format bencher its console is libtest's. */
    if (console->request->format || !(text_equal(format, reader_criterion_text.name) ||
                                      text_equal(format, reader_libtest.name)))
        return;
    list_folders(console, &folders);
    for (size_t i = 0; i < folders.count; i++)
        take_from(console, folders.items[i]);
}
