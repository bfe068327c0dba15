#include "daemon/instance.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)

/* Every name of one history leads to the same file. */
static char *instance_path(const char *history)
{
    AUTO_FREE char *real = realpath(history, NULL);

    return xasprintf("%s.daemon", real ? real : history);
}

static bool names(const char *path, int fd)
{
    struct stat named, held;

    return lstat(path, &named) == 0 && fstat(fd, &held) == 0 && named.st_dev == held.st_dev &&
           named.st_ino == held.st_ino;
}

static int open_locked(const char *path, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | OPEN_FLAGS, 0644);
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0)
        return error_errno(err, "cannot open %s", path);
    if (!S_ISREG(status.st_mode) || status.st_nlink > 1)
        return error_set(err, EINVAL, "%s is not the daemon's own file; remove it", path);
    if (fcntl(fd, F_SETLK, &whole) == 0)
        return descriptor_take(&fd);
    if (errno == EAGAIN || errno == EACCES)
        return error_set(err, EEXIST,
                         "a daemon already keeps this history; `benchvet daemon stop` ends it");
    return error_errno(err, "cannot lock %s", path);
}

int instance_take(const char *history, struct instance *out, struct error *err)
{
    AUTO_FREE char *path = instance_path(history);

    for (;;) {
        AUTO_CLOSE int fd = open_locked(path, err);

        if (fd < 0)
            return descriptor_take(&fd);
        if (!names(path, fd)) /* its last holder removed it just now */
            continue;
        *out = (struct instance){.fd = descriptor_take(&fd), .path = TAKE(path)};
        return 0;
    }
}

int instance_publish(const struct instance *instance, const char *socket_path, struct error *err)
{
    const size_t size = strlen(socket_path) + 1;

    if (size > sizeof((struct instance_owner *)NULL)->socket_path)
        return error_set(err, ENAMETOOLONG, "XDG_RUNTIME_DIR is too long; unset it");
    if (pwrite(instance->fd, socket_path, size, 0) != (ssize_t)size)
        return error_errno(err, "cannot write %s", instance->path);
    return 0;
}

bool instance_stands(const struct instance *instance)
{
    return names(instance->path, instance->fd);
}

void instance_clear(struct instance *instance)
{
    if (!instance->path)
        return;
    if (instance_stands(instance))
        unlink(instance->path);
    close(instance->fd);
    free(TAKE(instance->path));
}

bool instance_find(const char *history, struct instance_owner *out)
{
    AUTO_FREE char *path = instance_path(history);
    AUTO_CLOSE int fd = open(path, O_RDONLY | OPEN_FLAGS);
    struct flock holder = {.l_type = F_RDLCK, .l_whence = SEEK_SET};

    if (fd < 0 || fcntl(fd, F_GETLK, &holder) < 0 || holder.l_type == F_UNLCK)
        return false;
    *out = (struct instance_owner){.pid = holder.l_pid > 0 ? holder.l_pid : 0};
    if (read(fd, out->socket_path, sizeof out->socket_path - 1) < 0)
        out->socket_path[0] = '\0';
    return true;
}
