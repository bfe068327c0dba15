#include "auditor/campaign/suite_find.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/revisions/environment.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "probes/harness/harness.h"
#include "probes/program/capture.h"

enum {
    TEXT_MAX_BYTES = 1 << 20,
    NAMES_SHOWN = 5,
};

/* The project in one tree, while it is searched. */
struct search {
    const struct builds *builds;
    const char *prefix; /* from the top to the project's folder; may be empty */
    char *folder;
    const struct suite_file *base; /* NULL unless it is held against one */
    struct strset names;
    struct strbuf text;
};

static void search_clear(struct search *search)
{
    free(search->folder);
    strset_clear(&search->names);
    strbuf_clear(&search->text);
}

static bool has_manifest(const struct search *search, const char *manifest)
{
    AUTO_FREE char *folder = xstrdup(search->folder);
    const size_t top_length = strlen(folder) - strlen(search->prefix) - (*search->prefix != '\0');

    for (; strlen(folder) >= top_length && *folder; *strrchr(folder, '/') = '\0') {
        AUTO_FREE char *path = path_from(folder, manifest);

        if (access(path, F_OK) == 0)
            return true;
    }
    return false;
}

/* So that no tool is asked, or missed, for a project that has nothing for it. */
static void list_signs(const struct driver *driver, struct discovery *discovery)
{
    const char *const words[] = {"git",
                                 "grep",
                                 "--no-index",
                                 "--exclude-standard",
                                 "--no-full-name",
                                 "--no-color",
                                 "-IlzE",
                                 driver->sign,
                                 "--",
                                 driver->files,
                                 NULL};
    AUTO(strbuf) struct strbuf found = {0};

    capture_output(&(struct capture_request){words, environ, .folder = discovery->folder}, &found);
    for (size_t at = 0; at < found.length; at += strlen(found.data + at) + 1)
        if (!strchr(found.data + at, '\n'))
            strlist_add(&discovery->files, found.data + at);
}

/* A target that the base lacks would fail the build that the others share. */
static bool shares_build(const struct search *search, const struct discovery *discovery,
                         const struct discovered *program)
{
    return !discovery->builds_apart &&
           (!search->base || suite_file_section(search->base, program->name));
}

static void add_build(struct search *search, const struct discovery *discovery,
                      const struct discovered *program)
{
    AUTO_FREE char *folder = discovery_path(".", search->prefix);

    strbuf_add(&search->text, "build = ");
    if (*search->prefix)
        strbuf_printf(&search->text, "cd %s && ", folder);
    strbuf_add(&search->text, discovery->build);
    for (const struct discovered *one = discovery->programs;
         one < discovery->programs + discovery->count; one++)
        if (one == program ||
            (shares_build(search, discovery, program) && shares_build(search, discovery, one)))
            strbuf_printf(&search->text, " %s", one->target);
    strbuf_add_char(&search->text, '\n');
}

static void add_section(struct search *search, const struct driver *driver,
                        const struct discovery *discovery, const struct discovered *program)
{
    AUTO_FREE char *name = strset_find(&search->names, program->name, NULL)
                               ? xasprintf("%s (%s)", program->name, driver->name)
                               : xstrdup(program->name);

    strset_add(&search->names, name);
    strbuf_separate(&search->text, "\n");
    strbuf_printf(&search->text, "[wrap %s]\ndrive = %s\n", name, driver->name);
    if (discovery->build)
        add_build(search, discovery, program);
    if (program->directory)
        strbuf_printf(&search->text, "directory = %s\n", program->directory);
    strbuf_printf(&search->text, SUITE_KEY_COMMAND " = %s\n", program->command);
}

static int ask_driver(struct search *search, const struct driver *driver, struct error *err)
{
    AUTO(temporary) struct temporary scratch = {0};
    AUTO_FREE char *in_tree = discovery_path("{tree}", search->prefix);
    AUTO(discovery)
    struct discovery discovery = {
        .folder = search->folder, .in_tree = in_tree, .here = search->builds->here};

    if (driver->discover && (!driver->manifest || has_manifest(search, driver->manifest)))
        list_signs(driver, &discovery);
    if (!discovery.files.count)
        return 0;

    int rc = temporary_make(&scratch, err);
    discovery.scratch = scratch.path;
    if (rc == 0 && (rc = driver->discover(&discovery, err)) < 0)
        error_prefix(
            err,
            "%s seems to have benchmarks of %s, but they cannot be listed (a " SUITE_FILE_NAME
            " would take the place of the search)",
            discovery.files.items[0], driver->title);
    for (size_t i = 0; rc == 0 && i < discovery.count; i++)
        add_section(search, driver, &discovery, &discovery.programs[i]);
    return rc < 0 ? -ENOEXEC : 0;
}

