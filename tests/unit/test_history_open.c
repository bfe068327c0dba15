#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "db/listing.h"
#include "db/schema.h"
#include "tests/unit/support/stored.h"

enum {
    NOBODY = 65534
};

static struct digest content_of(const char *path)
{
    AUTO(strbuf) struct strbuf bytes = {0};
    struct error err;

    assert_ok(file_read(path, 1 << 24, &bytes, &err));
    return digest_bytes(strbuf_text(&bytes), bytes.length);
}

static void assert_refused(const char *path, const char *cause)
{
    const struct digest before = content_of(path);

    for (enum history_mode mode = HISTORY_READ; mode <= HISTORY_WRITE; mode++) {
        struct history *history = NULL;
        struct error err;

        assert_true(history_open(path, mode, &history, &err) < 0);
        assert_contains(err.message, path);
        assert_contains(err.message, cause);
        assert_string_equal(content_of(path).hex, before.hex);
    }
}

/* A closed history of one run. Gives its path. */
static char *filled(const struct scratch *scratch)
{
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);

    free(stored_add(history, stored_rich_run()));
    return xstrdup(history_path(history));
}

static size_t count_runs(struct history *history)
{
    AUTO(run_list) struct run_list list = {0};

    return history_list(history, &(struct run_filter){0}, 0, SIZE_MAX, &list, NULL) < 0
               ? SIZE_MAX
               : list.count;
}

TEST(a_missing_history_reads_as_empty_and_is_not_created)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "none/h.db", HISTORY_READ);
    AUTO_FREE char *folder = scratch_path(scratch, "none");

    assert_false(history_exists(history));
    assert_int_equal(count_runs(history), 0);
    assert_int_equal(access(folder, F_OK), -1);
}

TEST(other_files_are_left_alone)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = scratch_path(scratch, "file");

    scratch_write(scratch, "file", "\n"); /* SQLite would take one byte for an empty database */
    assert_refused(path, "not a benchvet history");
    scratch_write(scratch, "file", "name,value\nparse,12\n");
    assert_refused(path, "not a benchvet history");
    unlink(path);
    free(stored_sql(path, "CREATE TABLE notes (text)"));
    assert_refused(path, "another program's");
}

/* Leaves what `sql` wrote in the log, as a crash would. */
static void write_to_log(const char *path, const char *sql)
{
    sqlite3 *db = NULL;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    assert_int_equal(sqlite3_exec(db, "PRAGMA journal_mode = WAL", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
}

TEST(a_pending_log_of_a_refused_file_is_not_applied)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *theirs = scratch_path(scratch, "theirs.db");
    AUTO_FREE char *newer = filled(scratch);

    write_to_log(theirs, "CREATE TABLE notes (text)");
    assert_refused(theirs, "another program's");
    write_to_log(newer, "PRAGMA user_version = 99");
    assert_refused(newer, "newer benchvet");
}

TEST(a_damaged_history_is_named_and_left_alone)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = filled(scratch);

    assert_int_equal(truncate(path, 20000), 0);
    assert_refused(path, "is damaged");
}

TEST(a_folder_is_no_history)
{
    SCOPED(scratch) scratch = scratch_new();
    struct history *history = NULL;
    struct error err;

    assert_int_equal(history_open(scratch->path, HISTORY_WRITE, &history, &err), -EINVAL);
    assert_contains(err.message, "a folder");
    assert_int_equal(history_open("/dev/null", HISTORY_READ, &history, &err), -EINVAL);
}

