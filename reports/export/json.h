/* The model as JSON, described in docs/json.md. Every `json_t *` returned is new, unless lent. */
#pragma once

#include <jansson.h>

#include "core/base/strbuf.h"
#include "core/model/fact_diff.h"
#include "core/model/run.h"
#include "db/timeline.h"

struct bisection;
struct offer;
struct rule;
struct run_list;
struct transfer;
struct trend;
struct tune_report;

enum {
    JSON_SCHEMA = 1
};

/* `{"schema": 1}`: what every document starts from. */
json_t *json_document(void);

/* Appends it, and a newline. As ASCII, so that no name can act on a terminal. */
void json_render(const json_t *document, struct strbuf *out);
void json_render_rounded(const json_t *document, unsigned digits, struct strbuf *out);

/* Appends it on one line, and takes the reference. */
void json_add_line(struct strbuf *out, json_t *value);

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
json_t *json_from_fact_diff(const struct fact_diff *diff);
json_t *json_from_events(const struct events *events);
json_t *json_from_machine_samples(const struct machine_samples *samples);
json_t *json_from_run_list(const struct run_list *list); /* oldest first */
void json_add_changes(json_t *array, const struct trend *trend);

/* Whole documents. Without `samples`, the metrics have only their summaries. */
json_t *json_from_run(const struct run *run, bool samples);
json_t *json_from_judgement(const struct judgement *judgement);
/* With what they come to as a suite, unless `joined` is NULL. */
json_t *json_from_runs(const struct runs *runs, const struct judgement *joined);
json_t *json_from_trend(const struct trend *trend, bool changes);
json_t *json_from_tune_report(const struct tune_report *report);
json_t *json_from_bisection(const struct bisection *bisection);
json_t *json_from_offer(const struct offer *offer);

/* The key may be any bytes. json_put takes the reference to `value`, and lends it back. */
json_t *json_put(json_t *object, const char *key, json_t *value);
void json_put_text(json_t *object, const char *key, const char *text);
void json_put_number(json_t *object, const char *key, double value);
void json_put_estimate(json_t *object, const char *key, struct interval estimate); /* and "ci" */

/* Appends an empty object, and lends it. */
json_t *json_add_object(json_t *array);

/* What a whole run has in common with one in a list: its id, origin and fingerprint. */
void json_put_run(json_t *object, const struct run *run);

/* Adds "fingerprint"; and that with "facts" and "unknown". */
void json_put_fingerprint(json_t *object, struct digest hardware, struct digest settings);
void json_put_machine(json_t *object, const struct facts *facts);

/* Adds only "facts" and "unknown". */
void json_put_facts(json_t *object, const struct facts *facts);

/* Adds "comparisons", "rankings", "gate", "against" and what goes with them. */
void json_put_judgements(json_t *object, const struct run *run);

/* These add "rules" (for NULL, all); "file" and the counts. */
void json_put_rules(json_t *object, const struct rule *only);
void json_put_transfer(json_t *object, const struct transfer *transfer, const char *path);
