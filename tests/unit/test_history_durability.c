/*
 * Kills and full disks, at a chosen write: SQLite's system calls are replaced by ones that count.
 * So the points are the same on every machine, and lie within commits and checkpoints.
 */
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "auditor/analysis/history/select.h"
#include "auditor/analysis/run/analysis.h"
#include "core/base/files.h"
#include "core/base/random.h"
#include "db/prune.h"
#include "db/sql.h"
#include "db/transfer.h"
#include "tests/unit/support/stored.h"

enum {
    KILLS = 200,
    FULL_DISKS = 40,
    RUNS = 6,
    OLD = RUNS / 2, /* so many are there before a job; the others come by storing or merging */
};

/* Shared with the child. */
static struct progress {
    long writes, fatal_write;
    bool disk_full;      /* instead of a kill */
    bool reported[RUNS]; /* as stored, or as removed */
} * progress;

static struct scratch *scratch;
static struct run *runs[RUNS];
static struct strbuf old_history;
static struct history *working;

static ssize_t counted_write(int fd, const void *bytes, size_t length, off_t offset)
{
    if (++progress->writes < progress->fatal_write || !progress->fatal_write)
        return pwrite(fd, bytes, length, offset);
    if (!progress->disk_full)
        raise(SIGKILL);
    errno = ENOSPC;
    return -1;
}

static int store_job(struct history *history, struct error *err)
{
    int rc = 0;

    for (size_t i = OLD; i < RUNS && rc == 0; i++) {
        history_checkpoint(history, runs[i], false, NULL);
        rc = history_store(history, runs[i], err);
        progress->reported[i] = rc == 0;
    }
    return rc;
}

/* Ends the merge's turn after each run, as a long merge does now and then. */
static void analyse_slowly(struct run *run)
{
    run_analyse(run);
    working->began_ns = 0;
}

static int merge_job(struct history *history, struct error *err)
{
    AUTO_FREE char *source = scratch_path(scratch, "source.db");
    AUTO(transfer) struct transfer transfer = {.analyse = analyse_slowly};

    working = history;

    int rc = transfer_merge(history, source, &transfer, err);
    for (size_t i = OLD; i < RUNS; i++)
        progress->reported[i] = rc == 0;
    return rc;
}

static int prune_job(struct history *history, struct error *err)
{
    AUTO(strlist) struct strlist ids = {0};
    AUTO(pruning) struct pruning pruning = {0};

    strlist_add(&ids, runs[1]->id);
    strlist_add(&ids, runs[2]->id);

    int rc = prune_runs(history, &ids, false, &pruning, err);
    progress->reported[1] = progress->reported[2] = rc == 0;
    return rc;
}

static const struct job {
    int (*perform)(struct history *history, struct error *err);
    bool from_nothing, removes;
} jobs[] = {{.perform = store_job},
            {.perform = store_job, .from_nothing = true},
            {.perform = merge_job},
            {.perform = prune_job, .removes = true}};

static void reset_history(const struct job *job, const char *path)
{
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};

    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        AUTO_FREE char *file = xasprintf("%s%s", path, endings[i]);

        unlink(file);
    }
    if (!job->from_nothing) {
        FILE *file = fopen(path, "w");

        assert_non_null(file);
        assert_int_equal(fwrite(old_history.data, 1, old_history.length, file), old_history.length);
        assert_int_equal(fclose(file), 0);
    }
}

/* Gives the child's wait status: 0, or 1 << 8 after an error that names the history. */
static int attempt(const struct job *job, const char *path, long fatal_write, bool disk_full)
{
    int status;

    reset_history(job, path);
    *progress = (struct progress){.fatal_write = fatal_write, .disk_full = disk_full};

    pid_t child = fork();
    if (child == 0) {
        sqlite3_vfs *system = sqlite3_vfs_find(NULL);
        struct history *history = NULL;
        struct error err;

        system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)counted_write);
        system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)counted_write);

        int rc = history_open(path, HISTORY_WRITE, &history, &err);
        if (rc == 0)
            rc = job->perform(history, &err);
        history_free(history);
        _exit(rc == 0 ? 0 : strstr(err.message, "h.db") && !strstr(err.message, "damaged") ? 1 : 2);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void check_run(struct history *history, const struct job *job, size_t index)
{
    bool was_there = index < OLD && !job->from_nothing, reported = progress->reported[index];
    SCOPED(run) run = NULL;
    struct error err;
    int rc = select_id(history, runs[index]->id, &run, &err);

    if (rc == -ENOENT) {
        assert_true(job->removes ? index != 0 : !was_there && !reported);
        return;
    }
    assert_ok(rc);
    assert_false(job->removes && reported);
    if (run->status == RUN_INTERRUPTED && !was_there && !reported) {
        /* Only its checkpoint got through. */
        assert_int_equal(run->judgement.gate.cause, CAUSE_INCOMPLETE);
        run->status = RUN_COMPLETE;
        run_analyse(run);
    }
    run->foreign = false;
    assert_runs_equal(run, runs[index]);
}

