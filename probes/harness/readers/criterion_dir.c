/* Criterion.rs, folder: each benchmark has new/benchmark.json and new/sample.json. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "probes/harness/normalise.h"
#include "probes/harness/readers/readers.h"

#define FORMAT "criterion-dir"

enum {
    FILE_BYTES_MAX = 64 << 20
};

static bool is_fresh_file(const struct reading *reading, const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           reading_is_fresh(reading, &status);
}

static json_t *load(const char *folder, const char *name)
{
    AUTO_FREE char *path = xasprintf("%s/%s", folder, name);
    AUTO(strbuf) struct strbuf text = {0};

    if (file_read(path, FILE_BYTES_MAX, &text, NULL) < 0)
        return NULL;
    return json_loadb(strbuf_text(&text), text.length, JSON_DECODE_INT_AS_REAL, NULL);
}

static void add_throughput(struct reading *reading, struct benchmark *benchmark,
                           const json_t *amounts, double time_ns)
{
    static const char *const kinds[][2] = {{"Bytes", UNIT_BYTE_RATE},
                                           {"BytesDecimal", UNIT_BYTE_RATE},
                                           {"Elements", UNIT_ITEM_RATE},
                                           {"elements", UNIT_ITEM_RATE},
                                           {"Bits", "bit/s"}};

    if (member(amounts, "ElementsAndBytes"))
        amounts = member(amounts, "ElementsAndBytes");
    for (size_t i = 0; amounts && i < ARRAY_LEN(kinds); i++)
        reading_sample(reading, benchmark, METRIC_THROUGHPUT,
                       member_number(amounts, kinds[i][0]) * 1e9 / time_ns, kinds[i][1]);
}

static bool read_result(struct reading *reading, const char *folder, const char *name_key)
{
    if (!is_fresh_file(reading, folder, "sample.json"))
        return false;

    json_auto_t *about = load(folder, "benchmark.json");
    json_auto_t *sample = load(folder, "sample.json");
    const char *name = member_text_or(about, name_key, member_text(about, "full_id"));
    /* In early releases it is a pair of arrays. */
    const bool pair = json_is_array(sample);
    const json_t *iterations = pair ? json_array_get(sample, 0) : member(sample, "iters");
    const json_t *times = pair ? json_array_get(sample, 1) : member(sample, "times");

    if (!name || !json_is_array(times) || json_array_size(times) != json_array_size(iterations)) {
        reading_unread(reading, "run that benchmark again, or delete its folder",
                       "%s/%s.json, which is cut off, damaged, too large or missing", folder,
                       name ? "sample" : "benchmark");
        return true;
    }

    struct benchmark *benchmark = reading_namesake(reading, name);
    reading->process++;
    for (size_t i = 0; i < json_array_size(times); i++) {
        double time_ns =
            number_of(json_array_get(times, i)) / number_of(json_array_get(iterations, i));

        reading_sample(reading, benchmark, METRIC_TIME, time_ns, UNIT_NS);
        if (benchmark->metric_count)
            add_throughput(reading, benchmark, member(about, "throughput"), time_ns);
    }
    return true;
}

static int is_wanted(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
}

static void walk(struct reading *reading, const char *folder, const char *name_key, int depth)
{
    AUTO_FREE struct dirent **entries = NULL;
    AUTO_FREE char *latest = xasprintf("%s/new", folder);

    read_result(reading, latest, name_key);

    const int count =
        depth < LIMIT_FOLDER_DEPTH ? scandir(folder, &entries, is_wanted, versionsort) : 0;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *inner = xasprintf("%s/%s", folder, entries[i]->d_name);

        if (reading->status == 0)
            walk(reading, inner, name_key, depth + 1);
        free(entries[i]);
    }
}

/* The folder of one saved baseline, such as x/main, can be named directly. */
void criterion_read_folder(struct reading *reading, const char *path)
{
    if (reading_allows(reading, FORMAT) && !read_result(reading, path, "full_id"))
        walk(reading, path, "full_id", 0);
    if (reading->status < 0 || reading_normalise(reading, FORMAT))
        return;
    reading_refuse_unread(reading, EINVAL);
    reading_refuse(
        reading, -HARNESS_UNRECOGNISED,
        "this folder holds no results%s; give a file, or a folder such as target/criterion",
        reading->request->since_ns ? " that the command wrote" : " of Criterion");
}

static void offer(struct strlist *folders, const char *directory, const char *path,
                  const char *inner)
{
    if (!path || !*path)
        return;

    AUTO_FREE char *outer = path_from(directory, path);
    AUTO_FREE char *whole = path_from(outer, inner);
    AUTO_FREE char *real = realpath(whole, NULL);
    if (real)
        strlist_add_once(folders, real);
}

/* Where cargo's settings may have put the folder that Criterion has just written. */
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
           unit_quantity(primary->unit) == QUANTITY_TIME;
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
    AUTO(reading) struct reading folder = reading_start(console->request, NULL, NULL);

    walk(&folder, path, "title", 0); /* the name as the console has it, where a long one is cut */
    if (folder.status < 0 || !reading_normalise(&folder, FORMAT))
        return;
    for (size_t i = 0; i < folder.run->benchmark_count; i++) {
        struct benchmark *raw = folder.run->benchmarks[i];
        struct benchmark *shown = run_find_benchmark(console->run, raw->name);

        if (is_timed_summary(shown) && !raw->obstacle) {
            swap_metrics(shown, raw);
            text_set(&console->run->format, FORMAT);
        }
    }
}

void criterion_prefer_folder(struct reading *console)
{
    AUTO(strlist) struct strlist folders = {0};

    /* With --output-format bencher its console is libtest's. */
    if (console->request->format ||
        !TEXT_ANY(text_equal, console->run->format, "criterion-text", "libtest"))
        return;
    list_folders(console, &folders);
    for (size_t i = 0; i < folders.count; i++)
        take_from(console, folders.items[i]);
}
