#include "auditor/experiment/launcher/helper/links.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LINKERS "*/@(?(*-)@(ld|ld.*|lld|gold|mold)|pkg/tool/*/link)"

/* What a compiler tells its linker. The others may be secret, and are ours anyway. */
#define VARIABLES "@(COLLECT_*|?(COMPILER_|LIBRARY_|LD_LIBRARY_|LD_RUN_)PATH|GO@(ROOT|OS|ARCH))=*"

static int all_fd = -1;
static struct timespec begun;

void links_begin(const char *folder)
{
    all_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    clock_gettime(CLOCK_REALTIME_COARSE, &begun);
}

/* Reads up to the next item that matches. `file` may be NULL. */
static bool next_item(FILE *file, char end, const char *pattern, char **item, size_t *capacity)
{
    while (file && getdelim(item, capacity, end, file) > 0)
        if (fnmatch(pattern, *item, FNM_EXTMATCH) == 0)
            return true;
    return false;
}

static FILE *open_of(pid_t thread, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%d/%s", (int)thread, name);
    return fopen(path, "re");
}

static void copy_items(pid_t thread, const char *name, const char *pattern, int link_fd)
{
    const int fd = openat(link_fd, name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    FILE *file = open_of(thread, name);
    char *item = NULL;
    size_t capacity = 0;

    while (next_item(file, '\0', pattern, &item, &capacity))
        dprintf(fd, "%s%c", item, '\0');
    free(item);
    if (file)
        fclose(file);
    close(fd);
}

/* That of the thread's process, which is begun at its first use. */
static int open_link(pid_t thread)
{
    FILE *status = open_of(thread, "status");
    char *line = NULL, name[64] = "", folder[PATH_MAX] = "";
    size_t capacity = 0;

    if (next_item(status, '\n', "Tgid:*", &line, &capacity))
        snprintf(name, sizeof name, "%ld", strtol(line + strlen("Tgid:"), NULL, 10));
    free(line);
    if (status)
        fclose(status);

    const bool is_new = mkdirat(all_fd, name, 0700) == 0;
    const int link_fd = openat(all_fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    snprintf(name, sizeof name, "/proc/%d/cwd", (int)thread);
    if (is_new && readlink(name, folder, sizeof folder - 1) > 0 &&
        symlinkat(folder, link_fd, LINK_FOLDER) == 0) {
        copy_items(thread, LINK_WORDS, "*", link_fd);
        copy_items(thread, LINK_VARIABLES, VARIABLES, link_fd);
    }
    return link_fd;
}

/* Not by the date of its content, which Go and other reproducible builds set back. */
static bool was_built(const char *path)
{
    struct stat file;

    return stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           (file.st_ctim.tv_sec != begun.tv_sec ? file.st_ctim.tv_sec > begun.tv_sec
                                                : file.st_ctim.tv_nsec >= begun.tv_nsec);
}

/* TMPDIR is often another file system. */
static void keep(const char *path, int link_fd, const char *name)
{
    if (linkat(AT_FDCWD, path, link_fd, name, AT_SYMLINK_FOLLOW) == 0)
        return;

    const int from = open(path, O_RDONLY | O_CLOEXEC);
    const int to = openat(link_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    while (sendfile(to, from, NULL, INT_MAX) > 0)
        continue;
    close(from);
    close(to);
}

void links_note(pid_t thread, const char *program, enum watch_record kind, const char *name,
                const char *path)
{
    char kept[32];

    if (all_fd < 0 || fnmatch(LINKERS, program, FNM_EXTMATCH) != 0 ||
        (kind == WATCH_READ && !was_built(path)))
        return;

    const int link_fd = open_link(thread);
    const int fd = openat(link_fd, LINK_FILES, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    snprintf(kept, sizeof kept, "%ld", (long)lseek(fd, 0, SEEK_END));
    if (kind == WATCH_READ)
        keep(path, link_fd, kept);
    dprintf(fd, "%c%s%c", kind, name, '\0');
    close(fd);
    close(link_fd);
}
