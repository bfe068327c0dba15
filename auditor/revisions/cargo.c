#include "auditor/revisions/cargo.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

#define MANIFEST "Cargo.toml"

enum {
    MANIFEST_MAX_BYTES = 1 << 20,
    HASH_DIGITS = 16, /* the names of a compiled unit's files and folders hold "-HASH" */
};

bool cargo_is_used(const struct inventory *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (text_equal(path_name(files->items[i].path), MANIFEST))
            return true;
    return false;
}

static bool is_source(const struct item *item)
{
    return item->role == ITEM_CHECKED_OUT && !S_ISDIR(item->stamp.mode) &&
           !path_within(item->path, ".git") && !strstr(item->path, "/.git/");
}

static bool is_unchanged(struct cargo_tree from, struct cargo_tree to, const struct item *item)
{
    const struct item *old = inventory_find(from.files, item->path);
    AUTO_FREE char *was = path_from(from.path, item->path);
    AUTO_FREE char *is = path_from(to.path, item->path);

    if (!old || !is_source(old) || old->stamp.mode != item->stamp.mode ||
        !stamp_equal(stamp_in(NULL, was), old->stamp))
        return false;
    if (!S_ISLNK(item->stamp.mode))
        return stamp_equal(old->stamp, item->stamp) || binary_files_alike(was, is, "", "");

    AUTO_FREE char *old_target = file_link_target(NULL, was);
    AUTO_FREE char *target = file_link_target(NULL, is);
    return text_equal(old_target, target);
}

static void compare_sources(struct cargo_tree from, struct cargo_tree to, struct strset *changed)
{
    for (size_t i = 0; i < to.files->count; i++)
        if (is_source(&to.files->items[i]) && !is_unchanged(from, to, &to.files->items[i]))
            strset_add(changed, to.files->items[i].path);
    for (size_t i = 0; i < from.files->count; i++)
        if (is_source(&from.files->items[i]) &&
            !inventory_find(to.files, from.files->items[i].path))
            strset_add(changed, from.files->items[i].path);
}

/* Adds the name of the package that the file `path` of the tree belongs to. */
static void add_package(const char *tree, const char *path, struct strset *names)
{
    AUTO(strbuf) struct strbuf text = {0};
    AUTO(strlist) struct strlist words = {0};
    AUTO_FREE char *folder = path_from(tree, path);

    for (int rc = -ENOENT; rc < 0 && !text_equal(folder, tree);) {
        *strrchr(folder, '/') = '\0';

        AUTO_FREE char *manifest = path_from(folder, MANIFEST);
        rc = file_read(manifest, MANIFEST_MAX_BYTES, &text, NULL);
    }

    const char *table = strstr(strbuf_text(&text), "[package]");
    const char *line = table ? strstr(table, "\nname") : NULL;
    strlist_split(&words, line ? line : "", "=\"'\n");
    if (words.count > 1)
        strset_add(names, words.items[1]);
}

/*
 * Cargo knows which Rust files each crate has read. What build scripts and macros make of other
 * files is known only if they say so, so then no package of the tree is to be trusted.
 */
static void find_affected(struct cargo_tree from, const struct strlist *changed,
                          struct strset *packages)
{
    bool all = false;

    for (size_t i = 0; i < changed->count; i++) {
        add_package(from.path, changed->items[i], packages);
        all |= !TEXT_ANY(text_ends, changed->items[i], ".rs", ".md");
    }
    for (size_t i = 0; all && i < from.files->count; i++)
        if (text_equal(path_name(from.files->items[i].path), MANIFEST))
            add_package(from.path, from.files->items[i].path, packages);
}

/* Each unit has a folder .fingerprint/PACKAGE-HASH. */
static void find_units(const struct inventory *files, const struct strset *affected,
                       struct strset *hashes)
{
    for (size_t i = 0; i < files->count; i++) {
        AUTO_FREE char *folder = path_folder(files->items[i].path);
        AUTO_FREE char *package = xstrdup(path_name(files->items[i].path));
        char *dash = strrchr(package, '-');

        if (!dash || !text_ends(folder, "/.fingerprint"))
            continue;
        *dash = '\0';
        if (!strset_find(affected, package, NULL))
            strset_add(hashes, dash + 1);
    }
}

