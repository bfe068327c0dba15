/* One judgement from those that several runs hold, as the sections of a suite do. */
#pragma once

#include "core/model/run.h"

/*
 * It reads no samples, so it says what the runs said, wherever each was measured. There is a gate
 * if `gated`, and a part of a suite never passes for the whole. `dealt` are the sections of one
 * shard; NULL stands for all that the runs' suites have.
 */
void judgements_join(const struct runs *runs, const struct strlist *dealt, bool gated,
                     struct judgement *out);
