/* Facts and findings repeat from run to run, so equal ones are stored once and shared. */
#pragma once

#include "db/sql.h"

enum fact_choice {
    FACTS_ALL,
    FACTS_STEADY, /* all but the volatile ones */
    FACTS_VOLATILE,
};

/*
 * Stores the chosen facts as a set, and gives its key; 0 if there are none. Without an `owner` an
 * equal set is reused. With one ("host:alpha"), that owner's set is replaced.
 */
int64_t interned_store_facts(struct history *history, const struct facts *facts,
                             enum fact_choice choice, const char *owner);

void interned_load_facts(struct history *history, int64_t set, struct facts *out);

/* Gives the finding's key. */
int64_t interned_store_finding(struct history *history, const struct finding *finding);

/* Deletes what nothing refers to any more. */
void interned_collect(struct history *history);
