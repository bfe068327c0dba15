/* Finding stored runs, and single figures of them, without loading them. */
#pragma once

#include "db/history.h"

/* All runs of the latest suite, in the order of its sections; unless a baseline has this name. */
#define SELECTOR_SUITE "suite"

/*
 * Adds the ids, unless they are there, that one word stands for: `last`, `last~N`, a baseline or
 * `suite` (several runs), an id or a unique prefix of one, of any project. ENOENT if it names none.
 */
int history_resolve(struct history *history, const char *project, const char *word,
                    struct strlist *out_ids, struct error *err);

/* Adds the latest run of each section of the suite with this id; NULL is the latest suite. */
int history_sections(struct history *history, const char *project, const char *suite,
                     struct strlist *out_ids, struct error *err);

/*
 * The id of the latest stored other run with the project, kind and `experiment` of `run`, for the
 * caller to free; NULL if there is none. For an import that is its duplicate, whatever its status;
 * otherwise it is the previous complete run of the same commands.
 */
int history_previous(struct history *history, const struct run *run, char **out_id,
                     struct error *err);

/* Adds the ids of the rules that a run failed, without loading it. */
int history_failed_rules(struct history *history, const char *id, struct strlist *out,
                         struct error *err);

/* One metric of one benchmark in another run. */
struct peer {
    char id[RUN_ID_LENGTH + 1];
    int64_t started_ns;
    int64_t conditions; /* of history_levels: equal for one benchmark under the same fingerprints */
    struct summary summary;
};

/* `{0}` is empty. */
struct peers {
    struct peer *items;
    size_t count;
};

/*
 * Adds the summaries of `metric` in up to `limit` other complete runs of the project in which a
 * benchmark of this name had the same three fingerprints and no failure, the newest first. None if
 * a fingerprint is missing.
 */
int history_peers(struct history *history, const struct run *run, const struct benchmark *benchmark,
                  const struct metric *metric, size_t limit, struct peers *out, struct error *err);

/*
 * Adds the medians of the primary times and rates of recent runs, of any project, that benchvet
 * made with this run's hardware and settings: the wall times that were mostly spent waiting, or
 * else all the others. They come by conditions, then the oldest first.
 */
int history_levels(struct history *history, const struct run *run, bool waiting, struct peers *out,
                   struct error *err);

void peers_clear(struct peers *peers);

/* One revision's side in a race. */
struct race_side {
    struct comparison comparison; /* with the base: only its ratio, how sure that is, and remarks */
    bool is_base;
    bool is_last; /* its commit is the run's own */
};

/*
 * By the comparison in `unit` of `metric`, as in "wall:median"; NULL is the one that decided.
 * Without one that was measured, the ratio is unknown.
 */
int history_race_side(struct history *history, const char *id, const char *benchmark,
                      const char *metric, const char *unit, struct race_side *out,
                      struct error *err);
