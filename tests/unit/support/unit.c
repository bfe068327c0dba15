#include "tests/unit/support/unit.h"

#include <ftw.h>
#include <stdio.h>

#include "core/base/files.h"

void unit_assert_close(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

void unit_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text ? text : "(null)", part);
    _fail(file, line);
}

struct scratch *scratch_new(void)
{
    const char *folder = getenv("TMPDIR");
    struct scratch *scratch = xmalloc(sizeof *scratch);

    scratch->path = xasprintf("%s/benchvet-test-XXXXXX", folder ? folder : "/tmp");
    assert_non_null(mkdtemp(scratch->path));
    return scratch;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

bool scratch_remove(const struct scratch *scratch, const char *name)
{
    AUTO_FREE char *path = scratch_path(scratch, name);

    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

void scratch_free(struct scratch *scratch)
{
    if (!scratch)
        return;
    scratch_remove(scratch, "");
    free(scratch->path);
    free(scratch);
}

char *scratch_path(const struct scratch *scratch, const char *name)
{
    return xasprintf("%s/%s", scratch->path, name + (name[0] == '/'));
}

void scratch_write(const struct scratch *scratch, const char *name, const char *text)
{
    AUTO_FREE char *path = scratch_path(scratch, name);
    AUTO_FREE char *folder = path_folder(path);

    assert_int_equal(folder_make(folder, 0755, NULL), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

char *scratch_read(const struct scratch *scratch, const char *name)
{
    AUTO_FREE char *path = scratch_path(scratch, name);
    AUTO(strbuf) struct strbuf text = {0};

    return file_read(path, SIZE_MAX / 2, &text, NULL) < 0 ? NULL : xstrdup(strbuf_text(&text));
}
