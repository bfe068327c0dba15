/* A run's profiles in the history. `key` is the run's. */
#pragma once

#include "db/sql.h"

void profiles_store(struct history *history, int64_t key, const struct profiles *profiles);
void profiles_load(struct history *history, int64_t key, struct profiles *out);
