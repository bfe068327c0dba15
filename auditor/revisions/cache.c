#include "auditor/revisions/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/digest.h"
#include "core/base/files.h"
#include "core/base/parse.h"

#define LIMIT_VARIABLE "BENCHVET_CACHE_GIB"
#define LIMIT_DEFAULT_GIB 10
#define LIMIT_MAX_GIB 1e9

/* Written last, so it marks an entry as complete: its size, commit and content, a line each. */
#define RECORD "record"

enum {
    NAME_DIGITS = 15, /* so that twice the number is a file offset */
    RECORD_MAX_BYTES = 1 << 20,
};

/*
 * One file holds the locks of all entries, at offsets that follow from their names, so no lock file
 * is ever removed. The kernel drops the locks of a process that is killed.
 */
enum lock_byte {
    BYTE_HELD, /* shared by its users; exclusive while it is removed */
    BYTE_CLAIMED,
};

char *cache_folder(void)
{
    AUTO_FREE char *folder = path_xdg("XDG_CACHE_HOME", ".cache", "benchvet/builds");
    AUTO_FREE char *here = get_current_dir_name();
    AUTO_FREE char *absolute = path_from(here, folder);

    return path_resolved(absolute);
}

int cache_limit(uint64_t *out_bytes, struct error *err)
{
    const char *text = getenv(LIMIT_VARIABLE);
    double gib = LIMIT_DEFAULT_GIB;

    if (text && *text && (!parse_double(text, &gib) || gib < 0 || gib > LIMIT_MAX_GIB))
        return error_set(err, EINVAL,
                         LIMIT_VARIABLE " takes a number of GiB, such as 2.5, not '%s'", text);
    *out_bytes = (uint64_t)(gib * (1 << 30));
    return 0;
}

static int set_lock(const struct cache_entry *entry, enum lock_byte byte, int command, short type)
{
    struct flock range = {.l_type = type, .l_start = entry->lock_at + byte, .l_len = 1};

    return fcntl(entry->lock_fd, command, &range);
}

