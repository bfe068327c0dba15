/* The metrics that benchvet knows by name, and what a unit says of any other. */
#pragma once

#include <stdbool.h>

#include "core/base/units.h"

/* What `run` records of every execution. */
#define METRIC_WALL "wall"
#define METRIC_USER "user"
#define METRIC_SYSTEM "system"
#define METRIC_CPU "cpu" /* their sum */
#define METRIC_MAX_RSS "max_rss"
#define METRIC_VOLUNTARY_SWITCHES "voluntary_switches"
#define METRIC_INVOLUNTARY_SWITCHES "involuntary_switches"
#define METRIC_MINOR_FAULTS "minor_faults"
#define METRIC_MAJOR_FAULTS "major_faults"
#define METRIC_RUNQUEUE_WAIT "runqueue_wait"
#define METRIC_MIGRATIONS "migrations"

/* Under --server: of the server, with all its processes. */
#define METRIC_SERVER_MAX_RSS "server_max_rss"
#define METRIC_SERVER_CPU "server_cpu"

/* What a load generator reports. */
#define METRIC_THROUGHPUT "throughput"
#define METRIC_ERRORS "errors"

/* What a harness reports of one operation. */
#define METRIC_TIME "time"
#define METRIC_CPU_TIME "cpu_time"
#define METRIC_MEAN_TIME "mean_time" /* where the time is a median of single calls */
/* The name under which the CPU time of the executions that shared a CPU is kept apart. */
#define METRIC_CPU_TOGETHER "cpu_together"

/* Calls of the allocator: from --count-allocations, or a harness's own count. */
#define METRIC_ALLOCATIONS "allocations"
#define METRIC_ALLOCATED_BYTES "allocated_bytes"
#define METRIC_PEAK_LIVE_BYTES "peak_live_bytes"

/* Bytes of the program, and of the libraries of its own tree that it loads. */
#define METRIC_SIZE "size"

/* From --counters, or with the unit UNIT_SIMULATED from --count-instructions. */
#define METRIC_INSTRUCTIONS "instructions"
#define METRIC_IPC "ipc"
#define METRIC_CACHE_MISS_RATIO "cache_miss_ratio"
#define METRIC_MISPREDICT_RATE "mispredict_rate"

/* What a secondary metric is about, which decides where it is shown. */
enum metric_group {
    GROUP_OTHER, /* what the user asked for, or the harness reported */
    GROUP_USAGE, /* CPU time, peak memory and size */
    GROUP_RATES, /* derived from counters */
    GROUP_HEAP,
    GROUP_KERNEL, /* switches, faults and waits: recorded always, shown on request */
};

enum metric_trait {
    TRAIT_ELAPSED = 1 << 0,    /* simply how long it took, which goes without saying */
    TRAIT_CPU_TIME = 1 << 1,   /* all of it */
    TRAIT_DIAGNOSTIC = 1 << 2, /* it explains a time, and is compared only on request */
    TRAIT_ECHO = 1 << 3,       /* it follows another, so in brief its change is not told again */
    TRAIT_EXACT = 1 << 4,      /* the machine has no say in it, so one sample is enough */
    TRAIT_FRACTION = 1 << 5,   /* shown as a percentage */
    TRAIT_PROFILED = 1 << 6,   /* no time, but functions can account for it */
    TRAIT_OF_PROGRAM = 1 << 7, /* of its files: the same in all its executions and benchmarks */
};

struct metric_spec {
    const char *name;
    const char *unit; /* where benchvet measures it; lower is better in all but IPC */
    enum metric_group group;
    unsigned traits;
    const char *words;     /* NULL where the name says it */
    const char *label;     /* beside others of its group; NULL: the words */
    const char *hyperfine; /* its name there; may be NULL */
};

/* Ends with `{0}`. */
extern const struct metric_spec metric_catalogue[];

/* For a name that is not known, or NULL, that last row: of GROUP_OTHER, and without a trait. */
const struct metric_spec *metric_spec(const char *name);

/* benchvet's name for what hyperfine calls so; any other name as it is. */
const char *metric_own_name(const char *name);

bool metric_has(const char *name, enum metric_trait trait);

/* "peak memory" for max_rss. A metric that benchvet does not know keeps its name. */
const char *metric_words(const char *name);
const char *metric_label(const char *name);

enum quantity {
    QUANTITY_OTHER,
    QUANTITY_TIME,
    QUANTITY_RATE,
    QUANTITY_SIZE,
    QUANTITY_NUMBER,
};

enum quantity unit_quantity(const char *unit);

/* Whether it is a number or a size, which the speed of the machine does not move. */
bool unit_counts_things(const char *unit);

/* Whether more of it is slower. */
bool unit_is_duration(const char *unit, bool higher_is_better);

/* Whether functions can account for a change in it. */
bool metric_is_profiled(const char *name, const char *unit);
