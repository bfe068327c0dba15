/* What to tune. It holds no path and no free text: only CPUs, and choices from fixed lists. */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/options.h"

enum tune_topic {
    TUNE_TURBO,
    TUNE_GOVERNOR,
    TUNE_EPP,
    TUNE_FREQUENCY,
    TUNE_IRQ,
    TUNE_WATCHDOG,
    /* From here on, only on request. */
    TUNE_IDLE,
    TUNE_THP,
    TUNE_ASLR,
    TUNE_SMT,
    TUNE_TOPIC_COUNT,
};

extern const char *const tune_topic_names[TUNE_TOPIC_COUNT];

/* What a topic can be switched to during a run, ending with NULL; or NULL if it cannot be. */
extern const char *const *const tune_topic_values[TUNE_TOPIC_COUNT];

/* `{0}` is the default: the usual topics, on all CPUs. */
struct tune_request {
    struct cpuset cpus;
    unsigned with;    /* topics to add, a bit each */
    unsigned without; /* topics to leave alone */
    bool shield;      /* keep other tasks off `cpus`; only for the length of a run */
    unsigned vary;    /* topics to leave alone at first, because the run will switch them */
    const char *values[TUNE_TOPIC_COUNT]; /* from tune_topic_values; NULL: the steadiest */
};

bool tune_request_wants(const struct tune_request *request, enum tune_topic topic);

/* The options that fill a request: those of `tune`, and those that only one run can ask for. */
extern const struct option_row tune_option_rows[], hold_option_rows[];

/* A set of bits as "idle,smt". */
char *tune_topics_format(unsigned topics);

/*
 * The request that makes the switches in "turbo=on governor=powersave", and nothing else, on the
 * CPUs of `held`. Only topics that `held` varies are accepted.
 */
int tune_switches_parse(const char *text, const struct tune_request *held, struct tune_request *out,
                        struct error *err);
