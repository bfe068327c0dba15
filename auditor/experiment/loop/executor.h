/* All that the experiment loop does to the world, so that a test can script it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A round executes each variant once. */
struct round {
    uint32_t number;    /* how many rounds these variants have had before */
    uint32_t iteration; /* how many of those were, like this one, warmup or not */
    uint32_t block;
    bool warmup; /* automatic warmup may discard others later */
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

/* `first` and `count` name the neighbouring variants that share a --setup. */
struct executor {
    void *context;
    /* They fail together. */
    enum step (*set_up)(void *context, size_t first, size_t count);
    void (*clean_up)(void *context, size_t first);
    enum step (*execute)(void *context, size_t variant, const struct round *round);
    /* Under ORDER_TOGETHER, the start of a round; `out_in_turn` says whether `execute` follows. */
    enum step (*share)(void *context, const struct round *round, bool *out_in_turn);
    /* The extra rounds of the collectors that need them, from that iteration on. */
    enum step (*collect_untimed)(void *context, size_t first, size_t count, uint32_t iteration);

    /* Fills `out` with a value a round, discarded ones too, and counts them; 0 if it failed. */
    size_t (*series)(void *context, size_t variant, uint32_t first_round, double *out,
                     bool *out_higher_is_better);
    /* Half the width of the widest interval, as a fraction. */
    double (*precision)(void *context, size_t first, size_t count, uint32_t first_round);
    /* Whether the gate is decided, at that share of its error rate. */
    bool (*look)(void *context, double error_share);
    /* Turns the variant's rounds from `first_round` to before `end_round` into warmup. */
    void (*discard)(void *context, size_t variant, uint32_t first_round, uint32_t end_round);

    /* Between executions: the only time to draw or to store. */
    void (*pause)(void *context, const struct progress *progress);
    int64_t (*now_ns)(void *context);
};
