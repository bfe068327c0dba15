/* A history that is deleted, or replaced by a backup, while a run holds a handle of it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/files.h"
#include "db/sql.h"
#include "tests/unit/support/stored.h"

struct paths {
    char *history, *backup;
};

static void paths_clear(struct paths *paths)
{
    free(paths->history);
    free(paths->backup);
}

static struct paths make_histories(const struct scratch *scratch)
{
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(history) backup = stored_open(scratch, "backup.db", HISTORY_WRITE);

    free(stored_add(history, stored_plain_run("old", 1, 1)));
    free(stored_add(backup, stored_plain_run("backup", 2, 2)));
    return (struct paths){xstrdup(history_path(history)), xstrdup(history_path(backup))};
}

static void assert_holds(const char *path, const char *names)
{
    AUTO_FREE char *integrity = stored_sql(path, "PRAGMA integrity_check");
    AUTO_FREE char *found = stored_sql(path, "SELECT name FROM stored_benchmark ORDER BY name");

    assert_string_equal(integrity, "ok\n");
    assert_string_equal(found, names);
}

static void move_backup(const struct paths *paths)
{
    assert_int_equal(rename(paths->backup, paths->history), 0);
}

static void copy_backup(const struct paths *paths)
{
    AUTO(strbuf) struct strbuf bytes = {0};
    FILE *file = fopen(paths->history, "w");

    assert_non_null(file);
    assert_int_equal(file_read(paths->backup, 1 << 24, &bytes, NULL), 0);
    assert_int_equal(fwrite(bytes.data, 1, bytes.length, file), bytes.length);
    assert_int_equal(fclose(file), 0);
}

static void delete_all(const struct paths *paths)
{
    AUTO_FREE char *claims = xasprintf("%s-running", paths->history);

    assert_int_equal(unlink(paths->history) | unlink(claims), 0);
}

TEST(a_run_ends_up_in_the_file_that_is_at_the_path)
{
    static const struct {
        void (*disturb)(const struct paths *paths);
        const char *after;
    } cases[] = {
        {move_backup, "backup\nlive\n"}, {copy_backup, "backup\nlive\n"}, {delete_all, "live\n"}};

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        SCOPED(scratch) scratch = scratch_new();
        AUTO(paths) struct paths paths = make_histories(scratch);
        SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
        SCOPED(run) run = stored_plain_run("live", 3, 3);
        SCOPED(run) stored = NULL;
        struct error err;

        assert_ok(history_checkpoint(history, run, false, &err));
        cases[i].disturb(&paths);
        if (cases[i].disturb != delete_all)
            assert_holds(paths.history, "backup\n");
        assert_ok(history_checkpoint(history, run, false, &err));
        assert_ok(history_load(history, run->id, &stored, &err));
        assert_int_equal(stored->status, RUN_RUNNING);
        assert_ok(history_store(history, run, &err));
        assert_holds(paths.history, cases[i].after);
    }
}

TEST(a_backup_that_is_moved_in_during_a_write_stays_whole)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(paths) struct paths paths = make_histories(scratch);
    struct history *history = stored_open(scratch, "h.db", HISTORY_WRITE_BRIEFLY);
    SCOPED(run) run = stored_plain_run("live", 3, 3);
    struct error err;

    sql_begin(history, WRITING);
    assert_ok(history_store(history, run, &err));
    move_backup(&paths);
    assert_int_equal(sql_end(history, &err), -ESTALE);
    history_free(history);
    assert_holds(paths.history, "backup\n");
}

TEST(another_file_at_the_path_is_refused_and_left_alone)
{
    SCOPED(scratch) scratch = scratch_new();
    AUTO(paths) struct paths paths = make_histories(scratch);
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_WRITE);
    SCOPED(run) run = stored_plain_run("live", 3, 3);
    AUTO(strbuf) struct strbuf bytes = {0};
    struct error err;

    assert_ok(file_replace(paths.history, "notes", 5, &err));
    assert_int_equal(history_store(history, run, &err), -EBADMSG);
    assert_ok(file_read(paths.history, 100, &bytes, &err));
    assert_string_equal(bytes.data, "notes");
    move_backup(&paths);
    assert_ok(history_store(history, run, &err));
    assert_holds(paths.history, "backup\nlive\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_ends_up_in_the_file_that_is_at_the_path),
        cmocka_unit_test(a_backup_that_is_moved_in_during_a_write_stays_whole),
        cmocka_unit_test(another_file_at_the_path_is_refused_and_left_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
