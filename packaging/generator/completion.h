/* The tables of each shell's completion. They follow its functions, from packaging/completion/. */
#pragma once

#include "core/base/strbuf.h"
#include "core/model/run.h"

/* The names to offer for a RUN. A format, which takes RUN_ID_SHORT. */
#define RUNS_SQL                                                                                  \
    "SELECT DISTINCT baseline FROM baselines WHERE project = :project UNION ALL SELECT * FROM "   \
    "(SELECT substr(run, 1, %d) FROM runs WHERE project = :project ORDER BY sequence DESC LIMIT " \
    "20)"

void completion_bash(struct strbuf *out);
void completion_zsh(struct strbuf *out);
void completion_fish(struct strbuf *out);
