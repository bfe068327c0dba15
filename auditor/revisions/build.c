#include "auditor/revisions/build.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "auditor/revisions/cargo.h"
#include "auditor/revisions/checkout.h"
#include "auditor/revisions/environment.h"
#include "auditor/revisions/outside.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"

#define CLAIM_PAUSE_NS (50 * NS_PER_MS)

/* What an entry holds beside its tree. An empty file with the name of its recipe dates it. */
#define FILES "files"
#define OUTSIDE "outside"

enum {
    /* A tool with nothing to do, as in `cargo run`, may write such files again unchanged. */
    REWRITTEN_MAX_BYTES = 64 << 10
};

int build_hold(const struct repository *repository, const struct revision *revision,
               const char *command, const char *here, struct build **out, struct error *err)
{
    SCOPED(build) build = xmalloc(sizeof *build);
    AUTO(strlist) struct strlist parts = {0};
    struct utsname system = {0};

    uname(&system);
    if (command) {
        environment_of_build(command, &parts);
        strlist_add_owned(&parts, places_fill(&(struct places){.here = here}, command, true));
    }
    strlist_add(&parts, system.machine);

    AUTO_FREE char *recipe = strlist_shell_line(&parts);
    AUTO_FREE char *key = xasprintf("build %s %s", revision_id(revision), recipe);
    AUTO_FREE char *in_project = xasprintf("%s %s", repository->common, recipe);
    *build = (struct build){.repository = repository,
                            .revision = revision,
                            .here = here,
                            .command = command,
                            .recipe = digest_bytes(in_project, strlen(in_project))};

    const int rc = cache_hold(key, &build->entry, err);
    if (rc < 0)
        return rc;
    build->tree = path_from(build->entry->folder, CACHE_TREE);
    *out = TAKE(build);
    return 0;
}

void build_free(struct build *build)
{
    if (!build)
        return;
    cache_entry_free(build->entry);
    free(build->tree);
    inventory_clear(&build->files);
    inventory_clear(&build->outside);
    free(build);
}

/* Git rewrites its index whenever it looks, and a folder changes with its content. */
static bool has_changed(const struct build *build, const struct item *item)
{
    AUTO_FREE char *path = path_from(build->tree, item->path);
    const struct stamp now = stamp_in(NULL, path);

    if (S_ISDIR(item->stamp.mode) || text_ends(item->path, ".git/index"))
        return (now.mode & S_IFMT) != (item->stamp.mode & S_IFMT);
    return !stamp_equal(now, item->stamp) &&
           (!*item->content.hex || now.mode != item->stamp.mode ||
            !text_equal(file_checksum(path).hex, item->content.hex));
}

/*
 * Gives a file that a run has changed and that cannot be put back, or NULL. `out_kept`, unless it
 * is NULL, gets all that runs are known to change.
 */
static const char *find_spoilt(const struct build *build, struct strlist *out_kept)
{
    AUTO_FREE char *originals = path_from(build->entry->folder, BUILD_ORIGINALS);
    const char *first = NULL;

    for (size_t i = 0; i < build->files.count; i++) {
        const struct item *item = &build->files.items[i];

        if (S_ISDIR(item->stamp.mode))
            continue;

        const bool changed = has_changed(build, item);
        const bool kept =
            (changed || out_kept) && stamp_equal(stamp_in(originals, item->path), item->stamp);
        if (out_kept && (changed || kept))
            strlist_add(out_kept, item->path);
        first = !first && changed && !kept ? item->path : first;
    }
    return first;
}

static bool load_files(struct build *build)
{
    inventory_clear(&build->files);
    return cache_is_complete(build->entry) &&
           inventory_load(&build->files, build->entry->folder, FILES);
}

bool build_is_ready(struct build *build, char **out_why)
{
    AUTO_FREE char *why = NULL;
    const char *path;

    inventory_clear(&build->outside);
    if (!load_files(build) || !inventory_load(&build->outside, build->entry->folder, OUTSIDE))
        return false;
    if ((path = outside_outdated(&build->outside)))
        why = xasprintf("%s has changed", path);
    else if ((path = find_spoilt(build, NULL)))
        why = xasprintf("a run has changed its %s", path);
    if (out_why)
        *out_why = xstrdup(why);
    return !why;
}

