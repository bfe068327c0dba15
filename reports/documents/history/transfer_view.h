/* What `export`, `merge` and `prune` did. */
#pragma once

#include "db/listing.h"
#include "db/prune.h"
#include "db/transfer.h"
#include "reports/documents/document.h"

void transfer_view_export(struct document *document, const struct transfer *transfer,
                          const char *path);

/* `project` is the current one: runs that went elsewhere get a hint. */
void transfer_view_merge(struct document *document, const struct transfer *transfer,
                         const char *path, const char *project);

/* `newest` lists some of the runs that a dry run would remove; it is NULL after a real one. */
void pruning_view(struct document *document, const struct pruning *pruning,
                  const struct run_list *newest);
