#include "auditor/campaign/suite_find.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "auditor/experiment/process/interrupt.h"
#include "auditor/experiment/setup/builds.h"
#include "auditor/revisions/environment.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "probes/harness/harness.h"
#include "probes/program/capture.h"

/* Folders for other people's projects. A project's own package may have such a name too. */
#define BORROWED "?(*/)@(?(_)deps|extern?(al)?(s)|@(3rd|third)?([-_])party|subprojects)/*"

enum {
    TEXT_MAX_BYTES = 1 << 20,
    NAMES_SHOWN = 5,
};

/* The project in one tree, while it is searched. */
struct search {
    const struct builds *builds;
    const struct observer *observer;
    char *top, *folder;            /* of the tree, and the present one in it; without links */
    const struct suite_file *base; /* empty unless it is held against one */
    struct strset names;
    struct strbuf text;
    bool is_partial; /* a project further down could not be asked */
};

static void search_clear(struct search *search)
{
    free(search->top);
    free(search->folder);
    strset_clear(&search->names);
    strbuf_clear(&search->text);
}

/* In that folder, or above it as far as `top`. */
static bool has_manifest(const struct driver *driver, const char *start, const char *top)
{
    AUTO_FREE char *folder = xstrdup(start);

    for (; driver->manifest && *folder && path_within(folder, top); *strrchr(folder, '/') = '\0') {
        AUTO_FREE char *path = path_from(folder, driver->manifest);

        if (access(path, F_OK) == 0)
            return true;
    }
    return !driver->manifest;
}

/* So that no tool is asked, or missed, for a project that has nothing for it. */
static void list_signs(const struct driver *driver, const char *folder, bool tracked,
                       struct strlist *out)
{
    static const char *const foreign[] = {"vendor", "third_party", "testdata", "node_modules",
                                          "site-packages"};
    AUTO(strlist) struct strlist words = {0};
    AUTO(strbuf) struct strbuf found = {0};

    strlist_extend(&words, DISCOVERY_WORDS("git", "grep", tracked ? "--index" : "--no-index"));
    if (!tracked)
        strlist_add(&words, "--exclude-standard");
    strlist_extend(&words, DISCOVERY_WORDS("--no-full-name", "--no-color", "-IlzE", driver->sign,
                                           "--", driver->files));
    for (size_t i = 0; i < ARRAY_LEN(foreign); i++)
        strlist_add_owned(&words, xasprintf(":(exclude,glob)**/%s/**", foreign[i]));
    capture_output(
        &(struct capture_request){(const char *const *)words.items, environ, .folder = folder},
        &found);
    for (size_t at = 0; at < found.length; at += strlen(found.data + at) + 1)
        if (!strchr(found.data + at, '\n'))
            strlist_add(out, found.data + at);
}

/* A target that the base lacks would fail the build that the others share. */
static bool shares_build(const struct search *search, const struct discovery *discovery,
                         const struct discovered *program)
{
    return !discovery->builds_apart &&
           (!search->base->count || suite_file_section(search->base, program->name));
}

