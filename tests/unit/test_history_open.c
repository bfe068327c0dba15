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

    assert_false(history->exists);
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

/* A closed history of three runs in format 2. Gives its path. */
static char *older(const struct scratch *scratch)
{
    AUTO(strbuf) struct strbuf script = {0};
    char *path = scratch_path(scratch, "h.db");
    struct error err;

    assert_ok(file_read("tests/fixtures/history/version-2.sql", 1 << 24, &script, &err));
    free(stored_sql(path, script.data));
    return path;
}

TEST(an_older_history_is_migrated_by_a_writer_but_not_by_a_reader)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = older(scratch);
    const struct digest before = content_of(path);
    struct history *history = stored_open(scratch, "h.db", HISTORY_READ);

    assert_int_equal(count_runs(history), 3);
    history_free(history);
    assert_string_equal(content_of(path).hex, before.hex);

    history_free(stored_open(scratch, "h.db", HISTORY_WRITE));
    AUTO_FREE char *rows =
        stored_sql(path, "SELECT count(*), (SELECT count(*) FROM results) FROM stored_judgement");
    assert_string_equal(rows, "2|6\n");

    AUTO_FREE char *version = stored_sql(path, "PRAGMA user_version");
    assert_int_equal(strtol(version, NULL, 10), schema_version);

    AUTO_FREE char *next = xasprintf("PRAGMA user_version = %d", schema_version + 1);
    free(stored_sql(path, next));
    assert_refused(path, "newer benchvet");
}

TEST(a_failed_migration_changes_nothing)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO_FREE char *path = older(scratch);

    /* The step comes to this column only after it has changed other tables. */
    free(stored_sql(path, "ALTER TABLE stored_benchmark ADD COLUMN judged_by TEXT"));
    assert_refused(path, "is damaged");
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