static int entry_open(const char *name, struct cache_entry **out, struct error *err)
{
    AUTO_FREE char *folder = cache_folder();
    AUTO_FREE char *locks = xasprintf("%s/locks", folder);
    AUTO_FREE char *ignore = xasprintf("%s/.gitignore", folder);
    int rc = folder_make(folder, 0700, err);

    /* CI services can keep only folders inside the project, where it would count as an edit. */
    if (rc == 0 && access(ignore, F_OK) < 0)
        rc = file_replace(ignore, "*\n", 2, err);
    if (rc < 0)
        return rc;
    const int fd = open(locks, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return error_errno(err, "cannot open %s", locks);

    AUTO_FREE char *made = cache_folder();
    *out = xmalloc(sizeof **out);
    **out = (struct cache_entry){
        .folder = path_from(made, name), .lock_fd = fd, .lock_at = 2 * strtoll(name, NULL, 16)};
    return 0;
}

int cache_hold(const char *key, struct cache_entry **out, struct error *err)
{
    AUTO_FREE char *name = xstrndup(digest_bytes(key, strlen(key)).hex, NAME_DIGITS);
    SCOPED(cache_entry) entry = NULL;
    uint64_t limit_bytes;
    int rc = cache_limit(&limit_bytes, err); /* a mistake shows before a build, not after it */

    if (rc == 0 && (rc = entry_open(name, &entry, err)) < 0)
        error_prefix(err, "the build cache is unusable (XDG_CACHE_HOME moves it)");
    if (rc < 0)
        return rc;
    if (set_lock(entry, BYTE_HELD, F_OFD_SETLKW, F_RDLCK) < 0)
        return error_errno(err, "cannot lock %s", entry->folder);

    AUTO_FREE char *record = path_from(entry->folder, RECORD);
    utimensat(AT_FDCWD, record, NULL, 0);
    *out = TAKE(entry);
    return 0;
}

void cache_entry_free(struct cache_entry *entry)
{
    if (!entry)
        return;
    close(entry->lock_fd);
    free(entry->folder);
    free(entry);
}

bool cache_is_complete(const struct cache_entry *entry)
{
    AUTO_FREE char *record = path_from(entry->folder, RECORD);

    return access(record, F_OK) == 0;
}

bool cache_claim(const struct cache_entry *entry)
{
    return set_lock(entry, BYTE_CLAIMED, F_OFD_SETLK, F_WRLCK) == 0;
}

void cache_unclaim(const struct cache_entry *entry)
{
    set_lock(entry, BYTE_CLAIMED, F_OFD_SETLK, F_UNLCK);
}

static int entry_remove(const struct cache_entry *entry, struct error *err)
{
    AUTO_FREE char *record = path_from(entry->folder, RECORD);

    /* First, so that a removal that is cut short leaves nothing that looks complete. */
    if (unlink(record) < 0 && errno != ENOENT)
        return error_errno(err, "cannot remove %s", record);
    return folder_remove(entry->folder, err);
}

int cache_empty(const struct cache_entry *entry, struct error *err)
{
    const int rc = entry_remove(entry, err);

    return rc < 0 ? rc : folder_make(entry->folder, 0700, err);
}

void cache_discard(const struct cache_entry *entry)
{
    entry_remove(entry, NULL);
}

int cache_complete(const struct cache_entry *entry, const char *commit, const char *content,
                   struct error *err)
{
    AUTO_FREE char *record = path_from(entry->folder, RECORD);
    AUTO_FREE char *text =
        xasprintf("%" PRIu64 "\n%s\n%s", folder_disk_bytes(entry->folder), commit, content);
    uint64_t limit_bytes;
    const int rc = file_replace(record, text, strlen(text), err);

    /* An old entry that cannot be removed is no reason to lose this one. */
    if (rc == 0 && cache_limit(&limit_bytes, NULL) == 0)
        cache_trim(limit_bytes, NULL);
    return rc;
}

static void read_record(struct cache_item *item)
{
    AUTO_FREE char *record = path_from(item->folder, RECORD);
    AUTO(strbuf) struct strbuf text = {0};
    struct stat status;

    if (stat(record, &status) < 0 || file_read(record, RECORD_MAX_BYTES, &text, NULL) < 0)
        return;
    char *rest = text.data;
    const char *size = strsep(&rest, "\n");
    const char *commit = strsep(&rest, "\n");
    if (!rest || !parse_u64(size, &item->bytes))
        return;
    item->commit = xstrdup(commit);
    item->content = xstrdup(rest);
    item->used_ns = status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec;
}

void cache_weigh(const struct cache_entry *entry)
{
    struct cache_item item = {.folder = entry->folder};

    read_record(&item);
    if (item.commit)
        cache_complete(entry, item.commit, item.content, NULL);
    free(item.commit);
    free(item.content);
}

static int by_recent_use(const void *left, const void *right)
{
    const struct cache_item *a = left, *b = right;

    return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

void cache_list(struct cache_items *out)
{
    AUTO_FREE char *folder = cache_folder();
    AUTO(strlist) struct strlist names = {0};

    folder_list(folder, &names, NULL);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];

        if (strspn(name, "0123456789abcdef") != NAME_DIGITS || name[NAME_DIGITS])
            continue;
        struct cache_item *item = ARRAY_PUSH(out->items, out->count);

        item->folder = xasprintf("%s/%s", folder, name);
        read_record(item);
    }
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, by_recent_use);
}

void cache_items_clear(struct cache_items *items)
{
    for (size_t i = 0; i < items->count; i++) {
        free(items->items[i].folder);
        free(items->items[i].commit);
        free(items->items[i].content);
    }
    free(items->items);
    *items = (struct cache_items){0};
}

int cache_trim(uint64_t limit_bytes, struct error *err)
{
    AUTO(cache_items) struct cache_items list = {0};
    uint64_t total_bytes = 0;
    int rc = 0;

    cache_list(&list);
    for (size_t i = 0; i < list.count; i++)
        total_bytes += list.items[i].bytes;
    for (size_t i = list.count; i-- > 0;) {
        const struct cache_item *item = &list.items[i];
        SCOPED(cache_entry) entry = NULL;

        if (item->commit && limit_bytes && total_bytes <= limit_bytes)
            break;
        int step = entry_open(path_name(item->folder), &entry, err);
        if (step == 0 && set_lock(entry, BYTE_HELD, F_OFD_SETLK, F_WRLCK) < 0)
            continue;
        if (step == 0 && (step = entry_remove(entry, err)) == 0)
            total_bytes -= item->bytes;
        rc = step < 0 ? step : rc;
    }
    return rc;
}
