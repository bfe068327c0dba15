/* pytest-benchmark, with the plugin helper/benchvet_pytest.py. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/harness/driver.h"

#define PLUGIN "benchvet_pytest"
#define NO_OPTIONS "--override-ini=addopts="
#define SITE "/site" /* in the build's folder; the plugin imports from there first */
#define KEYWORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:+-.[]"
#define TAKES_FIXTURE                                                                   \
    "(fixture[^\n]*\n *(async )?def \\w+|def (test|bench_)\\w*)\\(([^)]*[[:space:],])?" \
    "benchmark[[:space:]]*[,:)]"
/* In a pyproject.toml: extensions, or among the build's requirements a tool that compiles. */
#define COMPILES                                             \
    "ext-modules|hatch-cython|tool\\.poetry\\.build|"        \
    "\n *requires *= *\\[([^]\"']|\"[^\"]*\"|'[^']*')*[\"']" \
    "(maturin|meson|scikit.build|setuptools.rust|(py.build.)?cmake|cython|cffi|pybind11|nanobind)"

enum {
    FILE_MAX_BYTES = 16 << 20
};

/* For -k, which looks for each word in the parts of a name, and takes only some characters. */
static void filter(struct strbuf *out, const char *name)
{
    const char *test = name;

    for (const char *at = name; *at && *at != '['; at++)
        test = text_starts(at, "::") ? at + 2 : test;

    const size_t length = strspn(test, KEYWORD_CHARACTERS);
    strbuf_add_bytes(out, length ? test : ".", length ? length : 1);
}

/* After the command's own entries, and those that it inherits. */
static void extend_path(struct pairs *variables, const char *folder)
{
    const char *const parts[] = {pairs_get(variables, "PYTHONPATH"), getenv("PYTHONPATH"), folder};
    AUTO(strbuf) struct strbuf path = {0};

    for (size_t i = 0; i < ARRAY_LEN(parts); i++)
        if (parts[i] && !strstr(strbuf_text(&path), parts[i]))
            strbuf_item(&path, ":", "%s", parts[i]);
    pairs_set(variables, "PYTHONPATH", path.data);
}

static int instruct(struct drive *drive, struct pairs *variables, struct error *err)
{
    const bool lists = drive->step == DRIVE_LIST;
    const double seconds = lists ? 0 : drive_seconds(drive, 0.1);

    extend_path(variables, drive->folder.path);
    drive->results = path_from(drive->output, "results.json");
    strlist_extend(&drive->words,
                   DISCOVERY_WORDS("-p", PLUGIN, "--benchmark-only", "--benchmark-enable"));
    strlist_add_owned(&drive->words, xasprintf("--benchmark-json=%s", drive->results));
    drive_suggest(drive, "--assert=plain");
    drive_suggest(drive, label_printf("--benchmark-max-time=%g", seconds).text);
    drive_suggest(drive, lists ? "--benchmark-min-rounds=1" : "--benchmark-min-rounds=2");
    drive_suggest(drive, lists ? "--benchmark-min-time=0" : "--benchmark-min-time=0.001");
    if (drive->name)
        strlist_add_owned(&drive->words, xasprintf("--benchvet-only=%s", drive->name));
    if (drive->step == DRIVE_TOGETHER) {
        strlist_add(&drive->words, "--benchmark-timer=time.process_time");
        strlist_add_owned(&drive->words, xasprintf("--benchvet-meet=benchvet-%d", (int)getpid()));
    }
    return drive_add_helper(drive, PLUGIN ".py", NULL, err);
}

static void amend(const struct drive *drive, struct benchmark *reported,
                  struct execution *execution)
{
    drive_take_usage(drive, "test", execution);
    if (execution->together)
        drive_take_as_cpu_time(reported, 1);
}

/* That of the environment which is active, or else of one in the working tree. */
static const char *environment_python(const struct discovery *discovery)
{
    static const char *const places[] = {".venv/bin/python", "venv/bin/python"};

    for (size_t i = 0; i < ARRAY_LEN(places) && !getenv("VIRTUAL_ENV"); i++) {
        AUTO_FREE char *path = path_from(discovery->here, places[i]);

        if (access(path, X_OK) == 0)
            return places[i];
    }
    return NULL;
}

/* Collecting a file runs it, so the word alone is not enough. A conftest.py serves its folder. */
static void list_tests(struct discovery *discovery, struct strlist *out)
{
    for (size_t i = 0; i < discovery->files.count; i++) {
        const char *file = discovery->files.items[i];
        const bool takes_fixture = discovery_finds(discovery, file, TAKES_FIXTURE);
        const bool serves = text_equal(path_name(file), "conftest.py");

        if (takes_fixture)
            strlist_add_owned(out, serves ? path_folder(file) : xstrdup(file));
        if (!takes_fixture || serves)
            discovery_take(discovery, file);
    }
}

/* Folders of packages, which must come before a copy that is installed. */
static void list_sources(const struct discovery *discovery, struct strlist *out)
{
    VISIT(discovery->folder);
    glob_t found = {0};

    if (access("src", X_OK) == 0)
        strlist_add(out, "src");
    glob("{lib,python,*/src,*/*/src}/*/__init__.py", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_FREE char *package = path_folder(found.gl_pathv[i]);
        AUTO_FREE char *folder = path_folder(package);

        strlist_add_once(out, folder);
    }
    globfree(&found);
}

