#include "probes/machine/sysroot.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifdef SYS_openat2 /* the headers of Linux 5.6 */
#include <linux/openat2.h>
#endif

#include "core/base/parse.h"
#include "core/base/strbuf.h"
#include "core/base/text.h"

enum {
    FILE_LIMIT_BYTES = 64 << 20, /* /proc/interrupts of the largest machines is well below */
    CHUNK_BYTES = 4096,
};

const struct sysroot sysroot_live = {0};

struct path {
    char text[PATH_MAX];
};

/* Declares `name`, and fills it from the enclosing function's format and arguments. */
#define FORMAT_PATH(name, format)                                                          \
    struct path name;                                                                      \
    do {                                                                                   \
        va_list args;                                                                      \
        va_start(args, format);                                                            \
        if (vsnprintf(name.text, sizeof name.text, format, args) >= (int)sizeof name.text) \
            name.text[0] = '\0';                                                           \
        va_end(args);                                                                      \
    } while (0)

int sysroot_open(const char *path, struct sysroot *out, struct error *err)
{
    AUTO_CLOSE int fd = path ? open(path, O_PATH | O_DIRECTORY | O_CLOEXEC) : -1;

    if (path &&
        (fd < 0 || (faccessat(fd, "sys", F_OK, 0) < 0 && faccessat(fd, "proc", F_OK, 0) < 0))) {
        if (fd < 0 || errno == EACCES)
            return error_errno(err, "cannot open the sysroot %s", path);
        return error_set(err, ENOENT,
                         "%s holds neither sys/ nor proc/; `benchvet snapshot DIR` makes a sysroot",
                         path);
    }
    *out = (struct sysroot){.captured = path != NULL, .fd = descriptor_take(&fd)};
    return 0;
}

void sysroot_clear(struct sysroot *root)
{
    if (root->captured)
        descriptor_drop(&root->fd);
}

static int open_within(const struct sysroot *root, const struct path *path, int flags)
{
    if (!root->captured) {
        char absolute[PATH_MAX + 1];

        snprintf(absolute, sizeof absolute, "/%s", path->text);
        return open(absolute, flags | O_CLOEXEC);
    }
#ifdef SYS_openat2
    const struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC),
                                 .resolve = RESOLVE_IN_ROOT};
    const int fd = (int)syscall(SYS_openat2, root->fd, path->text, &how, sizeof how);

    /* Linux before 5.6 lacks the call, old seccomp filters refuse it, and a rename races it. */
    if (fd >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN))
        return fd;
#endif
    return openat(root->fd, path->text, flags | O_CLOEXEC);
}

int sysroot_descriptor(const struct sysroot *root, int flags, const char *path, ...)
{
    FORMAT_PATH(full, path);
    return open_within(root, &full, flags);
}

static void add_without_nul(struct strbuf *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        size_t span = strnlen(bytes + at, length - at);

        strbuf_add_bytes(out, bytes + at, span);
        at += span + 1;
    }
}

static bool read_content(int fd, bool is_attribute, bool one_paragraph, struct strbuf *out)
{
    char chunk[CHUNK_BYTES];

    for (size_t total = 0; total < FILE_LIMIT_BYTES;) {
        ssize_t got = read(fd, chunk, one_paragraph ? sizeof chunk / 4 : sizeof chunk);

        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got == 0;
        total += (size_t)got;
        add_without_nul(out, chunk, (size_t)got);

        const char *gap = one_paragraph ? strstr(strbuf_text(out), "\n\n") : NULL;
        if (gap)
            strbuf_truncate(out, (size_t)(gap - out->data));
        /* sysfs hands over a whole attribute at once, which saves the read that finds the end. */
        if (gap || (is_attribute && got < CHUNK_BYTES / 4))
            return true;
    }
    errno = EFBIG;
    return false;
}

static char *read_text(const struct sysroot *root, const struct path *path, bool one_paragraph)
{
    /* Without O_NONBLOCK, a pipe in a capture would hang the audit. */
    AUTO_CLOSE int fd = open_within(root, path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    AUTO(strbuf) struct strbuf content = {0};

    if (fd < 0 || !read_content(fd, text_starts(path->text, "sys/"), one_paragraph, &content))
        return NULL;

    char *text = strbuf_take(&content);
    const char *trimmed = text_trim(text);
    memmove(text, trimmed, strlen(trimmed) + 1);
    if (root->record)
        pairs_set(root->record, path->text, text);
    return text;
}

char *sysroot_text(const struct sysroot *root, const char *path, ...)
{
    FORMAT_PATH(full, path);
    return read_text(root, &full, false);
}

char *sysroot_paragraph(const struct sysroot *root, const char *path, ...)
{
    FORMAT_PATH(full, path);
    return read_text(root, &full, true);
}

static bool parsed(bool success)
{
    if (!success)
        errno = EINVAL;
    return success;
}

bool sysroot_integer(const struct sysroot *root, int64_t *out, const char *path, ...)
{
    FORMAT_PATH(full, path);
    AUTO_FREE char *text = read_text(root, &full, false);

    return text && parsed(parse_i64(text, out));
}

bool sysroot_cpus(const struct sysroot *root, struct cpuset *out, const char *path, ...)
{
    FORMAT_PATH(full, path);
    AUTO_FREE char *text = read_text(root, &full, false);

    return text && parsed(cpuset_parse(text_equal(text, "(null)") ? "" : text, -1, out));
}

static void record_folder(const struct sysroot *root, const char *path, const char *entry)
{
    if (root->record) {
        AUTO_FREE char *key = xasprintf("%s/%s%s", path, entry, *entry ? "/" : "");

        pairs_set(root->record, key, "");
    }
}

bool sysroot_exists(const struct sysroot *root, const char *path, ...)
{
    FORMAT_PATH(full, path);
    AUTO_CLOSE int fd = open_within(root, &full, O_PATH);
    struct stat status;

    if (fd < 0 || !root->record || fstat(fd, &status) < 0)
        return fd >= 0;
    if (S_ISDIR(status.st_mode))
        record_folder(root, full.text, "");
    else if (!pairs_get(root->record, full.text))
        pairs_set(root->record, full.text, "");
    return true;
}

static bool list_folder(const struct sysroot *root, const struct path *path, struct strlist *out)
{
    AUTO_CLOSE int fd = open_within(root, path, O_RDONLY | O_DIRECTORY);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);

    if (!folder)
        return false;
    descriptor_take(&fd);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            strlist_add(out, entry->d_name);
    closedir(folder);
    record_folder(root, path->text, "");
    return true;
}

bool sysroot_list(const struct sysroot *root, struct strlist *out, const char *path, ...)
{
    FORMAT_PATH(full, path);
    if (!list_folder(root, &full, out))
        return false;
    strlist_sort_unique(out);
    return true;
}

bool sysroot_numbered(const struct sysroot *root, const char *prefix, struct cpuset *out,
                      const char *path, ...)
{
    FORMAT_PATH(full, path);
    AUTO(strlist) struct strlist names = {0};

    if (!list_folder(root, &full, &names))
        return false;
    *out = (struct cpuset){0};
    for (size_t i = 0; i < names.count; i++) {
        const char *digits = text_after(names.items[i], prefix);
        uint64_t number;

        if (digits && parse_u64(digits, &number) && number < CPUSET_MAX) {
            cpuset_add(out, (int)number);
            record_folder(root, full.text, names.items[i]);
        }
    }
    return true;
}
