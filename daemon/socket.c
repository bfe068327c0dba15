#include "daemon/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/digest.h"
#include "core/base/files.h"

#define SOCKET_TYPE (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)
#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

enum {
    BACKLOG = 64
};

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

static ino_t inode_of(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 ? status.st_ino : 0;
}

int listener_open(const char *history, struct listener *out, struct error *err)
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
    *out = (struct listener){.fd = descriptor_take(&fd), .path = xasprintf("%s/%s", path, name)};
    out->inode = inode_of(out->path);
    return 0;
}

bool listener_stands(const struct listener *listener)
{
    return listener->inode && inode_of(listener->path) == listener->inode;
}

void listener_clear(struct listener *listener)
{
    if (listener_stands(listener))
        unlink(listener->path);
    if (listener->path)
        close(listener->fd);
    free(listener->path);
    *listener = (struct listener){0};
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

const char *const request_lines[] = {[REQUEST_STATUS] = "status\n", [REQUEST_SYNC] = "sync\n"};

enum request request_parse(const char *bytes, size_t length)
{
    bool partial = false;

    for (enum request request = 0; request < ARRAY_LEN(request_lines); request++) {
        const size_t whole = strlen(request_lines[request]);

        if (memcmp(bytes, request_lines[request], length < whole ? length : whole) != 0)
            continue;
        if (length >= whole)
            return request;
        partial = true;
    }
    return partial ? REQUEST_PARTIAL : REQUEST_GARBLED;
}

json_t *reply_parse(const char *bytes, size_t length)
{
    json_t *reply = json_loadb(bytes, length, 0, NULL);

    if (json_integer_value(json_object_get(reply, "schema")) == JSON_SCHEMA &&
        json_is_true(json_object_get(reply, "running")))
        return reply;
    json_decref(reply);
    return NULL;
}