static bool holds_hash(const char *path, const struct strset *hashes)
{
    for (const char *dash = path; (dash = strchr(dash, '-')); dash++) {
        AUTO_FREE char *hash = xstrndup(dash + 1, strnlen(dash + 1, HASH_DIGITS));

        if (strset_find(hashes, hash, NULL))
            return true;
    }
    return false;
}

/* It is linked anew, as only a link that was seen can be made again in other layouts. */
static bool is_program(const char *path)
{
    return text_matches(path, "*/@(deps|examples)/+([!./])");
}

/* Cargo tags a target folder only as it creates it. */
static void add_tags(const struct inventory *files, struct strlist *paths)
{
    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        AUTO_FREE char *folder = path_folder(item->path);
        bool wanted = false;

        if (!text_equal(path_name(item->path), TOOL_FOLDER_TAG))
            continue;
        for (size_t i = 0; !wanted && i < paths->count; i++)
            wanted = path_within(paths->items[i], folder);
        if (wanted)
            strlist_add(paths, item->path);
    }
}

/* Code that names its tree, as by CARGO_MANIFEST_DIR, has to name the new one. */
static bool relocate(const char *from, const char *to, const struct item *copy)
{
    AUTO_FREE char *path = path_from(to, copy->path);
    AUTO_FREE char *old_entry = path_folder(from);
    AUTO_FREE char *new_entry = path_folder(to);
    const size_t bytes = (size_t)copy->stamp.bytes;

    if (!S_ISREG(copy->stamp.mode) || !bytes || !(copy->stamp.mode & S_IWUSR))
        return true;

    AUTO_CLOSE int fd = open(path, O_RDWR | O_CLOEXEC);
    char *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        return false;
    bytes_rename(data, bytes, path_name(old_entry), path_name(new_entry));
    munmap(data, bytes);
    stamp_date(to, copy->path, copy->stamp);
    return true;
}

/* The copies are checked, and not their source, which anyone may be changing. */
static bool copy_units(struct cargo_tree from, const struct strlist *paths, const char *to)
{
    bool sound = files_copy(from.path, paths, to, NULL) == 0;

    for (size_t i = 0; sound && i < paths->count; i++) {
        const struct item *item = inventory_find(from.files, paths->items[i]);

        sound = stamp_equal(stamp_in(to, item->path), item->stamp) && relocate(from.path, to, item);
    }
    for (size_t i = 0; !sound && i < paths->count; i++) {
        AUTO_FREE char *copy = path_from(to, paths->items[i]);

        folder_remove(copy, NULL);
    }
    return sound;
}

bool cargo_share(struct cargo_tree from, struct cargo_tree to)
{
    AUTO(strset) struct strset changed = {0}, affected = {0}, hashes = {0};
    AUTO(strlist) struct strlist paths = {0};

    compare_sources(from, to, &changed);
    /* Cargo does not notice every change to it, such as one to the variables of build scripts. */
    for (size_t i = 0; i < changed.list.count; i++)
        if (strstr(changed.list.items[i], ".cargo/config"))
            return false;
    find_affected(from, &changed.list, &affected);
    find_units(from.files, &affected, &hashes);
    for (size_t i = 0; i < from.files->count; i++) {
        const struct item *item = &from.files->items[i];

        if (item->role == ITEM_BUILT && !S_ISDIR(item->stamp.mode) &&
            !inventory_find(to.files, item->path) && holds_hash(item->path, &hashes) &&
            !is_program(item->path))
            strlist_add(&paths, item->path);
    }
    add_tags(from.files, &paths);
    /* Beside a target folder elsewhere, old dates would pass off another revision's results. */
    if (!paths.count || !copy_units(from, &paths, to.path))
        return false;
    for (struct item *item = to.files->items; item < to.files->items + to.files->count; item++) {
        if (!is_source(item) || strset_find(&changed, item->path, NULL))
            continue;
        item->stamp = inventory_find(from.files, item->path)->stamp;
        stamp_date(to.path, item->path, item->stamp);
    }
    return true;
}
