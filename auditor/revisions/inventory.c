#include "auditor/revisions/inventory.h"

#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "probes/program/capture.h"

enum {
    SAVED_MAX_BYTES = 1 << 30,
    CHUNK_BYTES = 1 << 16,
};

static struct stamp stamp_from(const struct stat *status)
{
    return (struct stamp){status->st_mode, status->st_size,
                          status->st_mtim.tv_sec * NS_PER_S + status->st_mtim.tv_nsec};
}

struct stamp stamp_of(const char *path)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return (struct stamp){0};
    status.st_mtim = status.st_ctim;
    return stamp_from(&status);
}

struct stamp stamp_in(const char *folder, const char *path)
{
    AUTO_FREE char *whole = path_from(folder, path);
    struct stat status;

    return lstat(whole, &status) == 0 ? stamp_from(&status) : (struct stamp){0};
}

/* The archive in which a CI service keeps the cache may hold only whole seconds. */
bool stamp_equal(struct stamp one, struct stamp other)
{
    const int64_t step_ns = one.date_ns % NS_PER_S && other.date_ns % NS_PER_S ? 1 : NS_PER_S;

    return one.mode == other.mode && one.bytes == other.bytes &&
           one.date_ns / step_ns == other.date_ns / step_ns;
}

void stamp_date(const char *folder, const char *path, struct stamp stamp)
{
    AUTO_FREE char *whole = path_from(folder, path);
    const struct timespec date = {stamp.date_ns / NS_PER_S, stamp.date_ns % NS_PER_S};

    utimensat(AT_FDCWD, whole, (struct timespec[]){date, date}, AT_SYMLINK_NOFOLLOW);
}

int64_t stamp_now_ns(void)
{
    return clock_read_ns(CLOCK_REALTIME_COARSE);
}

char *file_link_target(const char *folder, const char *path)
{
    AUTO_FREE char *whole = path_from(folder, path);
    char target[PATH_MAX];
    const ssize_t length = readlink(whole, target, sizeof target);

    return xstrndup(target, length > 0 ? (size_t)length : 0);
}

/* A compiler has hundreds of megabytes, for which SHA-256 would add seconds to every build. */
struct digest file_checksum(const char *path)
{
    FILE *file = fopen(path, "rbe");
    unsigned char chunk[CHUNK_BYTES];
    unsigned long sum = 0;
    struct digest digest = {0};

    if (!file)
        return digest;
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file));)
        sum = crc32(sum, chunk, (unsigned)length);
    snprintf(digest.hex, sizeof digest.hex, "%lx-%lx", sum, (unsigned long)ftell(file));
    fclose(file);
    return digest;
}

void inventory_add(struct inventory *inventory, struct item item)
{
    if (strset_add(&inventory->paths, item.path) < inventory->count)
        return;
    item.path = inventory->paths.list.items[inventory->count];
    *ARRAY_PUSH(inventory->items, inventory->count) = item;
}

const struct item *inventory_find(const struct inventory *inventory, const char *path)
{
    size_t at;

    return strset_find(&inventory->paths, path, &at) ? &inventory->items[at] : NULL;
}

void inventory_clear(struct inventory *inventory)
{
    free(inventory->items);
    strset_clear(&inventory->paths);
    *inventory = (struct inventory){0};
}

void inventory_add_folder(struct inventory *inventory, const char *folder, enum item_role role)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *file; walk && (file = fts_read(walk));)
        if (file->fts_level > 0 && file->fts_info != FTS_DP && file->fts_info != FTS_NS)
            inventory_add(inventory, (struct item){.path = file->fts_path + strlen(folder) + 1,
                                                   .role = role,
                                                   .stamp = stamp_from(file->fts_statp)});
    if (walk)
        fts_close(walk);
}

/* An item is "ROLE MODE BYTES DATE CONTENT PATH", and a NUL. */
int inventory_save(const struct inventory *inventory, const char *folder, const char *name,
                   struct error *err)
{
    AUTO_FREE char *path = path_from(folder, name);
    AUTO(strbuf) struct strbuf text = {0};

    for (size_t i = 0; i < inventory->count; i++) {
        const struct item *item = &inventory->items[i];

        strbuf_printf(&text, "%c %o %" PRId64 " %" PRId64 " %s %s", item->role, item->stamp.mode,
                      item->stamp.bytes, item->stamp.date_ns, item->content.hex, item->path);
        strbuf_add_char(&text, '\0');
    }
    return file_replace(path, strbuf_text(&text), text.length, err);
}

bool inventory_load(struct inventory *inventory, const char *folder, const char *name)
{
    AUTO_FREE char *path = path_from(folder, name);
    AUTO(strbuf) struct strbuf text = {0};

    if (file_read(path, SAVED_MAX_BYTES, &text, NULL) < 0)
        return false;
    for (size_t at = 0; at < text.length;) {
        char *rest = text.data + at;
        struct item item = {.role = (enum item_role)rest[0]};

        at += strlen(rest) + 1;
        item.stamp.mode = (unsigned)strtoul(rest + (*rest != '\0'), &rest, 8);
        item.stamp.bytes = strtoll(rest, &rest, 10);
        item.stamp.date_ns = strtoll(rest, &rest, 10);
        if (*rest++ != ' ')
            return false;
        snprintf(item.content.hex, sizeof item.content.hex, "%s", strsep(&rest, " "));
        if (!(item.path = rest))
            return false;
        inventory_add(inventory, item);
    }
    return true;
}

int files_copy(const char *from, const struct strlist *paths, const char *to, struct error *err)
{
    const char *const argv[] = {"xargs", "-0", "cp", "-af", "--parents", "-t", to, "--", NULL};
    const struct capture_request request = {argv, environ, from, .with_stderr = true,
                                            .input = paths};
    AUTO(strbuf) struct strbuf said = {0};
    const int rc = paths->count ? folder_make(to, 0700, err) : 0;

    if (rc < 0 || !paths->count || capture_output(&request, &said) == 0)
        return rc;
    return error_set(err, EIO, "cannot copy from %s: %s", from,
                     said.data ? text_trim(said.data) : "it needs xargs and cp");
}
