/* Baselines: names for one run or several, within a project. */
#pragma once

#include "db/history.h"

struct baseline {
    char *project;
    char *name;
    int64_t named_ns;
    struct strlist ids;
};

/* `{0}` is empty. */
struct baselines {
    struct baseline *items; /* by project, then name */
    size_t count;
};

/* Makes `name` stand for these runs (whole ids) only. Refuses a name that reads as another RUN. */
int baseline_set(struct history *history, const char *project, const char *name,
                 const struct strlist *ids, struct error *err);

/* The same for one that was named earlier, in another history. */
int baseline_store(struct history *history, const struct baseline *baseline, struct error *err);

/* Forgets the name, and keeps its runs. ENOENT if there is none. */
int baseline_remove(struct history *history, const char *project, const char *name,
                    struct error *err);

/* Adds those of one project, or of all if it is NULL. */
int baselines_list(struct history *history, const char *project, struct baselines *out,
                   struct error *err);

/* Within a transaction: adds the ids that the name stands for. */
void baseline_ids(struct history *history, const char *project, const char *name,
                  struct strlist *out);

void baselines_clear(struct baselines *baselines);
