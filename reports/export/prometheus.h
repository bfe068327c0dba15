/* An audit in Prometheus' text format, for node_exporter's textfile collector. */
#pragma once

#include "core/base/error.h"
#include "core/model/facts.h"
#include "core/model/findings.h"

/* Replaces the file atomically. `time_ns` is when the audit was made, since 1970. */
int prometheus_write(const char *path, const struct facts *facts, const struct findings *findings,
                     int64_t time_ns, struct error *err);