/* The line that builds the extensions of the package in that folder; NULL if it has none. */
static char *build_line(const struct discovery *discovery, const char *folder, const char *python)
{
    AUTO_FREE char *setup = path_from(folder, "setup.py");
    AUTO_FREE char *manifest = path_from(folder, "pyproject.toml");
    AUTO_FREE char *install = xasprintf(
        "%s -m pip install --no-deps --upgrade --target %s" SITE " .", python, discovery->built);

    if (discovery_finds(discovery, setup, "ext_modules|cffi_modules|rust_extensions"))
        return xasprintf("%s setup.py build_ext --inplace --force -b %s -t %s", python,
                         discovery->built, discovery->built);
    /* With the environment's own build tools if it has them, and else with those that pip gets. */
    return discovery_finds(discovery, manifest, COMPILES)
               ? xasprintf("{ %s --no-build-isolation || %s; }", install, install)
               : NULL;
}

/* For each package that holds a test. Unbuilt, a fallback in Python would be measured instead. */
static char *plan_build(const struct discovery *discovery, const struct strlist *tests,
                        const char *python)
{
    AUTO(strlist) struct strlist folders = {0};
    AUTO(strbuf) struct strbuf all = {0};

    for (size_t i = 0; i < tests->count; i++) {
        const char *test = tests->items[i];
        AUTO_FREE char *path = text_equal(test, ".") ? xstrdup("./") : xasprintf("./%s/", test);

        for (const char *at = path; (at = strchr(at + 1, '/'));)
            strlist_add_owned(&folders, xstrndup(path, (size_t)(at - path)));
    }
    strlist_sort_unique(&folders);
    for (size_t i = 0; i < folders.count; i++) {
        AUTO_FREE char *line = build_line(discovery, folders.items[i], python);
        AUTO_FREE char *word = text_shell_quote(folders.items[i]);

        if (line && text_equal(folders.items[i], "."))
            strbuf_add(&all, line);
        else if (line)
            strbuf_item(&all, " && ", "(cd %s && %s)", word, line);
    }
    return all.length ? strbuf_take(&all) : NULL;
}

/* The project's options may need a plugin that is absent, or the conftest.py of its other tests. */
static int collect(struct discovery *discovery, struct strlist *words, const char **out_option,
                   struct error *err)
{
    AUTO(strbuf) struct strbuf printed = {0};
    const int rc = discovery_ask(discovery, words, &printed, err);

    strlist_add(words, NO_OPTIONS);
    if (rc == 0 || discovery_ask(discovery, words, &printed, NULL) < 0)
        return rc;
    *out_option = " " NO_OPTIONS;
    return 0;
}

/* Each file is a program. Naming them finds also those that a plain `pytest` leaves out. */
static int discover(struct discovery *discovery, struct error *err)
{
    const char *own = environment_python(discovery);
    AUTO_FREE char *python = own ? path_from(discovery->here, own) : xstrdup("python3");
    AUTO_FREE char *runner = path_from(own ? "{here}" : NULL, own ? own : python);
    AUTO_FREE char *list = path_from(discovery->scratch, "files");
    AUTO(pairs) struct pairs variables = {0};
    AUTO(strlist) struct strlist words = {0}, tests = {0}, sources = {0};
    AUTO(strbuf) struct strbuf files = {0}, now = {0}, later = {0};
    const char *option = "";

    list_tests(discovery, &tests);
    if (!tests.count)
        return 0;
    discovery->build = plan_build(discovery, &tests, runner);
    if (discovery->build)
        strbuf_printf(&later, "%s" SITE, discovery->built);
    list_sources(discovery, &sources);
    for (size_t i = 0; i < sources.count; i++) {
        AUTO_FREE char *word = discovery_path(discovery->in_tree, sources.items[i]);

        strbuf_item(&now, ":", "%s/%s", discovery->folder, sources.items[i]);
        strbuf_item(&later, ":", "%s", word);
    }
    pairs_set(&variables, "PYTHONDONTWRITEBYTECODE", "1");
    if (sources.count)
        pairs_set(&variables, "PYTHONPATH", now.data);
    extend_path(&variables, discovery->scratch);
    pairs_list(&variables, &words);
    strlist_extend(&words, DISCOVERY_WORDS(python, "-m", "pytest", "--collect-only", "-q", "-p",
                                           PLUGIN, "--benchmark-only", "--benchmark-enable"));
    strlist_add_owned(&words, xasprintf("--benchvet-list=%s", list));
    strlist_add_owned(&words, xasprintf("--override-ini=cache_dir=%s/cache", discovery->scratch));
    strlist_extend(&words, &tests);

    int rc = drive_add_helper(&(struct drive){.folder = {(char *)discovery->scratch}}, PLUGIN ".py",
                              NULL, err);
    /* Tests may import an extension, and then cannot be collected before it is built. */
    if (rc == 0 && !discovery->build && (rc = collect(discovery, &words, &option, err)) == 0) {
        rc = file_read(list, FILE_MAX_BYTES, &files, err);
        strlist_clear(&tests);
        strlist_split(&tests, strbuf_text(&files), "\n");
    }
    for (size_t i = 0; i < tests.count; i++) {
        AUTO_FREE char *word = text_shell_quote(tests.items[i]);
        char *command = later.length ? xasprintf("PYTHONPATH=%s %s -m pytest%s %s", later.data,
                                                 runner, option, word)
                                     : xasprintf("%s -m pytest%s %s", runner, option, word);

        discovery_take(discovery, tests.items[i]);
        *ARRAY_PUSH(discovery->programs, discovery->count) =
            (struct discovered){.name = xstrdup(tests.items[i]), .command = command};
    }
    return rc;
}

const struct driver driver_pytest = {
    .name = "pytest",
    .title = "pytest-benchmark",
    .filter = filter,
    .separator = " or ",
    .instruct = instruct,
    .amend = amend,
    .files = "*.py",
    .sign = "[(,[:space:]]benchmark[[:space:]]*([,:)]|$)",
    .sought = "a pytest test that takes `benchmark`",
    .if_left_out = "pytest collects no benchmark there",
    .discover = discover,
};