/* The latest build by the same recipe is the previous edit, or the previous step of a bisection. */
static void take_from_nearest(struct build *build, struct inventory *out_inputs)
{
    AUTO(cache_items) struct cache_items list = {0};
    AUTO(inventory) struct inventory files = {0};
    const char *nearest = NULL;
    int64_t built_ns = 0;

    cache_list(&list);
    for (size_t i = 0; i < list.count; i++) {
        const int64_t its_ns = stamp_in(list.items[i].folder, build->recipe.hex).date_ns;

        nearest = its_ns > built_ns ? list.items[i].folder : nearest;
        built_ns = its_ns > built_ns ? its_ns : built_ns;
    }

    AUTO_FREE char *tree = path_from(nearest, CACHE_TREE);
    if (!nearest || !inventory_load(out_inputs, nearest, OUTSIDE) || outside_outdated(out_inputs) ||
        !inventory_load(&files, nearest, FILES) ||
        !cargo_share((struct cargo_tree){tree, &files},
                     (struct cargo_tree){build->tree, &build->files}))
        inventory_clear(out_inputs);
}

/* What the copied packages were made from counts as read by this build too. */
static int run_command(struct build *build, const struct build_runner *runner,
                       struct file_watch *watch, struct error *err)
{
    const struct finished_build finished = {.watch = watch,
                                            .command = build->command,
                                            .places = {build->tree, build->here},
                                            .top = build->repository->top,
                                            .started_ns = stamp_now_ns(),
                                            .uses_cargo = cargo_is_used(&build->files)};
    AUTO_FREE char *command = places_fill(&finished.places, build->command, true);
    AUTO(inventory) struct inventory inherited = {0};

    if (finished.uses_cargo)
        take_from_nearest(build, &inherited);

    const int rc =
        runner->run(runner->context, command, build->tree, watch->refused ? NULL : watch, err);
    file_watch_read(watch);
    if (rc < 0) {
        error_prefix(err, "the build of %s failed", build->revision->name);
        return rc;
    }
    for (size_t i = 0; i < inherited.count; i++)
        if (inherited.items[i].role == ITEM_INPUT)
            inventory_add(&build->outside, inherited.items[i]);
    outside_note(&finished, &build->outside);
    return 0;
}

/* Leaves the inventory of the tree as it is in the end. */
static int make_tree(struct build *build, const struct build_runner *runner,
                     struct file_watch *watch, struct error *err)
{
    AUTO(inventory) struct inventory before = {0};
    AUTO(strlist) struct strlist missing = {0};
    int rc = cache_empty(build->entry, err);

    inventory_clear(&build->files);
    inventory_clear(&build->outside);
    if (rc == 0)
        rc = checkout_make(build->repository, build->revision, build->tree, &missing, err);
    /* So that it is made again once the user has such a submodule. */
    for (size_t i = 0; i < missing.count; i++)
        inventory_add(&build->outside, (struct item){.path = missing.items[i], .role = ITEM_INPUT});
    if (rc == 0)
        rc = folder_make(watch->links, 0700, err);
    inventory_add_folder(&build->files, build->tree, ITEM_CHECKED_OUT);
    if (rc == 0 && build->command)
        rc = run_command(build, runner, watch, err);
    if (rc == BUILD_FAILED && missing.count) {
        AUTO_FREE char *submodule = path_folder(missing.items[0]);

        error_prefix(err, "the submodule %s is not initialised, and cannot be fetched", submodule);
    }
    if (rc < 0 || (rc = checkout_settle(build->revision, build->tree, err)) < 0)
        return rc;
    before = build->files;
    build->files = (struct inventory){0};
    inventory_add_folder(&build->files, build->tree, ITEM_BUILT);
    for (struct item *item = build->files.items; item < build->files.items + build->files.count;
         item++) {
        const struct item *old = inventory_find(&before, item->path);

        item->role = old && stamp_equal(old->stamp, item->stamp) ? ITEM_CHECKED_OUT : ITEM_BUILT;
        if (item->role == ITEM_BUILT && S_ISREG(item->stamp.mode) &&
            item->stamp.bytes <= REWRITTEN_MAX_BYTES) {
            AUTO_FREE char *path = path_from(build->tree, item->path);

            item->content = file_checksum(path);
        }
    }
    return 0;
}

