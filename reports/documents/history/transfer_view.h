/* What `export`, `merge` and `prune` did. */
#pragma once

#include "db/listing.h"
#include "db/prune.h"
#include "db/transfer.h"
#include "reports/documents/document.h"
#include "reports/export/json.h"

void transfer_view_export(struct document *document, const struct transfer *transfer,
                          const char *path);

/* `project` is the current one: runs that went elsewhere get a hint. */
void transfer_view_merge(struct document *document, const struct transfer *transfer,
                         const char *path, const char *project);

/* Adds "file" and the counts. */
void json_put_transfer(json_t *object, const struct transfer *transfer, const char *path);

/* `newest` lists some of the runs that a dry run would remove; it is NULL after a real one. */
void pruning_view(struct document *document, const struct pruning *pruning,
                  const struct run_list *newest);

/* A whole document. */
json_t *json_from_pruning(const struct pruning *pruning, bool dry_run);
