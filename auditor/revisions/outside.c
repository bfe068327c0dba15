#include "auditor/revisions/outside.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "auditor/revisions/cache.h"
#include "auditor/revisions/environment.h"
#include "core/base/files.h"
#include "core/base/text.h"

/* They differ from one network or container to the next, and tell nothing about a build. */
#define OF_THE_HOST "@(/etc/@(hosts|hostname|resolv.conf|machine-id)|?(/var)/run/systemd/*)"

enum {
    HASH_NAME_MIN = 30, /* ccache's names have 31 characters, and Go's 64 */
};

/* That of a folder is the names in it. */
static struct digest content_of(const char *path, struct stamp stamp)
{
    AUTO(strlist) struct strlist names = {0};

    if (S_ISREG(stamp.mode))
        return file_checksum(path);
    if (!S_ISDIR(stamp.mode) || folder_list(path, &names, NULL) < 0)
        return (struct digest){0};
    strlist_sort_unique(&names);

    AUTO_FREE char *listed = strlist_join(&names, "/");
    return digest_bytes(listed, strlen(listed));
}

static void add(struct inventory *outside, const char *path, enum item_role role)
{
    const struct stamp stamp = stamp_of(path);

    if (!inventory_find(outside, path))
        inventory_add(outside, (struct item){path, role, stamp, content_of(path, stamp)});
}

static bool has_hash_name(const char *path)
{
    return strspn(path_name(path), "0123456789abcdefghijklmnopqrstuv") >= HASH_NAME_MIN;
}

bool outside_is_stored_by_a_tool(const struct file_use *use)
{
    AUTO_FREE char *folder = path_folder(use->real);

    /* Go keeps a program under its own name, in a folder HASH-d. */
    return use->kind == WATCH_READ_BY_GIT || strstr(use->real, "/.git/") ||
           has_hash_name(use->real) || (has_hash_name(folder) && text_ends(folder, "-d"));
}

static void note_uses(const struct finished_build *build, struct inventory *out)
{
    const struct file_watch *watch = build->watch;
    AUTO_FREE char *cache = cache_folder();
    AUTO(strset) struct strset state = {0};

    for (const struct file_use *use = watch->uses; use < watch->uses + watch->count; use++) {
        if (path_within(use->real, cache) || outside_is_stored_by_a_tool(use) ||
            text_matches(use->path, OF_THE_HOST) ||
            (!use->exists && path_within(use->path, build->places.tree)))
            continue;
        if (!strset_find(&watch->written, use->real, NULL)) {
            /* Tools list /tmp and their caches too, which change all the time. */
            if (use->exists || !stamp_of(use->real).mode || path_within(use->real, build->top))
                add(out, use->path, ITEM_INPUT);
        } else if (use->kind != WATCH_CREATE) {
            strset_add(&state, use->real);
        } else if (use->runs || (use->exists && !strset_find(&state, use->real, NULL))) {
            add(out, use->real, ITEM_PRODUCT);
        }
    }
}

/* A folder of PATH may be the top of much else, and Windows's own, under WSL, are slow to read. */
static void list_all(const char *folder, bool in_path, struct strlist *out)
{
    AUTO(inventory) struct inventory files = {0};

    if (!in_path)
        inventory_add_folder(&files, folder, ITEM_INPUT);
    else if (!text_matches(folder, "/mnt/[a-z]/*"))
        folder_list(folder, out, NULL);
    strlist_extend(out, &files.paths.list);
}

/* By their stamps alone, as they are many. A file that changed during the build is its product. */
static void note_all_in(const struct finished_build *build, const char *folder, bool in_path,
                        struct inventory *out)
{
    AUTO(strlist) struct strlist names = {0};

    list_all(folder, in_path, &names);
    for (size_t i = 0; i < names.count; i++) {
        AUTO_FREE char *path = path_from(folder, names.items[i]);
        const struct stamp stamp = stamp_of(path);

        if (!S_ISREG(stamp.mode) || strstr(path, "/.git/"))
            continue;
        if (stamp.date_ns >= build->started_ns)
            add(out, path, ITEM_PRODUCT);
        else
            inventory_add(out, (struct item){.path = path, .role = ITEM_INPUT, .stamp = stamp});
    }
}

/* Beside PATH: what shells and Cargo test for without opening it. */
static void find_unopened(const struct finished_build *build, struct strlist *out)
{
    places_named(build->command, "{here}/", build->places.here, out);
    if (build->uses_cargo)
        strlist_add_owned(out, environment_cargo_config());
    /* Rustup's programs in PATH stay the same when the compiler changes. */
    if (build->uses_cargo && build->watch->gap) {
        strlist_add_owned(out, path_xdg("RUSTUP_HOME", ".rustup", "settings.toml"));
        strlist_add_owned(out, path_xdg("RUSTUP_HOME", ".rustup", "update-hashes"));
    }
}

void outside_note(const struct finished_build *build, struct inventory *out)
{
    AUTO(strlist) struct strlist unopened = {0};
    const char *search_path = getenv("PATH");

    note_uses(build, out);
    strlist_split(&unopened, search_path ? search_path : "", ":");

    const size_t in_path = unopened.count;
    find_unopened(build, &unopened);
    for (size_t i = 0; i < unopened.count; i++) {
        const char *path = unopened.items[i];
        AUTO_FREE char *real = realpath(path, NULL);

        if (*path != '/' || (real && strset_find(&build->watch->written, real, NULL)))
            continue;
        add(out, path, ITEM_INPUT);
        if (build->watch->gap && real)
            note_all_in(build, real, i < in_path, out);
    }
    /* Of a file that was edited meanwhile, the build may have read the old text. */
    for (struct item *item = out->items; item < out->items + out->count; item++) {
        const int64_t edited_ns = stamp_in(NULL, item->path).date_ns;

        if (item->role == ITEM_INPUT && S_ISREG(item->stamp.mode) &&
            edited_ns >= build->started_ns && edited_ns <= stamp_now_ns() &&
            path_within(item->path, build->top))
            *item = (struct item){.path = item->path, .role = ITEM_INPUT};
    }
}

bool outside_has_changed(const struct item *item)
{
    const struct stamp now = stamp_of(item->path);

    return !stamp_equal(now, item->stamp) &&
           (!*item->content.hex || now.mode != item->stamp.mode ||
            !text_equal(content_of(item->path, now).hex, item->content.hex));
}

const char *outside_outdated(const struct inventory *outside)
{
    for (const struct item *item = outside->items; item < outside->items + outside->count; item++)
        if (item->role == ITEM_INPUT
                ? outside_has_changed(item)
                : file_runs(item->path, item->stamp.mode) && !stamp_of(item->path).mode)
            return item->path;
    return NULL;
}