static void add_build(struct search *search, const struct discovery *discovery,
                      const struct discovered *program)
{
    const char *prefix = path_within(discovery->folder, search->top);
    AUTO_FREE char *folder = discovery_path(".", prefix);
    AUTO(strlist) struct strlist parts = {0};

    strbuf_add(&search->text, "build = ");
    if (*prefix)
        strbuf_printf(&search->text, "cd %s && ", folder);
    strbuf_add(&search->text, discovery->build);
    for (const struct discovered *one = discovery->programs;
         program->target && one < discovery->programs + discovery->count; one++)
        if (one == program ||
            (shares_build(search, discovery, program) && shares_build(search, discovery, one)))
            strlist_split(&parts, one->target, "\n");
    strlist_sort_unique(&parts);
    for (size_t i = 0; i < parts.count; i++)
        strbuf_printf(&search->text, " %s", parts.items[i]);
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

/* One that is found further down has that folder before its name and its directory. */
static void move_below(const char *below, struct discovered *program)
{
    AUTO_FREE char *name = program->name, *directory = program->directory;

    program->name = text_equal(name, path_name(below)) ? xstrdup(below) : path_from(below, name);
    program->directory = directory ? path_from(below, directory) : xstrdup(below);
}

/* The project in the search's folder if `below` is NULL, or else in that one within it. */
static int ask_project(struct search *search, const struct driver *driver, const char *below,
                       const struct strlist *files, struct strset *taken, struct error *err)
{
    AUTO_FREE char *folder = below ? path_from(search->folder, below) : xstrdup(search->folder);
    const char *prefix = path_within(folder, search->top);
    AUTO_FREE char *in_tree = discovery_path("{tree}", prefix);
    AUTO_FREE char *built = discovery_path("{tree}/" DRIVE_BUILD_FOLDER, prefix);
    AUTO(temporary) struct temporary scratch = {0};
    AUTO(discovery)
    struct discovery discovery = {.folder = folder,
                                  .in_tree = in_tree,
                                  .here = search->builds->here,
                                  .built = built,
                                  .stop_fd = interrupt_fd(),
                                  .is_below = below};

    for (size_t i = 0; i < files->count; i++) {
        const char *file = below ? path_within(files->items[i], below) : files->items[i];

        if (file && !strset_find(taken, files->items[i], NULL))
            strlist_add(&discovery.files, file);
    }
    if (!discovery.files.count || !has_manifest(driver, folder, below ? folder : search->top))
        return 0;

    int rc = temporary_make(&scratch, err);
    discovery.scratch = scratch.path;
    if (rc == 0 && (rc = driver->discover(&discovery, err)) < 0)
        error_prefix(
            err,
            "%s seems to have benchmarks of %s, but they cannot be listed (a " SUITE_FILE_NAME
            " would take the place of the search)",
            below ? below : "this folder", driver->title);
    for (size_t i = 0; i < discovery.taken.count; i++) {
        AUTO_FREE char *file = path_from(below, discovery.taken.items[i]);

        strset_add(taken, file);
    }
    for (size_t i = 0; below && i < discovery.count; i++)
        move_below(below, &discovery.programs[i]);
    for (size_t i = 0; rc == 0 && i < discovery.count; i++)
        add_section(search, driver, &discovery, &discovery.programs[i]);
    return rc < 0 ? -ENOEXEC : 0;
}

static bool is_below_any(const char *file, const struct strlist *folders)
{
    for (size_t i = 0; i < folders->count; i++)
        if (path_within(file, folders->items[i]))
            return true;
    return false;
}

/* A project further down may be an example that does not build, so it stops nothing. */
static int ask_driver(struct search *search, const struct driver *driver, struct error *err)
{
    AUTO(strlist) struct strlist files = {0}, folders = {0}, failed = {0};
    AUTO(strset) struct strset taken = {0};
    AUTO(strbuf) struct strbuf left = {0};

    if (!driver->discover)
        return 0;
    /* A tracked file may match a pattern that ignores it, and a new one is not tracked. */
    for (int tracked = 0; tracked < 2; tracked++)
        list_signs(driver, search->folder, tracked, &files);
    strlist_sort_unique(&files);
    for (size_t i = 0; driver->manifest && i < files.count; i++)
        for (const char *at = files.items[i]; (at = strchr(at + 1, '/'));)
            strlist_add_owned(&folders, xstrndup(files.items[i], (size_t)(at - files.items[i])));
    strlist_sort_unique(&folders);

    const int rc = ask_project(search, driver, NULL, &files, &taken, err);
    for (size_t i = 0; rc == 0 && !interrupt_signal() && i < folders.count; i++)
        if (fnmatch(BORROWED, folders.items[i], FNM_EXTMATCH | FNM_CASEFOLD) != 0 &&
            ask_project(search, driver, folders.items[i], &files, &taken, err) < 0) {
            search->observer->notice(search->observer->context, err->message);
            search->is_partial = true;
            strlist_add(&failed, folders.items[i]);
        }
    for (size_t i = 0; rc == 0 && driver->if_left_out && i < files.count; i++)
        if (!strset_find(&taken, files.items[i], NULL) && !is_below_any(files.items[i], &failed) &&
            fnmatch(BORROWED, files.items[i], FNM_EXTMATCH | FNM_CASEFOLD) != 0)
            strbuf_item(&left, ", ", "%s", files.items[i]);
    if (left.length) {
        AUTO_FREE char *notice = xasprintf("left out %s: %s", left.data, driver->if_left_out);

        search->observer->notice(search->observer->context, notice);
    }
    return interrupt_signal() ? error_set(err, EINTR, "the search was interrupted") : rc;
}

/* Where a checkout keeps what was found in it. The environment affects the tools' answers. */
static char *memory_of(const struct build *build, const struct suite_file *base)
{
    AUTO(strlist) struct strlist parts = {0};

    environment_of_build("", &parts);
    strlist_extend(&parts, DISCOVERY_WORDS(BENCHVET_VERSION, build->here));
    for (size_t i = 0; i < base->count; i++)
        strlist_add(&parts, base->sections[i].name);

    AUTO_FREE char *line = strlist_shell_line(&parts);
    return xasprintf("%s/found-%s", build->entry->folder, digest_bytes(line, strlen(line)).hex);
}

/* In the checkout of the only revision, or without one in the working tree. */
static int search_tree(const struct builds *builds, const struct suite_file *base,
                       const struct observer *observer, char **out_text, struct error *err)
{
    const struct build *build = builds->revisions.count ? builds->items[0] : NULL;
    AUTO(strlist) struct strlist drivers = {0};
    AUTO_FREE char *memory = build ? memory_of(build, base) : NULL;
    const char *prefix = path_within(builds->here, builds->top);
    AUTO(search)
    struct search search = {builds, observer, path_resolved(build ? build->tree : builds->top),
                            .base = base};
    int rc = 0;

    interrupt_catch();
    search.folder = prefix && *prefix ? path_from(search.top, prefix) : xstrdup(search.top);
    if (!memory || file_read(memory, TEXT_MAX_BYTES, &search.text, NULL) < 0) {
        harness_list_drivers(&drivers);
        for (size_t i = 0; rc == 0 && i < drivers.count; i++)
            rc = ask_driver(&search, harness_driver(drivers.items[i]), err);
        if (rc == 0 && memory && search.text.length && !search.is_partial)
            file_replace(memory, search.text.data, search.text.length, NULL);
    }
    if (rc < 0 && build)
        error_prefix(err, "in `%s`", build->revision->name);
    *out_text = strbuf_take(&search.text);
    return rc;
}

/* In the spec's revision at `place`, or if it has none in the working tree. */
static int search_revision(const struct spec *spec, size_t place, const struct suite_file *base,
                           const struct observer *observer, char **out_text, struct error *err)
{
    struct spec checkout = {.lock = spec->lock};
    SCOPED(builds) builds = NULL;
    AUTO_FREE char *broken = NULL;

    if (spec->plan.revisions.count)
        checkout.plan.revisions = (struct strlist){spec->plan.revisions.items + place, 1};

    int rc = builds_open(&checkout, &builds, err);
    if (rc == 0)
        rc = builds_make(builds, &checkout, &(struct plan){0}, observer, &broken, err);
    return rc != 0 ? rc : search_tree(builds, base, observer, out_text, err);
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

/* The first key of a section that was found is `drive`. */
static const struct driver *driver_of(const struct section *section)
{
    return harness_driver(section->settings.items[0].values.items[0]);
}

static void tell_found(const struct suite_file *file, const struct observer *observer)
{
    for (size_t first = 0, end = 0; first < file->count; first = end) {
        const struct driver *driver = driver_of(&file->sections[first]);
        AUTO(strbuf) struct strbuf names = {0};

        for (; end < file->count && driver_of(&file->sections[end]) == driver; end++)
            if (end - first < NAMES_SHOWN)
                strbuf_item(&names, ", ", "%s", file->sections[end].name);
        if (end - first > NAMES_SHOWN)
            strbuf_printf(&names, " and %zu more", end - first - NAMES_SHOWN);

        AUTO_FREE char *notice = xasprintf("found %s benchmarks in %s", driver->title, names.data);
        observer->notice(observer->context, notice);
    }
}

static int read_found(const char *text, const char *name, const struct observer *observer,
                      struct suite_file *out, struct error *err)
{
    const int rc =
        *text ? suite_file_parse(text, strlen(text), name, out, err) : refuse_nothing(err);

    if (rc == 0)
        tell_found(out, observer);
    return rc;
}

int suite_find_base(const struct spec *spec, const struct observer *observer,
                    struct suite_file *out, struct error *err)
{
    AUTO_FREE char *text = NULL;
    const int rc = search_revision(spec, 0, &(struct suite_file){0}, observer, &text, err);

    return rc != 0 || !*text ? rc
                             : suite_file_parse(text, strlen(text), SUITE_FOUND_NAME, out, err);
}

int suite_find(const struct spec *spec, const struct suite_file *base,
               const struct observer *observer, struct suite_file *out, struct error *err)
{
    AUTO_FREE char *text = NULL;
    const int rc =
        search_revision(spec, spec->plan.revisions.count - 1, base, observer, &text, err);

    return rc != 0 ? rc : read_found(text, SUITE_FOUND_NAME, observer, out, err);
}

int suite_init(const char *path, const struct observer *observer, struct error *err)
{
    AUTO(suite_file) struct suite_file file = {0};
    AUTO_FREE char *text = NULL;

    if (suite_file_exists(path))
        return error_set(err, EEXIST, "there is a %s already; edit it, or remove it first", path);

    int rc = search_revision(&(struct spec){0}, 0, &(struct suite_file){0}, observer, &text, err);
    if (rc == 0 && *text)
        rc = file_replace(path, text, strlen(text), err);
    return rc != 0 ? rc : read_found(text, path, observer, &file, err);
}
