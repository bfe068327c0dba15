/* pytest-benchmark, with the plugin helper/benchvet_pytest.py. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "probes/harness/driver.h"

#define PLUGIN "benchvet_pytest"
#define KEYWORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_:+-.[]"

enum {
    LIST_MAX_BYTES = 16 << 20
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

    extend_path(variables, drive->folder.path);
    drive->results = path_from(drive->output, "results.json");
    strlist_extend(&drive->words,
                   DISCOVERY_WORDS("-p", PLUGIN, "--benchmark-only", "--benchmark-enable"));
    strlist_add_owned(&drive->words, xasprintf("--benchmark-json=%s", drive->results));
    drive_suggest(drive, "--assert=plain");
    drive_suggest(drive, lists ? "--benchmark-max-time=0" : "--benchmark-max-time=0.1");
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

/* Each file is a program. Naming them finds also those that a plain `pytest` leaves out. */
static int discover(struct discovery *discovery, struct error *err)
{
    const char *own = environment_python(discovery);
    AUTO_FREE char *python = own ? path_from(discovery->here, own) : xstrdup("python3");
    AUTO_FREE char *sources = path_from(discovery->folder, "src");
    AUTO_FREE char *list = path_from(discovery->scratch, "files");
    const bool in_src = access(sources, X_OK) == 0;
    AUTO(pairs) struct pairs variables = {0};
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf printed = {0}, files = {0};

    pairs_set(&variables, "PYTHONDONTWRITEBYTECODE", "1");
    if (in_src)
        pairs_set(&variables, "PYTHONPATH", sources);
    extend_path(&variables, discovery->scratch);
    pairs_list(&variables, &words);
    strlist_extend(&words, DISCOVERY_WORDS(python, "-m", "pytest", "--collect-only", "-q", "-p",
                                           PLUGIN, "--benchmark-only", "--benchmark-enable"));
    strlist_add_owned(&words, xasprintf("--benchvet-list=%s", list));
    strlist_extend(&words, &discovery->files);

    int rc = drive_add_helper(&(struct drive){.folder = {(char *)discovery->scratch}}, PLUGIN ".py",
                              NULL, err);
    if (rc == 0 && (rc = discovery_ask(discovery, &words, &printed, err)) == 0)
        rc = file_read(list, LIST_MAX_BYTES, &files, err);
    for (char *rest = files.data, *file; (file = strsep(&rest, "\n")) && *file;) {
        AUTO_FREE char *word = text_shell_quote(file);
        struct strbuf command = {0};

        if (in_src)
            strbuf_printf(&command, "PYTHONPATH=%s/src ", discovery->in_tree);
        strbuf_printf(&command, "%s%s -m pytest %s", own ? "{here}/" : "", own ? own : python,
                      word);
        *ARRAY_PUSH(discovery->programs, discovery->count) =
            (struct discovered){.name = xstrdup(file), .command = strbuf_take(&command)};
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
    .sign = "def (test|bench).*[(, ]benchmark[,:)]|^ +(self, )?benchmark(: \\w*Fixture)?,",
    .sought = "a pytest test that takes `benchmark`",
    .discover = discover,
};
