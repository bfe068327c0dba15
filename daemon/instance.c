#include "daemon/instance.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"

#define OPEN_FLAGS (O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY)
#define SOCKET_TYPE (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

enum {
    BACKLOG = 64
};

/* Every name of one history leads to the same file. */
static char *instance_path(const char *history)
{
    AUTO_FREE char *real = path_resolved(history);

    return xasprintf("%s.daemon", real);
}

bool claim_stands(const struct claim *claim)
{
    struct stat named;

    return claim->path && lstat(claim->path, &named) == 0 && named.st_dev == claim->status.st_dev &&
           named.st_ino == claim->status.st_ino;
}

void claim_clear(struct claim *claim)
{
    if (claim_stands(claim))
        unlink(claim->path);
    if (claim->path)
        close(claim->fd);
    free(TAKE(claim->path));
}

int instance_take(const char *history, struct claim *out, struct error *err)
{
    AUTO_FREE char *path = instance_path(history);

    /* Its last holder may have removed it just now. */
    do {
        claim_clear(out);

        AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | OPEN_FLAGS, 0644);
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        struct stat status;

        if (fd < 0 || fstat(fd, &status) < 0)
            return error_errno(err, "cannot open %s", path);
        if (!S_ISREG(status.st_mode) || status.st_nlink > 1)
            return error_set(err, EINVAL, "%s is not the daemon's own file; remove it", path);
        if (fcntl(fd, F_SETLK, &whole) < 0)
            return errno == EAGAIN || errno == EACCES
                       ? error_set(
                             err, EEXIST,
                             "a daemon already keeps this history; `benchvet daemon stop` ends it")
                       : error_errno(err, "cannot lock %s", path);
        *out = (struct claim){descriptor_take(&fd), xstrdup(path), status};
    } while (!claim_stands(out));
    return 0;
}

/* After `su` or `sudo -E`, the variable may name another user's folder. */
static char *folder_path(void)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    struct stat status;

    if (runtime && *runtime == '/' && stat(runtime, &status) == 0 && status.st_uid == geteuid())
        return xasprintf("%s/benchvet", runtime);
    return xasprintf("/tmp/benchvet-%u", (unsigned)geteuid());
}

static int open_private(const char *path, struct error *err)
{
    struct stat status;

    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return error_errno(err, "cannot make the socket's folder %s", path);

    AUTO_CLOSE int fd = open(path, FOLDER_FLAGS);
    if (fd < 0 || fstat(fd, &status) < 0 || status.st_uid != geteuid() || (status.st_mode & 077))
        return error_set(err, EPERM,
                         "%s is not a private folder of this user; remove it, or point "
                         "XDG_RUNTIME_DIR elsewhere",
                         path);
    return descriptor_take(&fd);
}

/* Going through the descriptor uses the very folder that was checked, however long its path. */
static struct sockaddr_un address_in(int folder, const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%.64s", folder, name);
    return address;
}

int instance_listen(const char *history, const struct claim *lock, struct claim *out,
                    struct error *err)
{
    AUTO_FREE char *path = folder_path();
    AUTO_FREE char *name = xasprintf("%.16s.sock", digest_bytes(history, strlen(history)).hex);
    AUTO_CLOSE int folder = open_private(path, err);

    if (folder < 0)
        return descriptor_take(&folder);

    const struct sockaddr_un address = address_in(folder, name);
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    unlinkat(folder, name, 0);
    if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 ||
        listen(fd, BACKLOG) < 0)
        return error_errno(err, "cannot listen on %s/%s", path, name);
    *out = (struct claim){.fd = descriptor_take(&fd), .path = xasprintf("%s/%s", path, name)};
    lstat(out->path, &out->status);

    const size_t size = strlen(out->path) + 1;
    if (size > sizeof((struct instance_owner *)NULL)->socket_path)
        return error_set(err, ENAMETOOLONG, "XDG_RUNTIME_DIR is too long; unset it");
    if (pwrite(lock->fd, out->path, size, 0) != (ssize_t)size)
        return error_errno(err, "cannot write %s", lock->path);
    return 0;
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

int socket_connect(const char *path)
{
    AUTO_FREE char *parent = path_folder(path);
    AUTO_CLOSE int folder = open(parent, FOLDER_FLAGS);

    if (folder < 0)
        return error_negative(errno);

    const struct sockaddr_un address = address_in(folder, path_name(path));
    AUTO_CLOSE int fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)&address, sizeof address) < 0)
        return error_negative(errno);
    return geteuid() == 0 || socket_trusts(fd) ? descriptor_take(&fd) : -EACCES;
}

bool socket_trusts(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;

    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           (peer.uid == geteuid() || peer.uid == 0);
}
