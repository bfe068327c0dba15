#include "reports/export/snapshot_folder.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/text.h"

/* Files left from another machine would pass for this one's. */
static int require_empty(const char *path, struct error *err)
{
    AUTO(strlist) struct strlist names = {0};
    const int rc = folder_list(path, &names, NULL);

    if (rc < 0 && (rc != -ENOENT || !*path))
        return error_set(err, -rc, "cannot use '%s' as the folder: %s", path, strerror(-rc));
    return names.count ? error_set(err, EEXIST, "%s is not empty; give a new folder", path) : 0;
}

static int write_file(const char *path, const char *content, struct error *err)
{
    AUTO_FREE char *text = xasprintf("%s\n", content);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

    if (fd < 0 || fd_write_all(fd, text, strlen(text)) < 0 || close(descriptor_take(&fd)) < 0)
        return error_errno(err, "cannot write %s", path);
    return 0;
}

int snapshot_folder_write(const char *folder, const struct pairs *files, size_t *out_count,
                          struct error *err)
{
    size_t count = 0;
    int rc = require_empty(folder, err);

    for (size_t i = 0; rc == 0 && i < files->count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", folder, files->items[i].key);
        AUTO_FREE char *parent = path_folder(path);

        rc = folder_make(parent, 0777, err);
        if (rc == 0 && !text_ends(path, "/")) {
            rc = write_file(path, files->items[i].value, err);
            count++;
        }
    }
    if (rc == 0)
        *out_count = count;
    return rc;
}
