/* The daemon's account of itself: the JSON document that it serves, and how that is shown. */
#pragma once

#include "daemon/monitor.h"
#include "reports/documents/document.h"
#include "reports/export/json.h"

json_t *status_json(const struct monitor *monitor, const char *socket_path);

/* `status` came over a socket, so any of its keys may be missing or of another type. */
void status_view(struct document *document, const json_t *status);
