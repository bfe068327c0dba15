#include "probes/harness/input.h"

#include <iconv.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "probes/harness/limits.h"

static int too_large(struct error *err, const char *what, double limit_bytes)
{
    return error_set(err, EFBIG, "it is larger than the limit of %s for %s",
                     format_value(limit_bytes, UNIT_BYTE).text, what);
}

/* zlib passes what is not gzipped through as it is, so this serves for pipes too. */
static int unpack_into(gzFile packed, int copy, struct error *err)
{
    char chunk[1 << 16];
    size_t total = 0;
    int got, code;

    while ((got = gzread(packed, chunk, sizeof chunk)) > 0) {
        if ((total += (size_t)got) > LIMIT_UNPACKED_BYTES)
            return too_large(err, "piped or gzipped input; unpack it into a file",
                             LIMIT_UNPACKED_BYTES);
        if (fd_write_all(copy, chunk, (size_t)got) < 0)
            return error_errno(err, "cannot hold it in memory");
    }
    gzerror(packed, &code);
    if (code == Z_ERRNO)
        return error_errno(err, "cannot read it");
    if (code != Z_OK)
        return error_set(err, EINVAL, "this gzip file is %s; copy it again",
                         code == Z_BUF_ERROR ? "cut off" : "damaged");
    return 0;
}

static int unpack(int *fd, struct error *err)
{
    AUTO_CLOSE int copy = memfd_create("benchvet-import", MFD_CLOEXEC);
    gzFile packed = copy < 0 ? NULL : gzdopen(*fd, "rb");

    if (!packed)
        return error_errno(err, "cannot hold it in memory");

    int rc = unpack_into(packed, copy, err);
    gzclose(packed);
    *fd = descriptor_take(&copy);
    return rc;
}

int input_convert(int fd, const char *encoding, struct error *err)
{
    AUTO(strbuf) struct strbuf bytes = {0};
    const off_t offset = lseek(fd, 0, SEEK_CUR);
    const int rc =
        lseek(fd, 0, SEEK_SET) < 0 ? -errno : fd_read_all(fd, LIMIT_UNPACKED_BYTES, &bytes);

    if (rc == -EFBIG)
        return too_large(err, "text that is not UTF-8; save it as that", LIMIT_UNPACKED_BYTES);
    if (rc < 0 || lseek(fd, offset, SEEK_SET) < 0)
        return error_errno(err, "cannot read it");

    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return error_set(err, EINVAL, "there is no encoding '%s'; `iconv -l` lists them", encoding);

    size_t left = bytes.length, room = 3 * left;
    AUTO_FREE char *text = xmalloc(room);
    char *in = (char *)strbuf_text(&bytes), *out = text;
    /* A last character that is cut off is dropped. */
    const bool valid = iconv(converter, &in, &left, &out, &room) != (size_t)-1 || errno == EINVAL;
    iconv_close(converter);
    if (!valid)
        return error_set(err, EINVAL, "it is not in %s; " NAME_THE_ENCODING, encoding);

    AUTO_CLOSE int copy = memfd_create("benchvet-import", MFD_CLOEXEC);
    if (copy < 0 || fd_write_all(copy, text, (size_t)(out - text)) < 0)
        return error_errno(err, "cannot hold it in memory");
    return descriptor_take(&copy);
}

static bool starts_with(int fd, const char *magic)
{
    char start[8] = "";

    return pread(fd, start, sizeof start - 1, 0) > 0 && text_starts(start, magic);
}

int input_prepare(int *fd, const struct stat *status, const char *encoding, struct error *err)
{
    if (status->st_size > LIMIT_FILE_BYTES)
        return too_large(err, "a file; split it", LIMIT_FILE_BYTES);

    const int rc = !S_ISREG(status->st_mode) || starts_with(*fd, "\x1f\x8b") ? unpack(fd, err) : 0;
    if (rc < 0)
        return rc;
    if (starts_with(*fd, "\xd0\xcf\x11\xe0") || starts_with(*fd, "PK\3\4"))
        return error_set(err, EINVAL,
                         "it is a workbook or an archive; save it as CSV, or unpack it");
    /* PowerShell's `>` and Excel's "Unicode text" write UTF-16. */
    if (!encoding && (starts_with(*fd, "\xff\xfe") || starts_with(*fd, "\xfe\xff")))
        encoding = "UTF-16";
    return encoding ? input_convert(*fd, encoding, err) : descriptor_take(fd);
}
