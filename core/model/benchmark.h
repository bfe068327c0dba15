/* A benchmark: one named thing that a run measured. */
#pragma once

#include "core/model/metric.h"
#include "core/model/variant.h"

enum warmup_verdict {
    WARMUP_UNKNOWN,
    WARMUP_ADEQUATE,
    WARMUP_INADEQUATE,
    WARMUP_UNSTEADY,
    WARMUP_VERDICT_COUNT,
};

extern const char *const warmup_verdict_names[WARMUP_VERDICT_COUNT];

/* Counts that are not known are -1. */
struct warmup {
    enum warmup_verdict verdict;
    int64_t steady_from; /* where it settles: an index into the primary metric's measured samples */
    int64_t needed;      /* the warmup runs or iterations that would have been enough */
    double bias;         /* how far off the estimate is for lack of them, as a fraction; or NaN */
    int64_t declared_iterations; /* calls that the harness says it made to warm up, per process */
};

enum {
    /* Layouts from 1 come in sets, in which code has each offset in a cache line once. */
    LAYOUT_SET = 4
};

/* What --drive saw of the benchmark in a process. Stored in histories: never renumber. */
enum conduct {
    CONDUCT_UNKNOWN, /* it was not driven */
    CONDUCT_SERIAL,
    CONDUCT_THREADS,  /* other threads or processes did part of its work */
    CONDUCT_NO_CLOCK, /* its CPU time or its waits cannot be read */
    CONDUCT_CLASH,    /* afterwards it failed beside the other side */
};

/* How one process went, where benchvet started it. */
struct execution {
    uint32_t sequence; /* its place among those of all variants; equal for simultaneous ones */
    uint32_t block;    /* which repetition of --setup it ran in */
    int32_t exit_code; /* -1 if it did not exit by itself */
    int32_t signal;    /* the one that ended it, or 0 */
    uint32_t round;    /* from 0, warmup included */
    bool together;     /* it shared its CPU, so only its CPU time counts */
    /* Under ORDER_TOGETHER or --drive: how long it blocked, in millionths of its CPU time. */
    uint32_t waited_ppm;
    uint32_t layout; /* of its build; 0 is the build as it is */
    enum conduct conduct;
};

struct benchmark {
    char *name;     /* unique within its run: "OWN_NAME [VARIANT]" where there are several */
    char *own_name; /* as its harness gave it; NULL if it is the command itself, or imported */
    const struct variant *variant; /* the run's; NULL if what was executed is not known */
    struct pairs parameters;
    struct facts *workload; /* never NULL */
    struct digest workload_fingerprint;
    uint64_t failed; /* runs or requests; any means that it gets no verdict */
    char *failure;   /* how it failed, with the end of its stderr on further lines; may be NULL */
    bool timed_out;  /* that failure is a --timeout; not stored */
    char *obstacle;  /* why it gets no verdict although nothing failed, to follow "it"; or NULL */
    char *judged_by; /* the metric that its run's judgement rests on; NULL is the primary one */
    struct warmup warmup;
    struct metric **metrics; /* the first is the primary one */
    size_t metric_count;
    struct execution *executions; /* indexed by `sample.process`; none for an import */
    size_t execution_count;
};

struct benchmark *benchmark_new(const char *name);
void benchmark_free(struct benchmark *benchmark);
DEFINE_SCOPED(benchmark);

/*
 * A copy without what tells names apart unseen or by chance: invisible characters, unusual and
 * repeated spaces, accents as code points of their own, and the id that BenchmarkDotNet makes up
 * for a job.
 */
char *benchmark_plain_name(const char *name);

/* As its source has it: what follows Go's package, or pytest's or Vitest's file. */
const char *benchmark_bare_name(const char *name);

/* Where a closing "-8" starts, by which Go gives its number of processors; or NULL. */
const char *benchmark_name_processors(const char *name);

/* NULL if there is none. */
struct metric *benchmark_primary(const struct benchmark *benchmark);
struct metric *benchmark_find_metric(const struct benchmark *benchmark, const char *name);

/* The size of its program, if benchvet measured it or noted why not; else NULL. */
const struct metric *benchmark_size(const struct benchmark *benchmark);

/* The metric of that name, added at the end if it is new. Its address never changes. */
struct metric *benchmark_metric(struct benchmark *benchmark, const char *name, const char *unit,
                                bool higher_is_better);

bool benchmark_was_driven(const struct benchmark *benchmark);

/* The round that one of its processes ran in. */
uint32_t benchmark_round(const struct benchmark *benchmark, uint32_t process);

/* Adds a flag to the samples of the rounds from `first` to before `end`. */
void benchmark_flag_rounds(struct benchmark *benchmark, uint32_t first, uint32_t end,
                           enum sample_flag flag);
