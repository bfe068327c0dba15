#include "db/claims.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/files.h"

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)

/*
 * Not the history itself: closing any descriptor of that would drop the locks that SQLite holds.
 * Links in the name are resolved, so every path to the history leads to the same file.
 */
static char *claims_path(const struct history *history)
{
    AUTO_FREE char *resolved = path_resolved(history->path);

    return xasprintf("%s-running", resolved);
}

static struct flock byte_for(const char *id, short type)
{
    AUTO_FREE char *digits = xstrndup(id, sizeof(off_t) * 2 - 1);

    return (struct flock){.l_type = type,
                          .l_whence = SEEK_SET,
                          .l_start = (off_t)strtoll(digits, NULL, 16),
                          .l_len = 1};
}

void claim_take(struct history *history, const char *id)
{
    AUTO_FREE char *path = claims_path(history);
    struct flock byte = byte_for(id, F_RDLCK);
    struct stat held;

    if (history->rc < 0)
        return;
    /* The file may have been deleted along with the history. */
    if (fstat(history->claims_fd, &held) == 0 && held.st_nlink == 0)
        descriptor_drop(&history->claims_fd);
    if (history->claims_fd < 0)
        history->claims_fd = open(path, OPEN_FLAGS | O_CREAT, 0644);
    if (history->claims_fd < 0 || fcntl(history->claims_fd, F_OFD_SETLK, &byte) < 0)
        sql_fail(history, errno, "cannot lock %s: %s", path, strerror(errno));
}

bool claim_is_held(const struct history *history, const char *id)
{
    AUTO_FREE char *path = claims_path(history);
    AUTO_CLOSE int fd = open(path, OPEN_FLAGS);
    struct flock byte = byte_for(id, F_WRLCK);

    /* In doubt it is held: a run that is taken for dead gets finished by another process. */
    if (fd < 0)
        return errno != ENOENT;
    return fcntl(fd, F_OFD_GETLK, &byte) < 0 || byte.l_type != F_UNLCK;
}
