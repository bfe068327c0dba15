/* The tables of a history, and how an older one is brought up to date. */
#pragma once

#include "db/sql.h"

enum {
    HISTORY_APPLICATION_ID = 0x62766574 /* "bvet" */
};

/*
 * Step N takes a history from `user_version` N to N + 1. A released step never changes: to change
 * a table or a view, add one. The views are made anew after the last step.
 */
struct schema {
    const char *const *const *steps; /* each is statements, ending with NULL */
    int version;                     /* how many there are */
};

extern const struct schema schema_current;

/* In one transaction. Does nothing if another process got there first. */
int schema_migrate(struct history *history, const struct schema *schema, struct error *err);

/* Keeps a failure if `version` is beyond the schema's. */
void schema_refuse_newer(struct history *history, const struct schema *schema, int64_t version);