static int record(const struct build *build, const struct strlist *spoilt, struct error *err)
{
    const char *folder = build->entry->folder;
    AUTO_FREE char *originals = path_from(folder, BUILD_ORIGINALS);
    AUTO_FREE char *mark = path_from(folder, build->recipe.hex);
    AUTO_FREE char *command =
        places_fill(&(struct places){.here = build->here}, build->command, true);
    AUTO_FREE char *content = xasprintf("%s%s", build->revision->edits ? "(with edits) " : "",
                                        command ? command : "(checkout only)");
    int rc = inventory_save(&build->files, folder, FILES, err);

    /* One that this build did not make is missing, and is not needed. */
    files_copy(build->tree, spoilt, originals, NULL);
    if (rc == 0)
        rc = inventory_save(&build->outside, folder, OUTSIDE, err);
    if (rc == 0)
        rc = file_replace(mark, "", 0, err);
    return rc < 0 ? rc : cache_complete(build->entry, build->revision->commit, content, err);
}

static int fill(struct build *build, const struct build_runner *runner, struct error *err)
{
    SCOPED(file_watch) watch = file_watch_new();
    AUTO_FREE char *links = path_from(build->entry->folder, BUILD_LINKS);
    AUTO(strlist) struct strlist spoilt = {0};

    watch->links = links;
    find_spoilt(build, &spoilt);

    int rc = make_tree(build, runner, watch, err);
    if (watch->refused && rc != -EINTR)
        rc = make_tree(build, runner, watch, err);
    if (rc == 0)
        rc = record(build, &spoilt, err);
    if (rc < 0)
        cache_discard(build->entry);
    return rc;
}

int build_make(struct build *build, const struct build_runner *runner, struct error *err)
{
    const int64_t started_ns = clock_monotonic_ns();

    while (!cache_claim(build->entry)) {
        if (!runner->keep_waiting(runner->context, clock_monotonic_ns() - started_ns))
            return error_set(err, EINTR, "interrupted while waiting for the build of %s",
                             build->revision->name);
        clock_sleep_ns(CLAIM_PAUSE_NS);
    }
    const int rc = build_is_ready(build, NULL) ? 0 : fill(build, runner, err);

    cache_unclaim(build->entry);
    return rc;
}

/* A tool keeps a folder that it has tagged right by itself, as Cargo does without a --build. */
static bool remove_additions(const struct build *build)
{
    AUTO(inventory) struct inventory now = {0};
    const char *left_alone = NULL;
    bool removed = true;

    inventory_add_folder(&now, build->tree, ITEM_BUILT);
    for (const struct item *item = now.items; item < now.items + now.count; item++) {
        const struct item *known = inventory_find(&build->files, item->path);

        if ((known && !has_changed(build, known)) || path_within(item->path, left_alone))
            continue;

        AUTO_FREE char *path = path_from(build->tree, item->path);
        if (known || !stamp_in(path, TOOL_FOLDER_TAG).mode)
            removed &= folder_remove(path, NULL) == 0;
        left_alone = item->path;
    }
    return removed;
}

static bool put_back_originals(const struct build *build)
{
    AUTO_FREE char *originals = path_from(build->entry->folder, BUILD_ORIGINALS);
    AUTO(strlist) struct strlist missing = {0};

    for (size_t i = 0; i < build->files.count; i++) {
        const struct item *item = &build->files.items[i];
        AUTO_FREE char *path = path_from(build->tree, item->path);

        if (S_ISDIR(item->stamp.mode))
            mkdir(path, item->stamp.mode);
        else if (!stamp_in(NULL, path).mode)
            strlist_add(&missing, item->path);
    }
    return files_copy(originals, &missing, build->tree, NULL) == 0;
}

bool build_begin_use(struct build *build)
{
    if (!cache_claim(build->entry))
        return true;
    if (!load_files(build) || find_spoilt(build, NULL))
        return false;
    if (remove_additions(build) && put_back_originals(build))
        return true;
    cache_discard(build->entry);
    return false;
}
