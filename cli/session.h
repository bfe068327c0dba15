/* Which history and project a command means. */
#pragma once

#include "cli/verb.h"
#include "db/history.h"

/* --db, else $BENCHVET_DB, else benchvet/history.db under $XDG_DATA_HOME or ~/.local/share. */
char *session_path(const struct invocation *call);

/* --project, else the name of the git repository around the working directory, else "default". */
char *session_project(const struct invocation *call);

/* Opens that history. Runs whose process was killed are analysed and marked as interrupted. */
int session_open(const struct invocation *call, enum history_mode mode, struct history **out,
                 struct error *err);
