/*
 * One input being read: what a reader takes its lines from and gives its figures to.
 *
 * The first refusal sticks. After it there are no more lines and nothing more is added, so readers
 * need not check each step.
 */
#pragma once

#include <sys/stat.h>

#include "core/base/strset.h"
#include "core/base/text.h"
#include "core/model/run.h"
#include "probes/harness/direction.h"
#include "probes/harness/json.h"
#include "probes/harness/limits.h"
#include "probes/harness/request.h"
#include "probes/harness/words.h"

#define NAMESAKES "input.namesakes"

/* What looked like results and was not stored. */
struct unread {
    size_t count;
    char first[400];
    const char *remedy;
};

struct reading {
    const struct harness_request *request;
    const char *default_name; /* for plain data that has none */
    int fd;                   /* -1 for a folder */
    struct lines *lines;
    const char *line; /* the current one of a log, which shows how its figures were rounded */
    size_t line_length;
    struct words words; /* for the reader to split its line into */
    struct runs runs;
    struct run *run;  /* the one of `runs` that is being filled */
    uint32_t process; /* change it when the output of another process begins */
    char *program;    /* the executable whose output this is, where the log says; or NULL */
    bool dated;       /* the input gave a date */
    bool is_output;   /* it is all that a command printed, and not a file of results */
    bool last_resort; /* no harness's reader knew it */
    bool stray_bytes; /* a name or a unit that was read is not UTF-8 */
    bool took_unit;   /* that of the request is the unit of some value */
    bool open;        /* more of a report is due, so the log ends early if it ends here */
    bool crashed;     /* the log tells of a crash, and of no result since */
    json_t *names; /* counts them; empty it where the same ones begin again, as in a new process */
    json_t *settings;            /* by name, the first that a benchmark was measured under */
    json_t *directions;          /* by metric, what the input states for all of its benchmarks */
    struct strset unknown_units; /* of primary metrics that were taken as lower-is-better */
    struct unread unread;
    size_t sample_count, benchmark_count;
    char hint[256]; /* what a reader missed, to tell if no other knows the input either */
    int status;     /* 0, or the refusal */
    struct error *err;
};

struct figure {
    const char *metric;
    double value;             /* NaN adds nothing */
    const char *unit;         /* as the input has it: "ms/op", "MiB/s" */
    enum direction direction; /* if unstated, the request or the unit and name decide */
    bool summary;             /* the harness derived it from samples that it does not show */
    uint32_t flags;
};

/* With one empty run. `name` is for plain data that neither it nor the request names. */
struct reading reading_start(const struct harness_request *request, const char *name,
                             struct error *err);
void reading_clear(struct reading *reading);

/* Adds another run, and fills that from now on. */
void reading_add_run(struct reading *reading);

/* The harness starts again: another process, in which the same names may come anew. */
void reading_restart(struct reading *reading);

PRINTF_LIKE(3, 4) void reading_refuse(struct reading *reading, int code, const char *format, ...);

/* The same, as wrong input in the current line. */
PRINTF_LIKE(2, 3) void reading_refuse_line(struct reading *reading, const char *format, ...);

/* Counts and names what looks like a result and is not stored. `remedy` is a constant, or NULL. */
PRINTF_LIKE(3, 4)
void reading_unread(struct reading *reading, const char *remedy, const char *format, ...);
void reading_unread_line(struct reading *reading, const char *remedy);

/* Refuses with the first of those, if there is one: for an input that gave nothing else. */
void reading_refuse_unread(struct reading *reading, int code);

/* Refuses the input unless `text`, which is from line `number`, is UTF-8. */
void reading_expect_utf8(struct reading *reading, size_t number, const char *text);

/* Whether the request leaves the choice open, or names this format. */
bool reading_allows(const struct reading *reading, const char *format);

/* Whether a file was written since the request's `since_ns`, if it has one. */
bool reading_is_fresh(const struct reading *reading, const struct stat *file);

void reading_rewind(struct reading *reading, enum line_style style);

/* The next line, or piece of an overlong one; NULL at the end. */
char *reading_piece(struct reading *reading);

/* The next whole line, without blanks at its end, or NULL. Only a log may hold overlong lines. */
char *reading_line(struct reading *reading);

/* The benchmark of that name, added if it is new. Namesakes in two programs are kept apart. */
struct benchmark *reading_benchmark(struct reading *reading, const char *name);

/* The same, but a name that is in `names` already becomes "NAME #2", and so on. */
struct benchmark *reading_distinct(struct reading *reading, const char *name);

/* The same where their order may change, so that none of the namesakes gets a verdict. */
struct benchmark *reading_namesake(struct reading *reading, const char *name);

/* Under another `setting` than at first, if that is not NULL, it is "NAME (SETTING)". */
struct benchmark *reading_benchmark_under(struct reading *reading, const char *name,
                                          const char *setting);

/*
 * Adds a sample of the current process. A benchmark's first figure makes its primary metric. A time
 * or rate that stands in the current line of a log sets the metric's resolution.
 */
void reading_add(struct reading *reading, struct benchmark *benchmark, struct figure figure);
void reading_add_copies(struct reading *reading, struct benchmark *benchmark, struct figure figure,
                        uint64_t count);

/* The same for a plain sample, and for a harness's own summary. */
void reading_sample(struct reading *reading, struct benchmark *benchmark, const char *metric,
                    double value, const char *unit);
void reading_summary(struct reading *reading, struct benchmark *benchmark, const char *metric,
                     double value, const char *unit);

/* How many samples the current process has given to the metric, which may be NULL. */
size_t reading_own_samples(const struct reading *reading, const struct metric *metric);

/* Denies it a verdict, with a finding, if its last two results are many times apart. */
void reading_check_apart(struct reading *reading, struct benchmark *benchmark,
                         bool across_processes);

/* What a file says of the samples of one benchmark. NaN is what it does not say. */
struct claim {
    double count, median;
    const char *unit;
};

/* The same if its last `added` primary samples contradict the claim. */
void reading_check_claim(struct reading *reading, struct benchmark *benchmark, size_t added,
                         struct claim claim);

/* Dates the run by the first ISO 8601 `text` that it is given. NULL is ignored, here and below. */
void reading_date(struct reading *reading, const char *text);

/* Notes a fact of the machine, unless the input leaves it empty. */
void reading_fact(struct reading *reading, enum fact_id id, const char *value);
void reading_cpu_count(struct reading *reading, double count);

/* Notes "NAME VERSION" as a fact of the workload, if both are known. */
void benchmark_fact(struct benchmark *benchmark, enum fact_id id, const char *name,
                    const char *version);

/* Adds `count` failed runs or requests, if any. The first cause is kept. */
PRINTF_LIKE(3, 4)
void benchmark_fail(struct benchmark *benchmark, uint64_t count, const char *format, ...);

/* Notes how many calls warmed up a process; of several processes, the fewest count. */
void benchmark_warmed(struct benchmark *benchmark, double iterations);

/* What to call a figure of which only the unit is known: a time, a throughput or a "value". */
const char *unit_metric(const char *unit);

/* "NAME/key=value/key=value", sorted by key. */
char *name_with_parameters(const char *name, const struct pairs *parameters);

/* A number from the input as a count: 0 for what is negative or NaN. */
uint64_t count_from(double value);
