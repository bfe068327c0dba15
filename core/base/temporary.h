/* A private folder in TMPDIR for other programs' files, removed with them. `{0}` is none. */
#pragma once

#include "core/base/error.h"

struct temporary {
    char *path; /* absolute */
};

int temporary_make(struct temporary *out, struct error *err);
void temporary_clear(struct temporary *temporary);
