#include "core/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/random.h"
#include "core/base/text.h"
#include "core/base/units.h"

int fd_read_all(int fd, size_t limit_bytes, struct strbuf *out)
{
    char chunk[16384];

    for (size_t total = 0;;) {
        ssize_t got = read(fd, chunk, sizeof chunk);

        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got < 0 ? -errno : 0;
        total += (size_t)got;
        if (total > limit_bytes)
            return -EFBIG;
        strbuf_add_bytes(out, chunk, (size_t)got);
    }
}

int file_read(const char *path, size_t limit_bytes, struct strbuf *out, struct error *err)
{
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    int rc = fd < 0 ? -errno : fd_read_all(fd, limit_bytes, out);

    if (rc == -EFBIG)
        return error_set(err, EFBIG, "%s is larger than the limit of %s", path,
                         format_value((double)limit_bytes, UNIT_BYTE).text);
    return rc < 0 ? error_set(err, -rc, "cannot read %s: %s", path, strerror(-rc)) : 0;
}

int fd_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t wrote = write(fd, (const char *)bytes + done, length - done);

        if (wrote < 0 && errno != EINTR)
            return -errno;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return 0;
}

char *path_resolved(const char *path)
{
    char *resolved = realpath(path, NULL);

    return resolved ? resolved : xstrdup(path);
}

