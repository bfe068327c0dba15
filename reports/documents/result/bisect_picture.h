/* A range of commits as one line, oldest first: the higher a commit's bar, the worse it is. */
#pragma once

#include "auditor/campaign/bisection.h"
#include "core/base/strbuf.h"

/* In at most `width` cells. Those of commits outside `from` to `to` stay blank. */
void bisect_picture_draw(const struct bisect_range *range, size_t width, size_t from, size_t to,
                         bool unicode, struct strbuf *out);

size_t bisect_picture_cell(const struct bisect_range *range, size_t width, size_t place);
