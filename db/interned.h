/* Facts and findings repeat from run to run, so equal ones are stored once and shared. */
#pragma once

#include "db/sql.h"

/*
 * Stores the facts as a set, and gives its key; 0 if there are none. Without an `owner` an
 * equal set is reused. With one ("host:alpha"), that owner's set is replaced.
 */
int64_t interned_store_facts(struct history *history, const struct facts *facts, const char *owner);

void interned_load_facts(struct history *history, int64_t set, struct facts *out);

/* Those of the run with this key. Storing replaces them. */
void interned_store_findings(struct history *history, int64_t run, const struct findings *findings);
void interned_load_findings(struct history *history, int64_t run, struct findings *out);

/* Deletes what nothing refers to any more. */
void interned_collect(struct history *history);
