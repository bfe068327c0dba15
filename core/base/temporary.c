#include "core/base/temporary.h"

#include <stdlib.h>

#include "core/base/files.h"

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
