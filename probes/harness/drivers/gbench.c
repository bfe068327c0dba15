/* Google Benchmark, found through CMake's file API. */
#include "probes/harness/readers/gbench.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "probes/harness/driver.h"
#include "probes/harness/json.h"

#define API "build/.cmake/api/v1" /* in the scratch folder */
#define SWITCH "?(*_)?(g|micro|build)bench?(es|mark|marks|marking)?(_ENABLE|_ENABLED|_TESTS)"
#define STANDS_ALONE "cmake_minimum_required.*\n\\s*project *\\("
#define LIBRARY "?(*/)@(lib|-l)?(g|google?([-_]))benchmark?(_main|d)?(.a|.so*)?(\")"

static void filter(struct strbuf *out, const char *name)
{
    AUTO_FREE char *own = filter_own_name(name);
    const size_t stem = gbench_aggregate_stem(own);

    strbuf_add_char(out, '^');
    filter_add_literal(out, own, stem ? stem : strlen(own));
    if (stem)
        strbuf_printf(out, "(%s)?", own + stem);
    filter_add_name(out, name + strlen(own));
    strbuf_add_char(out, '$');
}

/* From 1.8 on it asks for a unit after the time, which earlier releases refuse. */
static int instruct(struct drive *drive, struct pairs *variables, struct error *err)
{
    const double seconds = drive->step == DRIVE_LIST ? 1e-9 : drive_seconds(drive, 0.04);

    (void)variables, (void)err;
    drive->window_ns = (int64_t)(drive_seconds(drive, 0.05) * NS_PER_S);
    drive->results = path_from(drive->output, "results.json");
    strlist_add_owned(&drive->words, xasprintf("--benchmark_out=%s", drive->results));
    strlist_add(&drive->words, "--benchmark_out_format=json");
    drive_suggest(drive, label_printf("--benchmark_min_time=%.9f", seconds).text);
    if (drive->filter)
        strlist_add_owned(&drive->words, xasprintf("--benchmark_filter=%s", drive->filter));
    return 0;
}

/* One that keeps its own time may be timing something else than the CPU. */
static void amend(const struct drive *drive, struct benchmark *reported,
                  struct execution *execution)
{
    (void)drive;
    if (strstr(reported->name, "/manual_time"))
        execution->conduct = CONDUCT_NO_CLOCK;
}

/* CMake keeps only the files of its latest answer. */
static json_t *load_reply(const struct discovery *discovery, const char *pattern)
{
    AUTO_FREE char *folder = path_from(discovery->scratch, API "/reply");
    VISIT(folder);
    glob_t found = {0};
    json_t *reply = glob(pattern, GLOB_NOCHECK, NULL, &found) == 0
                        ? json_load_file(found.gl_pathv[0], 0, NULL)
                        : NULL;

    globfree(&found);
    return reply;
}

static int configure(const struct discovery *discovery, const struct strlist *options,
                     struct error *err)
{
    AUTO_FREE char *build = path_from(discovery->scratch, "build");
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf printed = {0};

    strlist_extend(&words, DISCOVERY_WORDS("cmake", "-S", ".", "-B", build));
    strlist_extend(&words, options);
    return discovery_ask(discovery, &words, &printed, err);
}