/* In a child, so that root can become a user whom permissions bind. */
static void assert_only_readable(const char *path)
{
    pid_t child = fork();
    int status;

    if (child == 0) {
        struct history *history = NULL;

        if (geteuid() == 0 && setuid(NOBODY) < 0)
            _exit(1);
        if (history_open(path, HISTORY_WRITE, &history, NULL) != -EACCES)
            _exit(2);
        _exit(history_open(path, HISTORY_READ, &history, NULL) == 0 && count_runs(history) == 1
                  ? 0
                  : 3);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(a_read_only_history_can_be_read)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = filled(scratch);
    AUTO_FREE char *log = xasprintf("%s-wal", path);

    assert_int_equal(chmod(path, 0444), 0);
    assert_int_equal(chmod(scratch->path, 0555), 0);
    assert_only_readable(path);

    /* Files that a reader left there would keep the owner from writing. */
    assert_int_equal(chmod(scratch->path, 0777), 0);
    assert_only_readable(path);
    assert_int_equal(access(log, F_OK), -1);
}

static const char *const step_2[] = {"ALTER TABLE stored_run ADD COLUMN colour TEXT",
                                     "UPDATE stored_run SET colour = 'green'", NULL};
static const char *const broken_step[] = {"DELETE FROM stored_run", "no SQL", NULL};

/* The current steps, and one more. The caller frees `steps`. */
static struct schema next_schema(const char *const *step)
{
    const char *const **steps = xcalloc((size_t)schema_current.version + 1, sizeof *steps);

    memcpy(steps, schema_current.steps, (size_t)schema_current.version * sizeof *steps);
    steps[schema_current.version] = step;
    return (struct schema){steps, schema_current.version + 1};
}

TEST(an_older_history_is_migrated_by_a_writer_but_not_by_a_reader)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = filled(scratch);
    const struct digest before = content_of(path);
    const struct schema next = next_schema(step_2);
    struct history *history = NULL;
    struct error err;

    assert_ok(history_open_as(&next, path, HISTORY_READ, &history, &err));
    assert_int_equal(count_runs(history), 1);
    history_free(history);
    assert_string_equal(content_of(path).hex, before.hex);

    assert_ok(history_open_as(&next, path, HISTORY_WRITE, &history, &err));
    history_free(history);
    AUTO_FREE char *rows =
        stored_sql(path, "SELECT colour, (SELECT count(*) FROM results) FROM stored_run");
    assert_string_equal(rows, "green|4\n");
    assert_refused(path, "newer benchvet");
    free((void *)next.steps);
}

TEST(a_failed_migration_changes_nothing)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = filled(scratch);
    const struct digest before = content_of(path);
    const struct schema next = next_schema(broken_step);
    struct history *history = NULL;

    assert_true(history_open_as(&next, path, HISTORY_WRITE, &history, NULL) < 0);
    assert_string_equal(content_of(path).hex, before.hex);
    free((void *)next.steps);
}

TEST(a_brief_writer_gives_up_while_readers_go_on)
{
    SCOPED(scratch) scratch = scratch_new();
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE_BRIEFLY);
    SCOPED(run) run = stored_plain_run("x", 1, 1);
    sqlite3 *other = NULL;
    struct error err;

    assert_int_equal(sqlite3_open(history_path(history), &other), SQLITE_OK);
    assert_int_equal(sqlite3_exec(other, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(history_store(history, run, &err), -EBUSY);
    assert_contains(err.message, "locked");
    assert_int_equal(history_checkpoint(history, run, false, &err), -EBUSY);
    assert_int_equal(count_runs(history), 0);
    sqlite3_close(other);
    assert_ok(history_store(history, run, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_history_reads_as_empty_and_is_not_created),
        cmocka_unit_test(other_files_are_left_alone),
        cmocka_unit_test(a_pending_log_of_a_refused_file_is_not_applied),
        cmocka_unit_test(a_damaged_history_is_named_and_left_alone),
        cmocka_unit_test(a_folder_is_no_history),
        cmocka_unit_test(a_read_only_history_can_be_read),
        cmocka_unit_test(an_older_history_is_migrated_by_a_writer_but_not_by_a_reader),
        cmocka_unit_test(a_failed_migration_changes_nothing),
        cmocka_unit_test(a_brief_writer_gives_up_while_readers_go_on),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
