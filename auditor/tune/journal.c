#include "auditor/tune/journal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/parse.h"
#include "core/base/text.h"

#define FOLDER_NAME "benchvet"
#define FILE_NAME "tune.journal"
#define DRAFT_NAME "tune.journal.new"
#define GUARD_NAME "tune.lock"

enum {
    JOURNAL_LIMIT_BYTES = 64 << 20
};

void journal_clear(struct journal *journal)
{
    journal_cut(journal, 0);
    descriptor_drop(&journal->folder_fd);
    descriptor_drop(&journal->guard_fd);
    free(journal->entries);
}

static bool add_entry(struct journal *journal, const char *path, const char *value)
{
    enum knob knob;

    if (!knob_find(path, &knob))
        return false;
    *ARRAY_PUSH(journal->entries, journal->count) =
        (struct journal_entry){knob, xstrdup(path), xstrdup(value)};
    return true;
}

static bool parse_line(struct journal *journal, char *line)
{
    char *value = strchr(line, ' ');

    if (!value || !value[1])
        return false;
    *value++ = '\0';
    if (!text_equal(line, "held"))
        return add_entry(journal, line, value);
    journal->held_from = journal->count;
    return parse_i64(value, &journal->holder_pid) && journal->holder_pid > 0;
}

int journal_read(struct journal *journal, const struct sysroot *root, struct error *err)
{
    AUTO_CLOSE int fd = sysroot_descriptor(root, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, JOURNAL_PATH);
    AUTO(strbuf) struct strbuf text = {0};
    size_t number = 1;

    if (fd < 0 && errno == ENOENT)
        return 0;
    if (fd < 0 || (errno = -fd_read_all(fd, JOURNAL_LIMIT_BYTES, &text)) != 0)
        return error_errno(err, "cannot read /" JOURNAL_PATH);

    /* A last line without its end was cut short, so its knob was never written. */
    for (char *line = text.data, *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        if (!parse_line(journal, line))
            return error_set(err, EINVAL,
                             "/" JOURNAL_PATH ":%zu: not a setting that benchvet tunes; "
                             "remove that line, or reboot to reset every setting",
                             number);
        number++;
    }
    return 0;
}

static int open_folder(struct journal *journal, const struct sysroot *root, struct error *err)
{
    AUTO_CLOSE int run = sysroot_descriptor(root, O_PATH | O_DIRECTORY, "run");
    struct stat status;

    if (run < 0 || (mkdirat(run, FOLDER_NAME, 0755) < 0 && errno != EEXIST))
        return error_errno(err, "cannot create /run/" FOLDER_NAME " for the journal");
    journal->folder_fd = openat(run, FOLDER_NAME, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (journal->folder_fd < 0 || fstat(journal->folder_fd, &status) < 0)
        return error_errno(err, "cannot open /run/" FOLDER_NAME " for the journal");
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(err, EPERM,
                         "others can write to /run/" FOLDER_NAME
                         ", so no journal in it can be trusted; remove it");
    /* Whatever the umask, an ordinary user's audit must be able to look. */
    if (fchmod(journal->folder_fd, 0755) < 0)
        return error_errno(err, "cannot make /run/" FOLDER_NAME " readable");
    return 0;
}

static int take_guard(struct journal *journal, int64_t patience_ns, struct error *err)
{
    const int64_t deadline_ns = clock_monotonic_ns() + patience_ns;

    /* Private, or any user could lock it and so prevent restoring. */
    journal->guard_fd =
        openat(journal->folder_fd, GUARD_NAME, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (journal->guard_fd < 0)
        return error_errno(err, "cannot open /run/" FOLDER_NAME "/" GUARD_NAME);
    while (flock(journal->guard_fd, LOCK_EX | LOCK_NB) < 0) {
        if (clock_monotonic_ns() >= deadline_ns)
            return error_set(err, EBUSY,
                             "another benchvet is tuning this machine, perhaps for a run with "
                             "`--tune`; try again when it has ended");
        clock_sleep_ns(20 * NS_PER_MS);
    }
    return 0;
}

int journal_open(struct journal *journal, const struct sysroot *root, int64_t patience_ns,
                 struct error *err)
{
    int rc = open_folder(journal, root, err);

    if (rc == 0)
        rc = take_guard(journal, patience_ns, err);
    if (rc == 0)
        rc = journal_read(journal, root, err);
    if (rc == 0)
        rc = journal_save(journal, err); /* so that nothing is appended to half a line */
    return rc;
}

struct journal_entry *journal_find(const struct journal *journal, size_t from, const char *path)
{
    for (size_t i = from; i < journal->count; i++) {
        if (text_equal(journal->entries[i].path, path))
            return &journal->entries[i];
    }
    return NULL;
}

static void format_entries(const struct journal *journal, size_t from, size_t to,
                           struct strbuf *text)
{
    for (size_t i = from; i < to; i++)
        strbuf_printf(text, "%s %s\n", journal->entries[i].path, journal->entries[i].value);
}

/* Not synced: the settings end with the kernel, and while that runs it has the data. */
static int write_text(const struct journal *journal, const char *name, int flags,
                      const struct strbuf *text, struct error *err)
{
    AUTO_CLOSE int fd =
        openat(journal->folder_fd, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC | flags, 0644);

    if (fd < 0 || fchmod(fd, 0644) < 0 ||
        (errno = -fd_write_all(fd, strbuf_text(text), text->length)) != 0 ||
        close(descriptor_take(&fd)) < 0)
        return error_errno(err, "cannot write /" JOURNAL_PATH);
    return 0;
}

int journal_append(struct journal *journal, const struct pairs *saves, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    const size_t before = journal->count;

    for (size_t i = 0; i < saves->count; i++) {
        const struct pair *save = &saves->items[i];

        if (!journal_find(journal, journal->held_from, save->key) &&
            !add_entry(journal, save->key, save->value))
            return error_set(err, EINVAL, "/%s is not a setting that benchvet tunes", save->key);
    }
    format_entries(journal, before, journal->count, &text);
    return text.length ? write_text(journal, FILE_NAME, O_APPEND, &text, err) : 0;
}

void journal_cut(struct journal *journal, size_t count)
{
    while (journal->count > count) {
        journal->count--;
        free(journal->entries[journal->count].path);
        free(journal->entries[journal->count].value);
    }
}

int journal_save(const struct journal *journal, struct error *err)
{
    AUTO(strbuf) struct strbuf text = {0};
    const int folder = journal->folder_fd;

    format_entries(journal, 0, journal->held_from, &text);
    if (journal->holder_pid)
        strbuf_printf(&text, "held %" PRId64 "\n", journal->holder_pid);
    format_entries(journal, journal->held_from, journal->count, &text);
    if (text.length == 0)
        return unlinkat(folder, FILE_NAME, 0) < 0 && errno != ENOENT
                   ? error_errno(err, "cannot remove /" JOURNAL_PATH)
                   : 0;

    const int rc = write_text(journal, DRAFT_NAME, O_TRUNC, &text, err);
    if (rc == 0 && renameat(folder, DRAFT_NAME, folder, FILE_NAME) < 0)
        return error_errno(err, "cannot replace /" JOURNAL_PATH);
    return rc;
}