/* Such as FOO_BUILD_BENCHMARKS, but not the library's own options, nor where it is taken from. */
static void add_switches(const struct discovery *discovery, struct strlist *options)
{
    json_auto_t *cache = load_reply(discovery, "cache-v2-*.json");
    const json_t *entry;
    size_t i;

    json_array_foreach (member(cache, "entries"), i, entry) {
        const char *name = member_text_or(entry, "name", "");
        const char *value = member_text_or(entry, "value", "");

        if (text_equal(member_text(entry, "type"), "BOOL") &&
            TEXT_ANY(text_like, value, "OFF", "FALSE", "NO", "0", "") &&
            fnmatch(SWITCH, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0 &&
            !TEXT_ANY(text_has_like, name, "SYSTEM", "EXTERNAL", "INSTALL", "DISABLE", "SKIP",
                      "_NO_", "FETCHCONTENT"))
            strlist_add_owned(options, xasprintf("-D%s=ON", name));
    }
}

static bool links_library(const json_t *target)
{
    const json_t *fragment;
    size_t i;

    json_array_foreach (member(target, "link/commandFragments"), i, fragment)
        if (fnmatch(LIBRARY, member_text_or(fragment, "fragment", ""), FNM_EXTMATCH) == 0)
            return true;
    return false;
}

/* A program that links the library without using it, such as a test, would be run as one. */
static bool take_sources(struct discovery *discovery, const json_t *target)
{
    const json_t *source;
    bool has_benchmarks = false;
    size_t i;

    json_array_foreach (member(target, "sources"), i, source)
        has_benchmarks |= discovery_take(discovery, member_text_or(source, "path", ""));
    return has_benchmarks;
}

static void add_target(struct discovery *discovery, const json_t *target)
{
    const char *name = member_text_or(target, "name", "");
    const char *path = member_text_or(json_array_get(member(target, "artifacts"), 0), "path", "");
    const char *among_sources = path_within(path, discovery->folder);

    if (take_sources(discovery, target) && text_equal(member_text(target, "type"), "EXECUTABLE") &&
        links_library(target) && (among_sources || *path != '/'))
        *ARRAY_PUSH(discovery->programs, discovery->count) = (struct discovered){
            xstrdup(name), text_shell_quote(name),
            .command = among_sources ? discovery_path(discovery->in_tree, among_sources)
                                     : discovery_path(discovery->built, path)};
}

/* A copy of the library within the project brings tests that look like benchmarks. */
static void add_targets(struct discovery *discovery)
{
    json_auto_t *model = load_reply(discovery, "codemodel-v2-*.json");
    const json_t *configuration = json_array_get(member(model, "configurations"), 0), *entry;
    size_t i;

    json_array_foreach (member(configuration, "targets"), i, entry) {
        const size_t index = (size_t)member_number(entry, "projectIndex");
        const json_t *project = json_array_get(member(configuration, "projects"), index);
        json_auto_t *target = load_reply(discovery, member_text_or(entry, "jsonFile", ""));

        if (!index || !text_equal(member_text(project, "name"), "benchmark"))
            add_target(discovery, target);
    }
}

static int discover(struct discovery *discovery, struct error *err)
{
    AUTO_FREE char *model = path_from(discovery->scratch, API "/query/codemodel-v2");
    AUTO_FREE char *cache = path_from(discovery->scratch, API "/query/cache-v2");
    AUTO_FREE char *queries = path_folder(model);
    AUTO(strlist) struct strlist options = {0};
    int rc = folder_make(queries, 0700, err);

    if (discovery_finds(discovery, "src/benchmark.cc", "size_t RunSpecifiedBenchmarks")) {
        strlist_extend(&discovery->taken, &discovery->files); /* the library's own tests */
        return 0;
    }
    /* Most folders of a project have a CMakeLists.txt, but few of those stand alone. */
    if (discovery->is_below && !discovery_finds(discovery, "CMakeLists.txt", STANDS_ALONE))
        return 0;
    strlist_add(&options, "-DCMAKE_BUILD_TYPE=Release");
    if (rc < 0 || (rc = file_replace(model, "", 0, err)) < 0 ||
        (rc = file_replace(cache, "", 0, err)) < 0 ||
        (rc = configure(discovery, &options, err)) < 0)
        return rc;
    add_targets(discovery);
    if (!discovery->count)
        add_switches(discovery, &options);
    if (options.count > 1 && (rc = configure(discovery, &options, err)) == 0)
        add_targets(discovery);

    AUTO_FREE char *line = strlist_shell_line(&options);
    discovery->build = xasprintf("cmake -S . -B %s %s && cmake --build %s -j \"$(nproc)\" --target",
                                 discovery->built, line, discovery->built);
    return rc;
}

const struct driver driver_gbench = {
    .name = "gbench",
    .title = "Google Benchmark",
    .filter = filter,
    .instruct = instruct,
    .amend = amend,
    .manifest = "CMakeLists.txt",
    .files = "*.[cC]*",
    .sign = "benchmark/benchmark\\.h|benchmark::State|^ *BENCHMARK",
    .sought = "a CMake target that links Google Benchmark",
    .if_left_out = "in no CMake target; give a missing option in a benchmarks.ini",
    .discover = discover,
};
