#include "auditor/revisions/layouts.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "auditor/revisions/cache.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/binary.h"

#define REPLACED "the command or a hook replaces %s"
#define CHOSEN "link" /* in a file's folder: the record that makes it, once that is shown */

enum {
    GUESSES_MAX = 4 /* among the links whose output is gone, as a build's tests leave many */
};

static char *path_of(const struct layouts *layouts, const struct movable *file, uint32_t layout)
{
    return layout ? xasprintf("%s/%u", file->folder, layout)
                  : xasprintf("%s/" BUILD_ORIGINALS "/%s", layouts->build->entry->folder,
                              file->item->path);
}

/* Its date tells it from the original, and is too close to make anything out of date. */
static int make(const struct layouts *layouts, const struct movable *file, uint32_t layout,
                const char *path, struct error *err)
{
    AUTO_FREE char *original = path_of(layouts, file, 0);
    AUTO_FREE char *draft = path_from(file->folder, "draft");
    struct stamp stamp = file->item->stamp;

    unlink(draft); /* after a kill it may be a second name of a layout, which mold would reuse */

    const int rc = link_again(&file->link, layout, original, draft, err);
    stamp.date_ns += stamp.date_ns % NS_PER_S ? 1 : NS_PER_S; /* as finely as it is compared */
    stamp_date(NULL, draft, stamp);
    if (rc == 0 && (chmod(draft, stamp.mode) < 0 || rename(draft, path) < 0))
        return error_errno(err, "cannot keep %s", path);
    return rc;
}

static struct label place_of(const struct symbol *symbol)
{
    return label_printf("%" PRIx64 " %s", symbol->address, symbol->name);
}

/* A pad can be dropped, or put behind all code, without a word. */
static bool most_functions_moved(const char *one_path, const char *other_path)
{
    SCOPED(binary) one = NULL;
    SCOPED(binary) other = NULL;
    AUTO(strset) struct strset places = {0};
    ptrdiff_t lead = 0;

    if (binary_open(one_path, &one, NULL) < 0 || binary_open(other_path, &other, NULL) < 0)
        return false;
    for (size_t i = 0; i < one->symbol_count; i++)
        strset_add(&places, place_of(&one->symbols[i]).text);
    for (const struct symbol *at = other->symbols; at < other->symbols + other->symbol_count; at++)
        if (at->function && at->defined && at->size)
            lead += strset_find(&places, place_of(at).text, NULL) ? -1 : 1;
    return lead > 0;
}

/* A packer may have added a section, which the program reads from its own file. */
static int check_alike(const char *original_path, const char *again_path, struct error *err)
{
    SCOPED(binary) original = NULL;
    SCOPED(binary) again = NULL;

    if (!binary_files_alike(again_path, original_path, "", "") ||
        binary_open(original_path, &original, NULL) < 0 ||
        binary_open(again_path, &again, NULL) < 0)
        return error_set(err, ENOEXEC, "linking it again gives another program");

    const char *extra = binary_extra_section(original, again);
    return extra ? error_set(err, ENOEXEC, "its section %s is not from its linker", extra) : 0;
}

/*
 * The file may have been stripped or copied since, but what is loaded of it must be the same. A
 * guess that is not `sure` says why it fails only once it has proved to be the right link.
 */
static int try_link(const struct layouts *layouts, struct movable *file, const char *record,
                    bool sure, struct error *err)
{
    AUTO_FREE char *original = path_of(layouts, file, 0);
    AUTO_FREE char *again = path_from(file->folder, "again");
    AUTO_FREE char *moved = path_of(layouts, file, 1);

    link_clear(&file->link);
    link_load(record, &file->link);

    int rc = make(layouts, file, 0, again, sure ? err : NULL);
    if (rc == 0)
        rc = check_alike(original, again, sure ? err : NULL);
    if (rc == 0 && (rc = make(layouts, file, 1, moved, err)) == 0 &&
        !most_functions_moved(again, moved))
        rc = error_set(err, ENOEXEC, "its linker leaves the code where it was");
    unlink(again);
    return rc;
}

/* "WORTH DATE RECORD" for each link that may have made it, the likeliest last. */
static void list_guesses(const struct layouts *layouts, const char *original, struct strlist *out)
{
    AUTO_FREE char *all = path_from(layouts->build->entry->folder, BUILD_LINKS);
    AUTO(strlist) struct strlist names = {0};

    folder_list(all, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *record = path_from(all, names.items[i]);
        AUTO(link) struct link link = {0};
        AUTO_FREE char *output = link_load(record, &link) ? link_output(&link) : NULL;
        const bool gone = output && access(output, F_OK) != 0;

        if (gone || (output && binary_files_alike(output, original, "", "")))
            strlist_add_owned(out,
                              xasprintf("%d %020lld %s", !gone,
                                        (long long)stamp_in(record, LINK_WORDS).date_ns, record));
    }
    strlist_sort_unique(out);
}

/* A second name keeps the file itself, and not a copy, as the build's layout 0. */
static int keep_original(const struct layouts *layouts, const struct movable *file,
                         struct error *err)
{
    AUTO_FREE char *path = path_from(layouts->build->tree, file->item->path);
    AUTO_FREE char *original = path_of(layouts, file, 0);
    AUTO_FREE char *parent = path_folder(original);
    const int rc = folder_make(parent, 0700, err);

    return rc == 0 && link(path, original) < 0 && errno != EEXIST
               ? error_errno(err, "cannot keep %s", original)
               : rc;
}

