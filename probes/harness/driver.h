/*
 * A driver: what benchvet can have a harness do, beyond reading what it prints. A reader's row may
 * name one. Every member after `filter` is optional.
 */
#pragma once

#include "core/base/files.h"
#include "core/model/benchmark.h"
#include "probes/harness/discovery.h"

/* At the top of a checkout: what builds for --drive make. */
#define DRIVE_BUILD_FOLDER "build-benchvet"

enum drive_step {
    DRIVE_PROBE,    /* it succeeds if the harness takes the words of its later releases */
    DRIVE_LIST,     /* every benchmark runs once, so that all code that they use is seen */
    DRIVE_ALONE,    /* one benchmark */
    DRIVE_TOGETHER, /* the same on a shared CPU, where only CPU time counts */
};

/* A command under --drive. */
struct drive {
    const struct driver *driver;
    struct temporary folder; /* its own */
    char *output;            /* a folder in that, which is empty before each execution */
    bool is_recent;          /* DRIVE_PROBE has succeeded */

    /* Of the next execution. */
    enum drive_step step;
    char *name;          /* of the benchmark; NULL for all */
    char *filter;        /* that selects it; NULL also if the command has {filter} */
    double iteration_ns; /* DRIVE_TOGETHER: the slower side's CPU time for one; 0 if unknown */
    bool runs_long;
    const struct strlist *given; /* the command's own words */

    /* What the driver makes of that. */
    struct strlist words; /* follow the command's */
    char *results;        /* the file to read; NULL for what it prints */
    int64_t window_ns; /* about how long the benchmark then runs, unless a helper reports usage */
};

struct driver {
    const char *name;  /* for --drive; published */
    const char *title; /* as its makers write it */

    /* Adds one alternative of a filter, for a name as its readers store it. */
    void (*filter)(struct strbuf *out, const char *name);
    const char *separator; /* between alternatives; NULL is "|" */

    /* Fills in `words` and `results`, and changes the command's variables. */
    int (*instruct)(struct drive *drive, struct pairs *variables, struct error *err);
    bool probes; /* it has words for DRIVE_PROBE */
    /* Adds the names that DRIVE_LIST has printed; NULL where a reader takes that output. */
    void (*read_list)(char *output, struct strlist *out);
    /*
     * Gives a benchmark that ran together METRIC_CPU_TIME, if it was read. The execution's conduct
     * and waits are those of the whole process, and may be put right.
     */
    void (*amend)(const struct drive *drive, struct benchmark *reported,
                  struct execution *execution);

    /* Before a build in `tree`: it may write to `folder`, and change the build's variables. */
    int (*before_build)(const char *tree, const char *folder, struct pairs *variables,
                        struct error *err);
    int (*after_build)(const char *folder, struct error *err);

    /*
     * A folder is asked about if one of its `files` has a line like `sign` (git grep -E). A
     * `manifest` marks a project: the present folder must be in one, and those below are asked too.
     */
    const char *manifest, *files, *sign;
    const char *sought;      /* the same in words */
    const char *if_left_out; /* a hint for files that no project takes; NULL if that is usual */
    int (*discover)(struct discovery *discovery, struct error *err);
};

extern const struct driver driver_criterion, driver_gbench, driver_go, driver_jmh, driver_pytest;

/* For `filter`: adds text as a regular expression that matches only that. */
void filter_add_literal(struct strbuf *out, const char *text, size_t length);

/* Before " #2", " (program)" or " [command]", which may have been added to tell namesakes apart. */
char *filter_own_name(const char *name);

/* Adds a whole name, whose end is optional from each of those places on. */
void filter_add_name(struct strbuf *out, const char *name);

/* For `instruct`: adds "--option" or "--option=value", unless the command has that option. */
void drive_suggest(struct drive *drive, const char *word);
bool drive_has_option(const struct drive *drive, const char *word);

/* For `instruct`: how long the next run is to be, given the harness's short time. */
double drive_seconds(const struct drive *drive, double short_s);

/* Links a file that ships with benchvet into the command's folder, and gives its path there. */
int drive_add_helper(const struct drive *drive, const char *name, char **out_path,
                     struct error *err);

/*
 * A helper within the harness knows its conduct better than a look at the process does. To the file
 * that this variable names, it appends "NAME CPU_NS_PER_OP WAITED_PPM USES_THREADS" for each run.
 */
#define DRIVE_USAGE_VARIABLE "BENCHVET_USAGE"
#define DRIVE_USAGE_FILE "usage" /* in `output` */

/* For `amend`: takes the last such line with that name, and gives its CPU time; else 0. */
double drive_take_usage(const struct drive *drive, const char *name, struct execution *execution);

/* For `amend`: the times are CPU times from a clock that ran at `speed`; adds their mean. */
void drive_take_as_cpu_time(struct benchmark *reported, double speed);

void drive_clear(struct drive *drive);
