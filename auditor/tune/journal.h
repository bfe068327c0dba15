/*
 * The original values, in /run/benchvet/tune.journal: a line "PATH VALUE" each, written before the
 * knob is. A line "held PID" starts those that belong to `run --tune`. Like the settings, it does
 * not outlive a reboot.
 */
#pragma once

#include "auditor/tune/knobs.h"

#define JOURNAL_PATH "run/benchvet/tune.journal"

struct journal_entry {
    enum knob knob;
    char *path;
    char *value;
};

struct journal {
    struct journal_entry *entries;
    size_t count;
    int64_t holder_pid; /* 0 if no entries are held */
    size_t held_from;   /* the first of the held entries; 0 if there is no holder */
    int folder_fd;      /* -1 if it was only read */
    int guard_fd;
};

#define JOURNAL_EMPTY ((struct journal){.folder_fd = -1, .guard_fd = -1})

/* For looking only; needs no root. A missing journal is an empty one. */
int journal_read(struct journal *journal, const struct sysroot *root, struct error *err);

/* For changing: excludes every other tuner until cleared, waiting `patience_ns` for one to end. */
int journal_open(struct journal *journal, const struct sysroot *root, int64_t patience_ns,
                 struct error *err);

void journal_clear(struct journal *journal);

/* The first entry for `path` from index `from` on, or NULL. */
struct journal_entry *journal_find(const struct journal *journal, size_t from, const char *path);

/* Appends to the file those of `saves` (path to value) that have no entry from `held_from` on. */
int journal_append(struct journal *journal, const struct pairs *saves, struct error *err);

/* Forgets the entries from index `count` on. The file follows at the next journal_save. */
void journal_cut(struct journal *journal, size_t count);

/* Replaces the file in one step; removes it if there is nothing to keep. */
int journal_save(const struct journal *journal, struct error *err);
