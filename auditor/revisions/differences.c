#include "auditor/revisions/differences.h"

#include <string.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

/* What Cargo keeps to tell whether anything is to be built. `cargo run` looks at it. */
#define CARGO_RECORDS "*/@(.fingerprint/*|.rustc_info.json|@(debug|release)/@(*.d|incremental/*))"

bool builds_have_alike(const struct build *one, const struct build *other, const char *path)
{
    AUTO_FREE char *first = path_from(one->tree, path);
    AUTO_FREE char *second = path_from(other->tree, path);

    return text_matches(path, CARGO_RECORDS) ||
           binary_files_alike(first, second, path_name(one->entry->folder),
                              path_name(other->entry->folder));
}

static bool links_alike(const struct build *one, const struct build *other, const char *path)
{
    AUTO_FREE char *first = file_link_target(one->tree, path);
    AUTO_FREE char *second = file_link_target(other->tree, path);

    bytes_rename(first, strlen(first), path_name(one->entry->folder),
                 path_name(other->entry->folder));
    return text_equal(first, second);
}

static const char *first_unmatched(const struct build *one, const struct build *other)
{
    const struct inventory *files = &one->files;

    for (const struct item *item = files->items; item < files->items + files->count; item++) {
        const struct item *twin = inventory_find(&other->files, item->path);
        const bool matched = twin && twin->stamp.mode == item->stamp.mode &&
                             !twin->stamp.bytes == !item->stamp.bytes &&
                             (!S_ISLNK(item->stamp.mode) || links_alike(one, other, item->path));

        if (!matched && !text_matches(item->path, CARGO_RECORDS))
            return item->path;
    }
    return NULL;
}

const char *builds_visible_difference(const struct build *one, const struct build *other)
{
    const char *path = first_unmatched(one, other);

    return path ? path : first_unmatched(other, one);
}

void builds_watch_differences(const struct build *one, const struct build *other,
                              struct file_watch *watch)
{
    AUTO(strlist) struct strlist paths = {0};

    /* All are compared first, as that opens them. */
    for (size_t i = 0; i < one->files.count; i++) {
        const struct item *item = &one->files.items[i];
        AUTO_FREE char *source = file_source(item->path);

        if (S_ISREG(item->stamp.mode) && !builds_have_alike(one, other, source)) {
            strlist_add_owned(&paths, path_from(one->tree, item->path));
            strlist_add_owned(&paths, path_from(other->tree, item->path));
        }
    }
    for (size_t i = 0; i < paths.count; i++)
        file_watch_add(watch, paths.items[i]);
}
