#include "core/base/temporary.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPEN_FOLDERS_MAX = 8
};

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

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void temporary_clear(struct temporary *temporary)
{
    if (temporary->path)
        nftw(temporary->path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
    free(TAKE(temporary->path));
}
