#include "db/transfer.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "db/baselines.h"
#include "db/lookup.h"
#include "db/renames.h"
#include "db/runs.h"
#include "db/timeline.h"

/*
 * Both histories are within a transaction, where a failure is kept (see sql.h); so the calls here
 * take no error, and the ends of the transactions report it.
 */
struct move {
    struct history *source, *target;
    struct transfer *transfer;
    struct pairs twins; /* the ids of duplicate imports: the source's, and the target's */
};

static bool going_well(const struct move *move)
{
    return move->source->rc == 0 && move->target->rc == 0;
}

static void copy_timeline(struct move *move, const struct timeline_filter *filter)
{
    AUTO(events) struct events events = {0};
    AUTO(machine_samples) struct machine_samples samples = {0};

    timeline_events(move->source, filter, &events, NULL);
    timeline_samples(move->source, filter, &samples, NULL);
    if (going_well(move))
        timeline_append(
            move->target,
            &(struct timeline_batch){.host = filter->host, .events = &events, .samples = &samples},
            NULL);
}

/* The id under which the target has a run of the source, if it has it. */
static const char *target_id(const struct move *move, const char *id)
{
    const char *twin = pairs_get(&move->twins, id);

    return twin ? twin : id;
}

static void add_run(struct move *move, struct run *run)
{
    struct transfer *transfer = move->transfer;
    const struct strlist *earlier = &run->against.base_runs;

    for (size_t i = 0; i < earlier->count; i++)
        text_set(&earlier->items[i], target_id(move, earlier->items[i]));
    if (run->analysis == ANALYSIS_NONE)
        transfer->analyse(run);
    run->foreign = true;
    run_store(move->target, run);
    transfer->added++;
    strlist_add_once(&transfer->projects, run_project(run));
}

/* A copy of a history that was taken during a run has that run as interrupted: the end is news. */
static bool target_has(const struct move *move, const char *id)
{
    static const char finished[] =
        "SELECT status IN ('complete', 'failed') FROM stored_run WHERE id = ?";

    return run_key(move->target, id) && (sql_run(move->target, finished, VALUES(sql_text(id))) ||
                                         !sql_run(move->source, finished, VALUES(sql_text(id))));
}

static const char *target_project(const struct move *move, const char *theirs)
{
    return move->transfer->project ? move->transfer->project : theirs;
}

#define PRUNED_AS "FROM stored_pruned WHERE id = ? OR (content = ? AND project = ?)"

/* Whether the target has pruned the run. With `revive`, that record is deleted instead. */
static bool target_pruned(const struct move *move, const struct run *run)
{
    return sql_run(
        move->target, move->transfer->revive ? "DELETE " PRUNED_AS : "SELECT 1 " PRUNED_AS,
        VALUES(sql_text(run->id), sql_text(run->kind == KIND_IMPORT ? run->experiment.hex : NULL),
               sql_text(run_project(run))));
}

/* Gives the run, for the caller to free, if it was added. */
static struct run *copy_run(struct move *move, const char *id, bool imports_once)
{
    struct transfer *transfer = move->transfer;
    SCOPED(run) run = NULL;
    AUTO_FREE char *twin = NULL;

    if (target_has(move, id)) {
        transfer->duplicates++;
        return NULL;
    }
    if (history_load(move->source, id, &run, NULL) < 0)
        return NULL;
    if (transfer->project)
        text_set(&run->project, transfer->project);
    if (run->kind == KIND_IMPORT && imports_once)
        history_previous(move->target, run, &twin, NULL);
    if (twin) {
        pairs_set(&move->twins, id, twin);
        transfer->duplicates++;
    } else if (target_pruned(move, run)) {
        transfer->pruned++;
    } else if (run->status == RUN_RUNNING) {
        transfer->running++;
    } else {
        add_run(move, run);
        return TAKE(run);
    }
    return NULL;
}

static bool same_ids(const struct strlist *a, const struct strlist *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!strlist_contains(b, a->items[i]))
            return false;
    return a->count == b->count;
}

/* Only if the target has all of its runs: with fewer, the name would mean something else. */
static void copy_baseline(struct move *move, const struct baseline *theirs)
{
    const char *project = target_project(move, theirs->project);
    AUTO(strlist) struct strlist ids = {0}, ours = {0};

    for (size_t i = 0; i < theirs->ids.count; i++) {
        const char *id = target_id(move, theirs->ids.items[i]);

        if (!run_key(move->target, id))
            return;
        strlist_add_once(&ids, id);
    }
    baseline_ids(move->target, project, theirs->name, &ours);
    if (ours.count == 0) {
        baseline_store(move->target,
                       &(struct baseline){(char *)project, theirs->name, theirs->named_ns, ids},
                       NULL);
        move->transfer->baselines_added++;
    } else if (!same_ids(&ours, &ids)) {
        strlist_add(&move->transfer->baselines_kept, theirs->name);
    }
}

