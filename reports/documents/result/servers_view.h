/* Servers under load: what the load generator saw, beside what each server used. */
#pragma once

#include "reports/documents/result/naming.h"

/* One table under a heading. False, with nothing added, for a run without --server. */
bool servers_table(struct document *document, const struct naming *naming, double time_unit_ns);
