#include "auditor/experiment/lock/lock_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/files.h"

/* Never through a link, and never stuck on a FIFO. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)

static const char *const default_paths[] = {"/run/lock/benchvet.lock", "/tmp/benchvet.lock"};

static int open_or_create(const char *path, bool create)
{
    /* Without O_CREAT first: fs.protected_regular refuses that on another user's file. */
    int fd = open(path, OPEN_FLAGS);

    if (fd >= 0 || errno != ENOENT || !create)
        return fd;

    mode_t mask = umask(0);
    fd = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0444);
    umask(mask);
    return fd < 0 && errno == EEXIST ? open(path, OPEN_FLAGS) : fd;
}

/*
 * Gives a descriptor or a negative errno; -EEXIST if something unusable is there. Root passes over
 * a public path that others cannot read, as they must, so that all end up on the same file.
 */
static int open_plain_file(const char *path, bool create, bool public)
{
    AUTO_CLOSE int fd = open_or_create(path, create);
    const int failure = error_negative(errno);
    struct stat status;

    if (fd < 0)
        return failure != -ENOENT && lstat(path, &status) == 0 ? -EEXIST : failure;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
        (public && !(status.st_mode & S_IROTH)))
        return -EEXIST;
    return descriptor_take(&fd);
}

int lock_file_open(unsigned depth, bool create, struct lock_file *out, struct error *err)
{
    const char *chosen = getenv("BENCHVET_LOCK");
    const bool public = !chosen || !*chosen;
    const char *const *paths = public ? default_paths : &chosen;
    const size_t count = public ? ARRAY_LEN(default_paths) : 1;
    AUTO_FREE char *path = NULL;
    AUTO_FREE char *planted = NULL;
    int fd = -ENOENT;

    for (size_t i = 0; i < count && fd < 0; i++) {
        free(path);
        path = depth ? xasprintf("%s.%u", paths[i], depth) : xstrdup(paths[i]);
        fd = open_plain_file(path, create, public);
        if (fd == -EEXIST && !planted)
            planted = xstrdup(path);
    }
    if (fd == -EEXIST && depth == 0) {
        AUTO_FREE char *blocked = TAKE(path);

        path = path_folder(blocked);
        fd = open(path, O_RDONLY | O_CLOEXEC | O_DIRECTORY);
        fd = fd < 0 ? -errno : fd;
    }
    if (fd < 0) {
        errno = -fd;
        return error_errno(err, "cannot open the lock %s ($BENCHVET_LOCK chooses another)", path);
    }
    *out = (struct lock_file){.fd = fd};
    if (planted)
        out->note = xasprintf("%s is not a plain readable file; locking %s instead", planted, path);
    out->path = TAKE(path);
    return 0;
}

bool lock_file_current(const struct lock_file *file)
{
    struct stat opened, named;

    return fstat(file->fd, &opened) == 0 && stat(file->path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

void lock_file_clear(struct lock_file *file)
{
    descriptor_drop(&file->fd);
    free(TAKE(file->path));
    free(TAKE(file->note));
}