static void copy_baselines(struct move *move)
{
    AUTO(baselines) struct baselines baselines = {0};

    baselines_list(move->source, NULL, &baselines, NULL);
    for (size_t i = 0; i < baselines.count && going_well(move); i++)
        copy_baseline(move, &baselines.items[i]);
}

static void copy_renames(struct move *move, const char *project)
{
    AUTO(pairs) struct pairs renames = {0};

    renames_list(move->source, project, &renames, NULL);
    for (size_t i = 0; i < renames.count; i++)
        rename_adopt(move->target, target_project(move, project), renames.items[i].key,
                     renames.items[i].value);
}

/* A run that the target still has stays: pruning one history removes nothing from another. */
static void copy_pruned(struct move *move, const char *project)
{
    struct rows rows =
        sql_query(move->source, "SELECT id, content FROM stored_pruned WHERE project = ?",
                  VALUES(sql_text(project)));

    while (rows_next(rows) && going_well(move))
        sql_run(move->target,
                "INSERT OR IGNORE INTO stored_pruned (id, project, content) SELECT ?1, ?2, ?3"
                " WHERE NOT EXISTS (SELECT 1 FROM stored_run WHERE id = ?1)",
                VALUES(sql_text(rows_text(rows, 0)), sql_text(target_project(move, project)),
                       sql_text(rows_text(rows, 1))));
}

/* Whether the source has no finished run of the project beyond the number that were added. */
static bool moved_whole(const struct move *move, const char *project)
{
    const int64_t added = sql_run(move->target, "SELECT count(*) FROM stored_run WHERE project = ?",
                                  VALUES(sql_text(project)));

    return !sql_run(
        move->source,
        "SELECT 1 FROM stored_run WHERE project = ? AND status <> 'running' LIMIT 1 OFFSET ?",
        VALUES(sql_text(project), sql_integer(added)));
}

/* A failure of either side rolls the target back. */
static int finish(struct move *move, struct error *err)
{
    int rc = sql_end(move->source, err);

    pairs_clear(&move->twins);
    if (rc < 0)
        sql_fail(move->target, -rc, "%s", err ? err->message : "");
    return sql_end(move->target, err);
}

/* Reads all that would be added, so that damage shows before anything is. */
static void inspect(struct move *move, const struct strlist *ids)
{
    AUTO_FREE char *soundness = sql_string(move->source, "PRAGMA quick_check(1)", NULL);
    AUTO(baselines) struct baselines baselines = {0};
    AUTO(events) struct events events = {0};
    AUTO(machine_samples) struct machine_samples samples = {0};

    if (!text_equal(soundness, "ok"))
        sql_fail_damaged(move->source, "some of its pages are unreadable");
    for (size_t i = 0; i < ids->count && going_well(move); i++) {
        SCOPED(run) run = NULL;

        if (!target_has(move, ids->items[i]))
            history_load(move->source, ids->items[i], &run, NULL);
    }
    baselines_list(move->source, NULL, &baselines, NULL);
    timeline_events(move->source, &(struct timeline_filter){0}, &events, NULL);
    timeline_samples(move->source, &(struct timeline_filter){0}, &samples, NULL);
}

int transfer_merge(struct history *history, const char *path, struct transfer *transfer,
                   struct error *err)
{
    SCOPED(history) source = NULL;
    AUTO(strlist) struct strlist ids = {0}, hosts = {0}, projects = {0};
    int rc = access(path, R_OK) < 0 ? error_errno(err, "cannot read %s", path)
                                    : history_open(path, HISTORY_READ, &source, err);

    if (rc < 0)
        return rc;
    if (!source->exists)
        return error_set(err, EINVAL,
                         "%s is empty, not a benchvet history; `benchvet export` writes one", path);

    struct move move = {.source = source, .target = history, .transfer = transfer};
    sql_begin(source, READING);
    sql_strings(source, "SELECT id FROM stored_run ORDER BY key", NULL, &ids);
    inspect(&move, &ids);

    sql_begin(history, WRITING);