/* Renaming over /dev/stdout's target would take the file away from under the shell. */
static bool is_stream(const char *path)
{
    struct stat status;

    return text_starts(path, "/dev/std") || text_starts(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

int file_check_writable(const char *path, struct error *err)
{
    AUTO_FREE char *target = path_resolved(path);
    AUTO_FREE char *folder = path_folder(target);
    struct stat status;

    if (text_equal(path, "-"))
        return 0;
    if (!*path_name(path) || (stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return error_set(err, EISDIR, "cannot write '%s': give the name of a file", path);
    if (access(path, W_OK) < 0 && errno != ENOENT)
        return error_errno(err, "cannot write %s", path);
    if (!is_stream(path) && access(folder, W_OK | X_OK) < 0)
        return error_errno(err, "cannot write %s in the folder %s", path, folder);
    return 0;
}

static int write_stream(const char *path, const void *bytes, size_t length)
{
    fflush(stdout);
    if (text_equal(path, "-"))
        return fd_write_all(STDOUT_FILENO, bytes, length);

    AUTO_CLOSE int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return fd < 0 ? -errno : fd_write_all(fd, bytes, length);
}

/*
 * The file has no name until it is whole, so a kill leaves nothing. Some file systems, such as NFS,
 * need the name at once.
 */
static int write_and_rename(const char *path, const void *bytes, size_t length)
{
    AUTO_FREE char *target = path_resolved(path);
    AUTO_FREE char *folder = path_folder(target);
    AUTO_FREE char *draft = xasprintf("%s/" DRAFT_PREFIX "%016" PRIx64, folder, random_entropy());
    const int nameless = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    AUTO_CLOSE int fd =
        nameless >= 0 ? nameless : open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat old;

    if (fd < 0)
        return -errno;
    if (stat(target, &old) == 0)
        fchmod(fd, old.st_mode & 0777);

    AUTO_FREE char *handle = xasprintf("/proc/self/fd/%d", fd);
    int rc = fd_write_all(fd, bytes, length);
    if (rc == 0 && fsync(fd) < 0)
        rc = -errno;
    if (rc == 0 && nameless >= 0) {
        if (linkat(AT_FDCWD, handle, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0)
            return 0;
        if (linkat(AT_FDCWD, handle, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) < 0)
            return -errno;
    }
    if (rc == 0 && rename(draft, target) < 0)
        rc = -errno;
    if (rc < 0)
        unlink(draft);
    return rc;
}

/* No signal that can wait comes while a draft has a name. */
static int write_undisturbed(const char *path, const void *bytes, size_t length)
{
    sigset_t all, before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    const int rc = write_and_rename(path, bytes, length);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return rc;
}

int file_replace(const char *path, const void *bytes, size_t length, struct error *err)
{
    int rc = text_equal(path, "-") || is_stream(path) ? write_stream(path, bytes, length)
                                                      : write_undisturbed(path, bytes, length);

    return rc < 0 ? error_set(err, -rc, "cannot write %s: %s", path, strerror(-rc)) : 0;
}

bool file_is_same(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int folder_make(const char *path, mode_t mode, struct error *err)
{
    for (size_t end = 0; path[end];) {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");

        AUTO_FREE char *part = xstrndup(path, end);
        if (access(part, F_OK) < 0 && mkdir(part, mode) < 0 && errno != EEXIST)
            return error_errno(err, "cannot create the folder %s", part);
    }
    return 0;
}

int folder_list(const char *path, struct strlist *out, struct error *err)
{
    DIR *folder = opendir(path);

    if (!folder)
        return error_errno(err, "cannot read %s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            strlist_add(out, entry->d_name);
    closedir(folder);
    return 0;
}

static FTS *walk(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
}

int folder_remove(const char *path, struct error *err)
{
    FTS *tree = walk(path);
    int rc = 0;

    for (const FTSENT *file; tree && (file = fts_read(tree));) {
        if (file->fts_info == FTS_D)
            chmod(file->fts_path, 0700); /* Go and Bazel make folders read-only */
        else if (remove(file->fts_path) < 0 && errno != ENOENT && rc == 0)
            rc = error_errno(err, "cannot remove %s", file->fts_path);
    }
    if (tree)
        fts_close(tree);
    return rc;
}

uint64_t folder_disk_bytes(const char *path)
{
    FTS *tree = walk(path);
    uint64_t bytes = 0;

    for (const FTSENT *file; tree && (file = fts_read(tree));)
        if (file->fts_info != FTS_DP && file->fts_info != FTS_NS)
            bytes += (uint64_t)file->fts_statp->st_blocks * S_BLKSIZE /
                     (file->fts_info == FTS_F ? file->fts_statp->st_nlink : 1);
    if (tree)
        fts_close(tree);
    return bytes;
}

int temporary_make(struct temporary *out, struct error *err)
{
    const char *given = getenv("TMPDIR");
    const char *folder = given && *given ? given : "/tmp";
    AUTO_FREE char *absolute = realpath(folder, NULL);
    AUTO_FREE char *path = absolute ? xasprintf("%s/benchvet-XXXXXX", absolute) : NULL;

    if (!path || !mkdtemp(path))
        return error_errno(err, "cannot make a folder in %s (TMPDIR chooses another)", folder);
    out->path = TAKE(path);
    return 0;
}

void temporary_clear(struct temporary *temporary)
{
    if (temporary->path)
        folder_remove(temporary->path, NULL);
    free(TAKE(temporary->path));
}

char *path_from(const char *folder, const char *path)
{
    return !folder || !path || *path == '/' ? xstrdup(path) : xasprintf("%s/%s", folder, path);
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return xstrdup(".");
    return xstrndup(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

const char *path_within(const char *path, const char *folder)
{
    const char *rest = folder ? text_after(path, folder) : NULL;

    return rest && *rest == '/' ? rest + 1 : rest && !*rest ? rest : NULL;
}

static const char *home_folder(void)
{
    const char *home = getenv("HOME");

    if (home && *home)
        return home;
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : ".";
}

char *path_xdg(const char *variable, const char *usual, const char *name)
{
    const char *folder = getenv(variable);

    /* The XDG specification says to ignore a relative path. */
    if (folder && folder[0] == '/')
        return xasprintf("%s/%s", folder, name);
    return xasprintf("%s/%s/%s", home_folder(), usual, name);
}

int helper_find(const char *name, char **out_path, struct error *err)
{
    /* The last place serves the test programs, which are built one folder down. */
    static const char *const places[] = {".", "../libexec/benchvet", ".."};
    AUTO_FREE char *program = path_resolved("/proc/self/exe");
    AUTO_FREE char *folder = path_folder(program);

    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        AUTO_FREE char *candidate = xasprintf("%s/%s/%s", folder, places[i], name);
        char *found = realpath(candidate, NULL);

        if (found) {
            *out_path = found;
            return 0;
        }
    }
    return error_set(err, ENOENT,
                     "%s is neither in %s nor in %s/../libexec/benchvet; "
                     "install benchvet with `make install`, or run it from its build folder",
                     name, folder, folder);
}

struct visit visit_of(const char *directory)
{
    struct visit visit = {directory ? open(".", O_PATH | O_CLOEXEC) : -1};

    if (directory && visit.home_fd >= 0 && chdir(directory) < 0)
        descriptor_drop(&visit.home_fd);
    return visit;
}

void visit_clear(struct visit *visit)
{
    if (visit->home_fd >= 0 && fchdir(visit->home_fd) < 0)
        abort();
    descriptor_drop(&visit->home_fd);
}
