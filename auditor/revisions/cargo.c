#include "auditor/revisions/cargo.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/files.h"
#include "core/base/text.h"

enum {
    LOCK_MAX_BYTES = 64 << 20,
    HASH_DIGITS = 16, /* the names of a compiled unit's files and folders hold "-HASH" */
};

bool cargo_is_used(const struct inventory *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (text_equal(path_name(files->items[i].path), "Cargo.toml"))
            return true;
    return false;
}

/* Cargo does not notice every change to it, such as one to the variables of build scripts. */
static bool has_config_of(const char *tree, const char *other, const struct inventory *other_files)
{
    for (size_t i = 0; i < other_files->count; i++) {
        if (!strstr(other_files->items[i].path, ".cargo/config"))
            continue;

        AUTO_FREE char *ours = path_from(tree, other_files->items[i].path);
        AUTO_FREE char *theirs = path_from(other, other_files->items[i].path);
        if (!text_equal(digest_file(ours).hex, digest_file(theirs).hex))
            return false;
    }
    return true;
}

/* In a lock file, the name of a package from elsewhere is followed by its version and source. */
static bool has_source(const char *locks, const char *unit, size_t name_length)
{
    AUTO_FREE char *heading = xasprintf("name = \"%.*s\"\nversion", (int)name_length, unit);
    bool found = false;

    for (const char *at = locks; (at = strstr(at, heading)); found = true)
        if (!text_starts(at = strchrnul(at + strlen(heading), '\n'), "\nsource = "))
            return false;
    return found;
}

/* Each unit has a folder .fingerprint/PACKAGE-HASH. */
static void find_dependencies(const char *tree, const struct inventory *files,
                              struct strset *hashes)
{
    AUTO(strbuf) struct strbuf locks = {0};

    for (size_t i = 0; i < files->count; i++) {
        AUTO_FREE char *path = path_from(tree, files->items[i].path);

        if (text_equal(path_name(path), "Cargo.lock"))
            file_read(path, LOCK_MAX_BYTES, &locks, NULL);
    }
    for (size_t i = 0; i < files->count; i++) {
        AUTO_FREE char *folder = path_folder(files->items[i].path);
        const char *unit = path_name(files->items[i].path), *dash = strrchr(unit, '-');

        if (text_ends(folder, "/.fingerprint") && dash &&
            has_source(strbuf_text(&locks), unit, (size_t)(dash - unit)))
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

bool cargo_share(const char *from, const struct inventory *from_files, const char *to,
                 const struct inventory *to_files)
{
    AUTO(strset) struct strset hashes = {0};
    AUTO(strlist) struct strlist paths = {0};

    if (has_config_of(to, from, from_files) && has_config_of(from, to, to_files))
        find_dependencies(from, from_files, &hashes);
    for (size_t i = 0; i < from_files->count; i++) {
        const struct item *item = &from_files->items[i];

        if (item->role == ITEM_BUILT && !S_ISDIR(item->stamp.mode) &&
            !inventory_find(to_files, item->path) && holds_hash(item->path, &hashes))
            strlist_add(&paths, item->path);
    }

    /* The copies are checked, and not their source, which anyone may be changing. */
    bool sound = files_copy(from, &paths, to, NULL) == 0;
    for (size_t i = 0; sound && i < paths.count; i++)
        sound = stamp_equal(stamp_in(to, paths.items[i]),
                            inventory_find(from_files, paths.items[i])->stamp);
    for (size_t i = 0; !sound && i < paths.count; i++) {
        AUTO_FREE char *copy = path_from(to, paths.items[i]);

        folder_remove(copy, NULL);
    }
    return sound && paths.count;
}

char *cargo_user_config(void)
{
    return path_xdg("CARGO_HOME", ".cargo", "config.toml");
}