    const int64_t first_key = sql_run(history, "SELECT max(key) FROM stored_run", NULL) + 1;
    for (size_t i = 0; i < ids.count && going_well(&move); i++) {
        run_free(copy_run(&move, ids.items[i], true));
        sql_take_turns(history);
    }
    copy_baselines(&move);
    sql_strings(source, "SELECT project FROM stored_rename UNION SELECT project FROM stored_pruned",
                NULL, &projects);
    for (size_t i = 0; i < projects.count; i++) {
        copy_renames(&move, projects.items[i]);
        copy_pruned(&move, projects.items[i]);
    }
    for (size_t i = 0; i < transfer->projects.count; i++)
        renames_join_alike(history, transfer->projects.items[i], first_key);
    sql_strings(source,
                "SELECT host FROM stored_event UNION SELECT host FROM stored_machine_sample", NULL,
                &hosts);
    for (size_t i = 0; i < hosts.count && going_well(&move); i++) {
        copy_timeline(&move, &(struct timeline_filter){.host = hosts.items[i]});
        sql_take_turns(history);
    }
    return finish(&move, err);
}

static int check_destination(const struct history *history, const char *path, bool replace,
                             struct error *err)
{
    struct stat theirs;

    if (text_equal(path, "-") || (stat(path, &theirs) == 0 && !S_ISREG(theirs.st_mode)))
        return error_set(err, EINVAL,
                         "a history cannot be written to %s; name a file, such as runs.db", path);
    if (stat(path, &theirs) < 0)
        return file_check_writable(path, err);
    if (file_is_same(history->path, path))
        return error_set(err, EINVAL, "%s is the history itself; name another file", path);
    if (theirs.st_size > 0 && !replace)
        return error_set(
            err, EEXIST,
            "%s exists; --force replaces it, and `benchvet merge --db %s FILE` adds to it", path,
            path);

    /* SQLite would take what another process left there for part of the new file. */
    AUTO_FREE char *log = xasprintf("%s-wal", path);
    if (stat(log, &theirs) == 0 && theirs.st_size > 0)
        return error_set(err, EBUSY, "%s is in use, or was not closed; name another file", path);
    return file_check_writable(path, err);
}

static bool is_interrupted(const struct transfer *transfer)
{
    return transfer->interrupted && transfer->interrupted();
}

static int write_export(struct history *history, const struct strlist *ids, const char *path,
                        struct transfer *transfer, struct error *err)
{
    AUTO(strlist) struct strlist ordered = {0};
    SCOPED(history) target = NULL;
    int rc = history_open(path, HISTORY_WRITE, &target, err);

    if (rc < 0)
        return rc;

    struct move move = {.source = history, .target = target, .transfer = transfer};
    /* Without a log it is one file, which can be read from a folder that cannot be written. */
    target->single_file = true;
    sql_begin(history, READING);
    sql_begin(target, WRITING);
    /* In the order of storing, so that `last` is the same run on both sides. */
    sql_strings(history,
                "SELECT r.id FROM json_each(?) JOIN stored_run r ON r.id = value ORDER BY r.key",
                VALUES(sql_ids(ids)), &ordered);
    for (size_t i = 0; i < ordered.count && going_well(&move) && !is_interrupted(transfer); i++) {
        SCOPED(run) run = copy_run(&move, ordered.items[i], false);
        struct timeline_filter span;

        if (run && timeline_span_of(run, &span))
            copy_timeline(&move, &span);
    }
    copy_baselines(&move);
    for (size_t i = 0; i < transfer->projects.count; i++) {
        const char *project = transfer->projects.items[i];

        copy_renames(&move, project);
        if (moved_whole(&move, project))
            copy_pruned(&move, project);
    }
    return finish(&move, err);
}

int transfer_export(struct history *history, const struct strlist *ids, const char *path,
                    bool replace, struct transfer *transfer, struct error *err)
{
    AUTO_FREE char *final = path_resolved(path);
    AUTO_FREE char *draft = xasprintf("%s.%08" PRIx32, final, (uint32_t)random_entropy());
    int rc = check_destination(history, path, replace, err);

    if (rc < 0)
        return rc;
    rc = write_export(history, ids, draft, transfer, err);
    /* The draft's name means nothing to the user, and neither does the advice for a history. */
    if (rc < 0 && err && strstr(err->message, draft))
        error_set(err, -rc, "cannot write %s: %s; check the room on its disk, or name another file",
                  path, strerror(-rc));
    if (rc == 0 && is_interrupted(transfer))
        rc = error_set(err, EINTR, "interrupted, so %s was not written", path);
    if (rc == 0 && transfer->added == 0)
        rc = error_set(err, EBUSY, "nothing to export: the run is still being measured");
    if (rc == 0 && rename(draft, final) < 0)
        rc = error_errno(err, "cannot write %s", path);
    if (rc < 0)
        unlink(draft);
    return rc;
}

void transfer_clear(struct transfer *transfer)
{
    strlist_clear(&transfer->baselines_kept);
    strlist_clear(&transfer->projects);
}
