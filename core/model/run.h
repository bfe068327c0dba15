/* A run: one use of `run`, `wrap`, `verify` or `import`, as the history stores it. */
#pragma once

#include "core/model/benchmark.h"
#include "core/model/comparison.h"
#include "core/model/findings.h"
#include "core/model/membership.h"
#include "core/model/profile.h"

/* The steps of a bisection have this tag, whose value names the range. */
#define TAG_BISECT "bisect"

#define PROJECT_DEFAULT "default"
#define THRESHOLD_DEFAULT 0.01
#define TOLERANCE_DEFAULT 0.10

enum {
    RUN_ID_LENGTH = 24, /* hexadecimal digits: 96 random bits, so unique across machines */
    RUN_ID_SHORT = 10,  /* the digits shown to people */
};

enum run_kind {
    KIND_RUN,
    KIND_WRAP,
    KIND_IMPORT,
    RUN_KIND_COUNT,
};

enum run_status {
    RUN_COMPLETE,
    RUN_INTERRUPTED, /* by a signal or a kill; of an import: the log ends early */
    RUN_FAILED,
    RUN_RUNNING,
    RUN_STATUS_COUNT,
};

/* How its variants took turns, which decides how they may be compared. */
enum run_order {
    ORDER_NONE, /* it has one variant at most */
    ORDER_INTERLEAVED,
    ORDER_BLOCKS, /* shuffled blocks, each inside its own --setup */
    ORDER_SEQUENTIAL,
    ORDER_TOGETHER, /* interleaved, and in most rounds at the same time on one CPU */
    RUN_ORDER_COUNT,
};

extern const char *const run_kind_names[RUN_KIND_COUNT];
extern const char *const run_status_names[RUN_STATUS_COUNT];
extern const char *const run_order_names[RUN_ORDER_COUNT];

/* Text that is not known is NULL. */
struct run {
    char id[RUN_ID_LENGTH + 1];
    enum run_kind kind;
    enum run_status status;
    enum run_order order;
    char *project;
    char *version;       /* of the benchvet that made it */
    int64_t started_ns;  /* since 1970; of an import, the file's own date if it has one */
    int64_t duration_ns; /* -1 if unknown */
    char *host;
    char *directory;
    char *commit;
    enum tristate dirty;
    char *note;
    struct pairs tags;
    uint64_t seed;
    struct strlist arguments; /* what followed the verb, byte for byte */
    struct strlist spec;      /* its spec, written as options; empty if format 1 stored it */
    struct digest experiment; /* equal for runs of the same commands; of an import, its content */
    char *format;             /* of the harness's output: "go-text" */
    char *source;             /* the file that was imported */
    bool foreign;             /* merged from another history, so its commands are not trusted */
    bool analysed;            /* summaries, warmup verdicts and comparisons are filled in */

    /* What it was judged by: see `struct criteria`. */
    double threshold, tolerance, error_share;
    char *by, *across;
    struct strlist limits;
    struct membership suite;

    struct facts *facts; /* of the machine; never NULL */
    struct digest hardware, settings;
    struct findings findings;
    struct variant **variants;
    size_t variant_count;
    struct benchmark **benchmarks;
    size_t benchmark_count;
    struct comparisons comparisons; /* each variant against its base */
    struct profiles profiles;       /* under --profile */
    struct geomean geomean;
    struct gate gate;
    void *by_name; /* the index behind run_find_benchmark */
};

/* Complete and empty, with a fresh id, started now. */
struct run *run_new(enum run_kind kind);
void run_free(struct run *run);
DEFINE_SCOPED(run);

/* Adds one, with the name also as its value on the command axis. The first becomes the base. */
struct variant *run_add_variant(struct run *run, const char *name);

/* Makes a variant of a benchmark that measures a whole command. */
struct variant *run_add_variant_of(struct run *run, struct benchmark *benchmark);

/* Whether the benchmark came from a harness that several variants executed. */
bool run_shares_benchmark(const struct run *run, const struct benchmark *benchmark);

/* NULL if there is none. */
struct benchmark *run_find_benchmark(const struct run *run, const char *name);

/* The benchmark of that name, added at the end if it is new. Its address and name never change. */
struct benchmark *run_benchmark(struct run *run, const char *name);

/* Adds a new benchmark even if the name is taken: the second "x" becomes "x #2". */
struct benchmark *run_add_benchmark(struct run *run, const char *name);

void run_remove_benchmark(struct run *run, size_t index);

/*
 * For a benchmark of one revision among several: the name that it would have had if that revision
 * had been measured alone, and whose trend it therefore belongs to. NULL for any other.
 */
char *benchmark_trend_name(const struct run *run, const struct benchmark *benchmark);

/* Whether `benchvet suite` made it. */
bool run_is_section(const struct run *run);

/* Whether it was interrupted, or is still running. */
bool run_is_unfinished(const struct run *run);

/* Whether it failed, or any of its benchmarks did. */
bool run_has_failure(const struct run *run);

/* Computes the three fingerprints from the facts. */
void run_fingerprint(struct run *run);

/* Owns its runs. `{0}` is empty. */
struct runs {
    struct run **items;
    size_t count;
};

void runs_add(struct runs *runs, struct run *run);
bool runs_hold(const struct runs *runs, const char *id);
/* The first that meets the condition, or NULL. */
const struct run *runs_find(const struct runs *runs, bool (*meets)(const struct run *));
void runs_clear(struct runs *runs);
