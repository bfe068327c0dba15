/*
 * The history: an SQLite file of runs. Many processes may use one at once; a handle belongs to one
 * thread, and must not be carried across a fork. Every error names the file and a remedy.
 */
#pragma once

#include "core/base/error.h"
#include "core/model/run.h"

struct history;

enum history_mode {
    HISTORY_READ,          /* a missing file is not created, and reads as empty until reopened */
    HISTORY_WRITE,         /* each write goes to the file then at the path, or creates it; waits */
    HISTORY_WRITE_BRIEFLY, /* for one write, by those who retry later: gives EBUSY after 0.2 s */
    HISTORY_AMEND, /* for changes to stored runs: writes, but a missing file is as for reading */
};

/*
 * Refuses, leaving the file untouched, one that is damaged, another program's, from a newer
 * release, or (for writing) unwritable. An older one is migrated.
 */
int history_open(const char *path, enum history_mode mode, struct history **out, struct error *err);

void history_free(struct history *history);
DEFINE_SCOPED(history);

const char *history_path(const struct history *history);

/* Under HISTORY_READ: long statements ask `stop` now and then, and fail with EINTR unless 0. */
void history_stop_when(struct history *history, int (*stop)(void *context), void *context);

/*
 * Stores a run, whole or not at all, in place of any with its id, and makes it `last`. It is on
 * the disk when this returns. A NULL project is PROJECT_DEFAULT.
 */
int history_store(struct history *history, const struct run *run, struct error *err);

/* The same for several runs, in order, in one transaction. */
int history_store_all(struct history *history, const struct runs *runs, struct error *err);

/*
 * Saves a run that is still being measured, as running and unanalysed, at a cost that depends only
 * on the samples and executions added since the previous call. Once this handle is closed, or the
 * process dies, without a history_store, the run reads as interrupted.
 *
 * Pass `revised`, until a call succeeds, if earlier samples changed (were flagged as warmup, say).
 * It never waits long for another writer; after a failure, the next call catches up.
 */
int history_checkpoint(struct history *history, const struct run *run, bool revised,
                       struct error *err);

/* Sets a tag of a run that has ended or, if `tag` is NULL, its note; an empty note is none. */
int history_amend(struct history *history, const char *id, const char *tag, const char *text,
                  struct error *err);

/* By its whole id; ENOENT if there is none. select_id also completes its analysis. */
int history_load(struct history *history, const char *id, struct run **out, struct error *err);

/* Finds the secrets in all stored commands, as history_load does for one run's. */
int history_find_secrets(struct history *history, struct error *err);

/*
 * Stores the runs whose process was killed as interrupted and analysed, so that lists and views
 * show their figures. Where the file is read-only or busy it does nothing: they load either way.
 */
void history_settle(struct history *history, void (*analyse)(struct run *run));

/* Adds a run's facts, and the workload of a benchmark unless that is NULL, without the rest. */
int history_load_facts(struct history *history, const char *id, const char *benchmark,
                       struct facts *machine, struct facts *workload, struct error *err);
