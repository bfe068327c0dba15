/* The model as JSON, described in docs/json.md. Every `json_t *` returned is a new reference. */
#pragma once

#include <jansson.h>

#include "core/base/strbuf.h"
#include "core/model/fact_diff.h"
#include "core/model/run.h"
#include "db/timeline.h"

enum {
    JSON_SCHEMA = 1
};

/* `{"schema": 1}`: what every document starts from. */
json_t *json_document(void);

/* Appends it, and a newline. As ASCII, so that no name can act on a terminal. */
void json_render(const json_t *document, struct strbuf *out);

/* Any bytes become valid UTF-8; NULL is null. */
json_t *json_from_text(const char *text);

/* NaN and the infinities are null; a whole number has no point. */
json_t *json_from_number(double value);

/* [low, high]; null unless both are known. */
json_t *json_from_interval(double low, double high);

/* "2026-03-01T12:00:00Z". */
json_t *json_from_time(int64_t time_ns);

json_t *json_from_digest(const struct digest *digest); /* null if empty */
json_t *json_from_tristate(enum tristate value);
json_t *json_from_strlist(const struct strlist *list);
json_t *json_from_pairs(const struct pairs *pairs);

json_t *json_from_findings(const struct findings *findings);
json_t *json_from_comparisons(const struct comparisons *comparisons);
json_t *json_from_fact_diff(const struct fact_diff *diff);
json_t *json_from_events(const struct events *events);

/* A whole document. Without `samples`, the metrics have only their summaries. */
json_t *json_from_run(const struct run *run, bool samples);

/* These take the reference to `value`. The key may be any bytes. */
void json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_number(json_t *object, const char *key, double value);

/* Adds "fingerprint" (hardware and settings, from the facts), "facts" and "unknown". */
void json_put_machine(json_t *object, const struct facts *facts);

/* Adds only "facts" and "unknown". */
void json_put_facts(json_t *object, const struct facts *facts);
