/* All that the experiment loop does to the world, so that a test can script it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum purpose {
    PURPOSE_WARMUP,
    PURPOSE_MEASURE, /* automatic warmup may discard it later */
    PURPOSE_COUNT_ALLOCATIONS,
};

/* One execution of one variant. */
struct turn {
    size_t variant;
    enum purpose purpose;
    uint32_t process;   /* how many timed executions of this variant came before */
    uint32_t iteration; /* how many of them had the same purpose */
    uint32_t sequence;  /* how many timed executions of any variant came before */
    uint32_t block;
};

enum step {
    STEP_DONE,
    STEP_FAILED, /* this variant is out; the others go on */
    STEP_STOP,   /* the experiment ends, after its cleanup */
};

struct progress {
    double fraction;      /* 0 to 1; it can go back, when rounds are discarded as warmup */
    int64_t remaining_ns; /* an estimate, or -1 */
    uint32_t executions;
    double precision; /* of the widest interval, as a fraction; INFINITY until known */
};

struct executor {
    void *context;

    /* The variants from `first` on, `count` of them, share these hooks and fail together. */
    enum step (*set_up)(void *context, size_t first, size_t count);
    void (*clean_up)(void *context, size_t first);

    /*
     * These turns come next, unless one fails or stops, so they may all be executed now and their
     * results kept. Of each, only `variant`, `purpose` and `iteration` are set.
     */
    void (*foresee)(void *context, const struct turn *turns, size_t count);

    /* `out_value` is the primary metric of that execution. */
    enum step (*execute)(void *context, const struct turn *turn, double *out_value);

    /* Turns the variant's measured executions from `first` to before `end` into warmup. */
    void (*discard)(void *context, size_t variant, uint32_t first, uint32_t end);

    /* Between executions: the only time to draw or to store. */
    void (*pause)(void *context, const struct progress *progress);

    int64_t (*now_ns)(void *context);
};
