#include "auditor/revisions/outside.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "auditor/revisions/cache.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"

enum {
    HASHED_INPUT_MAX_BYTES = 1 << 20, /* a larger one, such as a compiler, is known by its stamp */
    HASH_NAME_MIN = 30,               /* ccache's names have 31 characters, and Go's 64 */
};

/* That of a folder is the names in it. */
static struct digest content_of(const char *path, struct stamp stamp)
{
    AUTO(strlist) struct strlist names = {0};

    if (S_ISREG(stamp.mode))
        return digest_file(path);
    if (!S_ISDIR(stamp.mode) || folder_list(path, &names, NULL) < 0)
        return (struct digest){0};
    strlist_sort_unique(&names);

    AUTO_FREE char *listed = strlist_join(&names, "/");
    return digest_bytes(listed, strlen(listed));
}

static void add(struct inventory *outside, const char *path, enum item_role role)
{
    struct item item = {.path = path, .role = role, .stamp = stamp_of(path)};

    if (!inventory_find(outside, path) &&
        (role == ITEM_PRODUCT || item.stamp.bytes <= HASHED_INPUT_MAX_BYTES))
        item.content = content_of(path, item.stamp);
    inventory_add(outside, item);
}

void outside_add_input(struct inventory *outside, const char *path)
{
    add(outside, path, ITEM_INPUT);
}

/* Git's files, and those of a cache that names them by a hash of what they stand for. */
static bool is_stored_by_a_tool(const struct file_use *use)
{
    return use->kind == WATCH_READ_BY_GIT || strstr(use->real, "/.git/") ||
           strspn(path_name(use->real), "0123456789abcdefghijklmnopqrstuv") >= HASH_NAME_MIN;
}

static void note_uses(const struct finished_build *build, const char *cache, struct inventory *out)
{
    const struct file_watch *watch = build->watch;
    AUTO(strset) struct strset state = {0};

    for (const struct file_use *use = watch->uses; use < watch->uses + watch->count; use++) {
        if (path_within(use->real, cache) || is_stored_by_a_tool(use) ||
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

void outside_note(const struct finished_build *build, struct inventory *out)
{
    AUTO_FREE char *cache = cache_real_folder();
    AUTO(strlist) struct strlist unseen = {0};
    const char *search_path = getenv("PATH");

    note_uses(build, cache, out);
    /* A shell looks for programs, and tests files, without opening them. */
    strlist_split(&unseen, search_path ? search_path : "", ":");
    places_named(build->command, "{here}/", build->places.here, &unseen);
    for (size_t i = 0; i < unseen.count; i++) {
        AUTO_FREE char *real = realpath(unseen.items[i], NULL);

        if (*unseen.items[i] == '/' && !(real && strset_find(&build->watch->written, real, NULL)))
            add(out, unseen.items[i], ITEM_INPUT);
    }
    /* Of a file that was edited meanwhile, the build may have read the old text. */
    for (struct item *item = out->items; item < out->items + out->count; item++)
        if (item->role == ITEM_INPUT && S_ISREG(item->stamp.mode) &&
            item->stamp.mtime_ns > build->started_ns && item->stamp.mtime_ns < clock_wall_ns() &&
            path_within(item->path, build->top))
            *item = (struct item){.path = item->path, .role = ITEM_INPUT};
}

bool outside_has_changed(const struct item *item)
{
    const struct stamp now = stamp_of(item->path);

    return !stamp_equal(now, item->stamp) &&
           (!*item->content.hex || now.mode != item->stamp.mode ||
            !text_equal(content_of(item->path, now).hex, item->content.hex));
}

const char *outside_changed_input(const struct inventory *outside)
{
    for (size_t i = 0; i < outside->count; i++)
        if (outside->items[i].role == ITEM_INPUT && outside_has_changed(&outside->items[i]))
            return outside->items[i].path;
    return NULL;
}