static int find_link(const struct layouts *layouts, struct movable *file, struct error *err)
{
    AUTO_FREE char *original = path_of(layouts, file, 0);
    AUTO_FREE char *chosen = path_from(file->folder, CHOSEN);
    AUTO_FREE char *known = realpath(chosen, NULL);
    AUTO(strlist) struct strlist guesses = {0};
    int rc = keep_original(layouts, file, err);

    if (rc < 0 || (rc = folder_make(file->folder, 0700, err)) < 0)
        return rc;
    if (known && link_load(known, &file->link))
        return 0;
    list_guesses(layouts, original, &guesses);
    rc = error_set(err, ENOENT, "the build was not seen to link it, or has changed it since");
    for (size_t i = 0; rc < 0 && i < guesses.count && i < GUESSES_MAX; i++) {
        const char *guess = guesses.items[guesses.count - 1 - i];

        rc = try_link(layouts, file, strchr(guess, '/'), *guess == '1', err);
    }
    return rc == 0 && symlink(file->link.record, chosen) < 0
               ? error_errno(err, "cannot keep %s", chosen)
               : rc;
}

static bool has_file(const struct layouts *layouts, const struct item *item)
{
    for (size_t i = 0; i < layouts->count; i++)
        if (layouts->files[i].item == item)
            return true;
    return false;
}

/* The other names of a file share its layouts: `cargo run` would put the program back from one. */
static void add_other_names(struct layouts *layouts, struct movable file)
{
    const struct inventory *all = &layouts->build->files;

    for (const struct item *item = all->items; item < all->items + all->count; item++) {
        if (!stamp_equal(item->stamp, file.item->stamp) || has_file(layouts, item))
            continue;

        AUTO_FREE char *original = path_of(layouts, &file, 0);
        AUTO_FREE char *path = path_from(layouts->build->tree, item->path);
        struct movable other = {.item = item};
        if (binary_files_alike(path, original, "", "") &&
            keep_original(layouts, &other, NULL) == 0) {
            other.folder = xstrdup(file.folder);
            *ARRAY_PUSH(layouts->files, layouts->count) = other;
        }
    }
}

int layouts_add_file(struct layouts *layouts, const char *name, struct error *err)
{
    const struct build *build = layouts->build;
    AUTO_FREE char *path = path_from(build->tree, name);
    struct movable file = {.item = inventory_find(&build->files, name)};
    SCOPED(binary) binary = NULL;
    struct error why;

    if (!file.item || file.item->role != ITEM_BUILT || !file_runs(path, file.item->stamp.mode) ||
        has_file(layouts, file.item) || binary_open(path, &binary, NULL) < 0)
        return 0;
    if (!stamp_equal(stamp_in(NULL, path), file.item->stamp))
        return error_set(err, ESTALE, REPLACED, name);
    file.folder = xasprintf("%s/" BUILD_LAYOUTS "/%s", build->entry->folder, name);
    if (find_link(layouts, &file, &why) == 0) {
        *ARRAY_PUSH(layouts->files, layouts->count) = file;
        add_other_names(layouts, file);
        return 0;
    }
    link_clear(&file.link);
    free(file.folder);
    return error_set(err, ENOEXEC, "%s cannot be moved: %s", name, why.message);
}

bool layouts_move(const struct layouts *layouts, const struct strlist *names)
{
    for (size_t i = 0; i < layouts->count; i++)
        if (strlist_contains(names, layouts->files[i].item->path))
            return true;
    return false;
}

/* One from an earlier run may have left the page cache, and is asked back. */
int layouts_make(const struct layouts *layouts, uint32_t layout, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < layouts->count; i++) {
        AUTO_FREE char *path = path_of(layouts, &layouts->files[i], layout);
        AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);

        if (fd >= 0)
            posix_fadvise(fd, 0, 0, POSIX_FADV_WILLNEED);
        else
            rc = make(layouts, &layouts->files[i], layout, path, err);
    }
    return rc;
}

uint64_t layouts_bytes(const struct layouts *layouts)
{
    uint64_t bytes = 0;

    for (size_t i = 0; i < layouts->count; i++)
        bytes += (uint64_t)stamp_in(layouts->files[i].folder, "1").bytes;
    return bytes;
}

int layouts_place(struct layouts *layouts, uint32_t layout, struct error *err)
{
    int rc = 0;

    for (size_t i = 0; layout != layouts->placed && i < layouts->count; i++) {
        const struct movable *file = &layouts->files[i];
        AUTO_FREE char *path = path_from(layouts->build->tree, file->item->path);
        AUTO_FREE char *old = path_of(layouts, file, layouts->placed);
        AUTO_FREE char *new = path_of(layouts, file, layout);
        AUTO_FREE char *draft = path_from(file->folder, "draft");

        unlink(draft);
        if (!stamp_equal(stamp_in(NULL, path), stamp_in(NULL, old)))
            rc = error_set(err, ESTALE, REPLACED, file->item->path);
        else if (link(new, draft) < 0 || rename(draft, path) < 0)
            rc = error_errno(err, "cannot replace %s", path);
    }
    layouts->placed = layout;
    return rc;
}

void layouts_clear(struct layouts *layouts)
{
    layouts_place(layouts, 0, NULL);
    if (layouts->count)
        cache_weigh(layouts->build->entry);
    for (size_t i = 0; i < layouts->count; i++) {
        link_clear(&layouts->files[i].link);
        free(layouts->files[i].folder);
    }
    free(TAKE(layouts->files));
    layouts->count = 0;
}