static void check_history(const struct job *job, const char *path)
{
    SCOPED(history) history = stored_open(scratch, "h.db", HISTORY_READ);

    for (size_t i = 0; i < RUNS; i++)
        check_run(history, job, i);

    AUTO_FREE char *integrity = stored_sql(path, "PRAGMA integrity_check");
    assert_string_equal(integrity, "ok\n");
}

static void interrupt_jobs(int times, bool disk_full)
{
    AUTO_FREE char *path = scratch_path(scratch, "h.db");
    struct random random = {2026};

    for (const struct job *job = jobs; job < jobs + ARRAY_LEN(jobs); job++) {
        assert_int_equal(attempt(job, path, 0, false), 0);
        check_history(job, path);

        const uint64_t writes = (uint64_t)progress->writes;
        int failures = 0;
        assert_true(writes > 20);
        for (int i = 0; i < times / (int)ARRAY_LEN(jobs); i++) {
            int status = attempt(job, path, 1 + (long)random_below(&random, writes), disk_full);

            /* Once the log holds everything, a failure to copy it into the file loses nothing. */
            assert_true(disk_full ? status == 0 || status == 1 << 8 : status == SIGKILL);
            failures += status != 0;
            check_history(job, path);
        }
        assert_true(failures > 0);
    }
}

TEST(a_kill_loses_nothing_that_was_reported)
{
    interrupt_jobs(KILLS, false);
}

TEST(a_full_disk_is_reported_and_loses_nothing)
{
    interrupt_jobs(FULL_DISKS, true);
}

static int at_once(void)
{
    return SIGINT;
}

static void an_interrupted_export_leaves_no_file(__attribute__((unused)) void **state)
{
    SCOPED(scratch) source = scratch_new();
    SCOPED(scratch) target = scratch_new();
    SCOPED(history) history = stored_open(source, "history.db", HISTORY_WRITE);
    AUTO_FREE char *path = scratch_path(target, "out.db");
    AUTO(transfer) struct transfer transfer = {.analyse = run_analyse, .interrupted = at_once};
    AUTO(strlist) struct strlist ids = {0}, left = {0};
    struct error err;

    strlist_add_owned(&ids, stored_add(history, stored_plain_run("a", 1, 1)));
    assert_int_equal(transfer_export(history, &ids, path, false, &transfer, &err), -EINTR);
    assert_ok(folder_list(target->path, &left, &err));
    assert_int_equal(left.count, 0);
}

static int set_up(__attribute__((unused)) void **state)
{
    scratch = scratch_new();
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    struct history *old = stored_open(scratch, "old.db", HISTORY_WRITE);
    SCOPED(history) source = stored_open(scratch, "source.db", HISTORY_WRITE);
    AUTO_FREE char *path = xstrdup(history_path(old));
    int rc = 0;
    for (size_t i = 0; i < RUNS; i++) {
        runs[i] = stored_rich_run();
        snprintf(runs[i]->id, sizeof runs[i]->id, "%024zx", i + 1);
        run_analyse(runs[i]); /* its judgement names it */
        if (i == 1) {         /* so large that the file shrinks without it */
            free(runs[i]->note);
            runs[i]->note = xasprintf("%80000s", "large");
        }
        runs[i]->analysis = i < OLD ? ANALYSIS_WHOLE : ANALYSIS_NONE;
        rc |= history_store(i < OLD ? old : source, runs[i], NULL);
        runs[i]->analysis = ANALYSIS_WHOLE;
    }
    history_free(old);
    return rc | file_read(path, 1 << 24, &old_history, NULL);
}

static int tear_down(__attribute__((unused)) void **state)
{
    for (size_t i = 0; i < RUNS; i++)
        run_free(runs[i]);
    strbuf_clear(&old_history);
    scratch_free(scratch);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupted_export_leaves_no_file),
        cmocka_unit_test(a_kill_loses_nothing_that_was_reported),
        cmocka_unit_test(a_full_disk_is_reported_and_loses_nothing),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
