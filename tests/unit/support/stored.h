/* Histories and runs for the tests of storing. */
#pragma once

#include "db/history.h"
#include "tests/unit/support/unit.h"

/* Fails the test with the message in `err`, a `struct error` that must be in scope. */
#define assert_ok(call) assert_string_equal((call) == 0 ? "" : err.message, "")

/* Opens `name` within the scratch folder, or fails the test. */
struct history *stored_open(const struct scratch *scratch, const char *name,
                            enum history_mode mode);

/* Runs SQL on a file the way another program would. Gives the rows as "a|b\nc|d\n". */
char *stored_sql(const char *path, const char *sql);

/* An analysed run with every field set, odd text, and samples in every layout. */
struct run *stored_rich_run(void);

/* An analysed run of the project "p", with one benchmark whose five samples are `value`. */
struct run *stored_plain_run(const char *benchmark, double value, int64_t started_ns);

/*
 * A gated run of "scan" and "index" over three sizes, with rankings and a crossing. It is judged
 * against `*out_earlier`, which was faster, had a benchmark more, and ran under other conditions.
 */
struct run *stored_judged_run(int64_t started_ns, struct run **out_earlier);

/* Stores and frees a run. Gives its id, for the caller to free. */
char *stored_add(struct history *history, struct run *run);

void assert_runs_equal(const struct run *a, const struct run *b);