/* Where a checkout keeps what was found in it; the tools' answers also depend on the environment.
 */
static char *memory_of(const struct build *build, const char *base_text)
{
    AUTO(strlist) struct strlist parts = {0};

    environment_of_build("", &parts);
    strlist_extend(&parts,
                   DISCOVERY_WORDS(BENCHVET_VERSION, build->here, base_text ? base_text : "-"));

    AUTO_FREE char *line = strlist_shell_line(&parts);
    return xasprintf("%s/found-%s", build->entry->folder, digest_bytes(line, strlen(line)).hex);
}

/* In that build's checkout, or with NULL in the working tree. */
static int search_tree(const struct builds *builds, const struct build *build,
                       const struct found_suite *base, char **out, struct error *err)
{
    AUTO(strlist) struct strlist drivers = {0};
    AUTO_FREE char *memory = build ? memory_of(build, base ? base->text : NULL) : NULL;
    const char *prefix = path_within(builds->here, builds->top);
    AUTO(search)
    struct search search = {builds, prefix ? prefix : "", .base = base ? &base->base : NULL};
    AUTO_FREE char *folder = build ? path_from(build->tree, search.prefix) : xstrdup(builds->here);
    int rc = 0;

    search.folder = path_resolved(folder);
    if (!memory || file_read(memory, TEXT_MAX_BYTES, &search.text, NULL) < 0) {
        harness_list_drivers(&drivers);
        for (size_t i = 0; rc == 0 && i < drivers.count; i++)
            rc = ask_driver(&search, harness_driver(drivers.items[i]), err);
        if (rc == 0 && memory && search.text.length)
            file_replace(memory, search.text.data, search.text.length, NULL);
    }
    if (rc < 0 && build)
        error_prefix(err, "in `%s`", build->revision->name);
    *out = strbuf_take(&search.text);
    return rc;
}

static int refuse_nothing(struct error *err)
{
    AUTO(strlist) struct strlist drivers = {0};
    AUTO(strbuf) struct strbuf sought = {0};

    harness_list_drivers(&drivers);
    for (size_t i = 0; i < drivers.count; i++)
        strbuf_printf(&sought, "  - %s\n", harness_driver(drivers.items[i])->sought);
    return error_set(err, ENOENT,
                     "there is no " SUITE_FILE_NAME ", and this folder has none of these:\n%s"
                     "Any command can be a benchmark, with a " SUITE_FILE_NAME " such as:\n"
                     "  [run parse]\n  build = make\n  command = ./app big.json",
                     sought.data);
}

static void tell_found(const char *text, const struct observer *observer)
{
    AUTO(suite_file) struct suite_file file = {0};

    suite_file_parse(text, strlen(text), "", &file, NULL);
    for (size_t first = 0, end = 0; first < file.count; first = end) {
        const char *driver = file.sections[first].settings.items->values.items[0];
        AUTO(strbuf) struct strbuf names = {0};

        for (; end < file.count &&
               text_equal(file.sections[end].settings.items->values.items[0], driver);
             end++)
            if (end - first < NAMES_SHOWN)
                strbuf_item(&names, ", ", "%s", file.sections[end].name);
        if (end - first > NAMES_SHOWN)
            strbuf_printf(&names, " and %zu more", end - first - NAMES_SHOWN);

        AUTO_FREE char *notice =
            xasprintf("found %s benchmarks in %s", harness_driver(driver)->title, names.data);
        observer->notice(observer->context, notice);
    }
}

int suite_find(const struct spec *spec, const struct observer *observer, struct found_suite *out,
               struct error *err)
{
    const struct strlist *given = &spec->plan.revisions;
    const struct spec checkouts = {.plan.revisions = *given, .lock = spec->lock};
    SCOPED(builds) builds = NULL;
    AUTO_FREE char *broken = NULL;
    AUTO_FREE char *text = NULL;
    int rc = builds_open(&checkouts, &builds, err);

    if (rc != 0 ||
        (rc = builds_make(builds, &checkouts, &(struct plan){0}, observer, &broken, err)) < 0)
        return rc;

    const size_t count = builds->revisions.count;
    if (count > 1 && (rc = search_tree(builds, builds->items[0], NULL, &out->text, err)) == 0)
        suite_file_parse(out->text, strlen(out->text), "", &out->base, NULL);
    if (rc == 0)
        rc = search_tree(builds, count ? builds->items[count - 1] : NULL, count > 1 ? out : NULL,
                         &text, err);
    text_set(&out->text, text);
    if (rc < 0 || !*text)
        return rc < 0 ? rc : refuse_nothing(err);
    tell_found(text, observer);
    return 0;
}

void found_suite_clear(struct found_suite *found)
{
    free(found->text);
    suite_file_clear(&found->base);
}
