/* The tables of a history, and how an older one is brought up to date. */
#pragma once

#include "db/sql.h"

enum {
    HISTORY_APPLICATION_ID = 0x62766574 /* "bvet" */
};

/* The format that this release writes. */
extern const int schema_version;

/* Keeps a failure if `version` is beyond that. */
void schema_refuse_newer(struct history *history, int64_t version);

/* The file's format, which is checked likewise. */
int64_t schema_read_version(struct history *history);

/* In one transaction. Does nothing if another process got there first. A failure is kept. */
void schema_migrate(struct history *history);
