/* The man pages that come from tables: one a verb, benchvet-rules(7) and benchvet-views(5). */
#pragma once

#include "core/base/error.h"

/* `date` is the one that each page's footer shows. */
int manual_write(const char *folder, const char *date, struct error *err);
