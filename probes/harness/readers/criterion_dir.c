/* Criterion.rs, folder: each benchmark has new/benchmark.json and new/sample.json. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/files.h"
#include "probes/harness/doubts.h"
#include "probes/harness/json.h"
#include "probes/harness/limits.h"
#include "probes/harness/quantity.h"
#include "probes/harness/reader.h"
#include "probes/harness/readers/criterion.h"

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

    if (json_object_get(amounts, "ElementsAndBytes"))
        amounts = json_object_get(amounts, "ElementsAndBytes");
    for (size_t i = 0; amounts && i < ARRAY_LEN(kinds); i++)
        reading_add(reading, benchmark,
                    (struct figure){.metric = METRIC_THROUGHPUT,
                                    .value = member_number(amounts, kinds[i][0]) * 1e9 / time_ns,
                                    .unit = kinds[i][1]});
}

static bool read_result(struct reading *reading, const char *folder, const char *name_key,
                        json_t *names)
{
    if (!is_fresh_file(reading, folder, "sample.json"))
        return false;

    json_auto_t *about = load(folder, "benchmark.json");
    json_auto_t *sample = load(folder, "sample.json");
    const char *name = member_text_or(about, name_key, member_text(about, "full_id"));
    /* In early releases it is a pair of arrays. */
    const bool pair = json_is_array(sample);
    const json_t *iterations = pair ? json_array_get(sample, 0) : json_object_get(sample, "iters");
    const json_t *times = pair ? json_array_get(sample, 1) : json_object_get(sample, "times");

    if (!name || !json_is_array(times) || json_array_size(times) != json_array_size(iterations)) {
        AUTO_FREE char *what =
            xasprintf("%s/%s.json, which is cut off, damaged, too large or missing", folder,
                      name ? "sample" : "benchmark");

        doubt_unread(reading, what, "run that benchmark again, or delete its folder");
        return true;
    }

    struct benchmark *benchmark = doubt_namesake(reading, names, name);
    reading->process++;
    for (size_t i = 0; i < json_array_size(times); i++) {
        double time_ns =
            number_of(json_array_get(times, i)) / number_of(json_array_get(iterations, i));

        reading_add(reading, benchmark,
                    (struct figure){.metric = METRIC_TIME, .value = time_ns, .unit = UNIT_NS});
        if (benchmark->metric_count)
            add_throughput(reading, benchmark, json_object_get(about, "throughput"), time_ns);
    }
    return true;
}

static int is_wanted(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
}

static void walk(struct reading *reading, const char *folder, const char *name_key, json_t *names,
                 int depth)
{
    AUTO_FREE struct dirent **entries = NULL;
    AUTO_FREE char *latest = xasprintf("%s/new", folder);

    read_result(reading, latest, name_key, names);

    const int count =
        depth < LIMIT_FOLDER_DEPTH ? scandir(folder, &entries, is_wanted, versionsort) : 0;
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *inner = xasprintf("%s/%s", folder, entries[i]->d_name);

        if (reading->status == 0)
            walk(reading, inner, name_key, names, depth + 1);
        free(entries[i]);
    }
}

/* The folder of one saved baseline, such as x/main, can be named directly. */
static void read_folder(struct reading *reading, const char *path)
{
    json_auto_t *names = json_object();

    if (!read_result(reading, path, "full_id", names))
        walk(reading, path, "full_id", names, 0);
}

void criterion_read_by_title(struct reading *reading, const char *path)
{
    json_auto_t *names = json_object();

    walk(reading, path, "title", names, 0);
}

const struct reader reader_criterion_dir = {
    .name = "criterion-dir",
    .read_folder = read_folder,
    .filter = filter_criterion,
};
