/* A run: one use of `run`, `wrap`, `verify` or `import`, as the history stores it. */
#pragma once

#include "core/base/text.h"
#include "core/model/benchmark.h"
#include "core/model/criteria.h"
#include "core/model/findings.h"
#include "core/model/judgement.h"
#include "core/model/profile.h"

/* The steps of a bisection have this tag, whose value names the range. */
#define TAG_BISECT "bisect"
/* The step that confirmed a culprit has this one: its short id and its subject. */
#define TAG_CULPRIT "culprit"
/* Of the races of `suite --each`. Its value is equal for one section with the same options. */
#define TAG_EACH "each"

#define PROJECT_DEFAULT "default"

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

/* How much of what follows from its samples is filled in. Stored in histories: never renumber. */
enum analysis {
    ANALYSIS_NONE,
    ANALYSIS_RECORDED, /* what formats 1 and 2 kept: summaries, warmup, comparisons and the gate */
    ANALYSIS_WHOLE,
};

extern const char *const run_kind_names[RUN_KIND_COUNT];
extern const char *const run_status_names[RUN_STATUS_COUNT];
extern const char *const run_order_names[RUN_ORDER_COUNT];

/* What a section is held against. */
enum section_base {
    SECTION_BASE_VARIANT,  /* the base among its own variants */
    SECTION_BASE_EARLIER,  /* earlier runs, by --baseline or as a lone harness */
    SECTION_BASE_NONE,     /* it is new, and the base revision cannot run it */
    SECTION_BASE_NO_SUITE, /* the same, and the base revision has no suite at all */
    SECTION_BASE_IDLE,     /* its benchmarks skip themselves in every revision: it has no samples */
    SECTION_BASE_COUNT,
};

extern const char *const section_base_names[SECTION_BASE_COUNT];

/* What a section knows of its suite, so that the whole can be judged later. `{0}` is none. */
struct membership {
    char *section;
    enum section_base base;
    struct digest id;        /* equal for the sections of one suite, also across its shards */
    struct strlist sections; /* all that its gate covers, in the file's order */
    struct strlist words;    /* after `benchvet suite`, they measure it again as a whole */
    /* Against the base revision's file: the gated sections that are gone, and in words, whatever
       else could hide a loss. */
    struct strlist removed, changes;
};

/* `out` must be empty. */
void membership_copy(const struct membership *membership, struct membership *out);
void membership_clear(struct membership *membership);

/* How far a run had come at its latest checkpoint. Rounds include warmup. */
struct headway {
    size_t rounds, rounds_planned; /* the second is an estimate, unless --runs fixes it */
    int64_t ends_ns;               /* an estimate, since 1970 */
};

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
    struct headway headway;
    char *host;
    char *directory;
    char *commit;
    enum tristate dirty;
    char *note;
    struct pairs tags;
    uint64_t seed;
    struct strlist arguments; /* what followed the verb, byte for byte */
    struct strlist spec;      /* its spec, written as options */
    struct digest experiment; /* equal for runs of the same commands; of an import, its content */
    char *format;             /* of the harness's output: "go-text" */
    char *source;             /* the file that was imported */
    bool foreign;             /* merged from another history, so its commands are not trusted */
    enum analysis analysis;
    struct criteria criteria;
    struct membership suite;

    struct facts *facts; /* of the machine; never NULL */
    struct digest hardware, settings;
    struct findings findings;
    struct variant **variants;
    size_t variant_count;
    struct benchmark **benchmarks;
    size_t benchmark_count;
    struct judgement judgement; /* of its variants */
    struct judgement against;   /* with --baseline, or a lone harness's previous run; else empty */
    struct profiles profiles;   /* under --profile */
    void *by_name;              /* the index behind run_find_benchmark */
};

/* This machine's name, as runs and events record it. */
struct label host_name(void);

/* Complete and empty, with a fresh id, started now. */
struct run *run_new(enum run_kind kind);
void run_free(struct run *run);
DEFINE_SCOPED(run);

/* Adds one, with the name also as its value on the command axis. The first becomes the base. */
struct variant *run_add_variant(struct run *run, const char *name);

/* Makes a variant of a benchmark that measures a whole command. */
struct variant *run_add_variant_of(struct run *run, struct benchmark *benchmark);

/* PROJECT_DEFAULT if it has none. */
const char *run_project(const struct run *run);

/* The one that holds its gate, if it has one. */
const struct judgement *run_judgement(const struct run *run);

/* Whether the benchmark is the whole process of a harness, which picks how much work it does. */
bool benchmark_is_harness(const struct run *run, const struct benchmark *benchmark);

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

/* How many layouts of its build were executed; 1 if only the build as it is. */
size_t variant_layouts(const struct run *run, const struct variant *variant);

/* Whether `benchvet suite` made it. */
bool run_is_section(const struct run *run);

/* Whether it is a section that was not measured in the base revision. */
bool run_lacks_base(const struct run *run);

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
