/*
 * Reads other tools' results into runs: harness output, chosen by content, and plain data.
 *
 * A run that comes out is of KIND_IMPORT and not analysed. It holds `format`, the benchmarks with
 * their samples (processes counted from 0), and only what the input itself says of its date, host,
 * commit and machine. Its status is RUN_INTERRUPTED if a log ends early. A benchmark that failed
 * may have no metric at all. What could not be taken at face value is among the run's findings,
 * and in a benchmark's `obstacle`.
 */
#pragma once

#include "core/model/run.h"
#include "probes/harness/driver.h"
#include "probes/harness/request.h"

/*
 * A time that no earlier file reaches, and every later one does. The kernel dates files by its
 * latest tick, so this sleeps until the next one: a few milliseconds.
 */
int64_t harness_start_ns(void);

/* Adds every name that `format` takes. */
void harness_list_formats(struct strlist *out);

/* Fails, naming the formats that there are, unless `format` is one of them or NULL. */
int harness_check_format(const char *format, struct error *err);

/* Whether it is plain data, which the request can name and give a unit. */
bool harness_is_plain(const char *format);

/* Whether the harness of `format` takes a filter. */
bool harness_selects(const char *format);

/*
 * An expression with which the harness of `format` selects the benchmarks `names`, spelt as
 * its reader stored them, and perhaps a few more. It is "." for no names or very many, and NULL if
 * the harness takes no such expression. The caller frees it, and quotes it for a shell.
 */
char *harness_filter(const char *format, const struct strlist *names);
char *driver_filter(const struct driver *driver, const struct strlist *names);

/* Adds every name that --drive takes. */
void harness_list_drivers(struct strlist *out);

/* NULL unless the name is one of those. */
const struct driver *harness_driver(const char *name);

/*
 * Reads a file, a Criterion folder, or stdin as "-". Adds one run, or for a CSV file with times
 * several, oldest first; each has `source` and `experiment` set. Errors name the path. With
 * `since_ns`, a file from before that time is refused with -ESTALE.
 */
int harness_read_path(const char *path, const struct harness_request *request, struct runs *out,
                      struct error *err);

/*
 * Reads what one execution printed, from the start of the regular file `fd`, which may be of any
 * size; its offset is left alone. It should hold stderr too, where perf stat reports. Of plain
 * data, only CSV with names and values is read unless `format` asks for more. With `since_ns`, the
 * raw samples that Criterion wrote to its folder since then take the place of its console's
 * summaries.
 */
int harness_read_output(int fd, const struct harness_request *request, struct run **out,
                        struct error *err);
