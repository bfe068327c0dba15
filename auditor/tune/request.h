/* What to tune. It holds no path and no value: only CPUs, and choices from a fixed list. */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/error.h"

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

/* `{0}` is the default: the usual topics, on all CPUs. */
struct tune_request {
    struct cpuset cpus;
    unsigned with;    /* topics to add, a bit each */
    unsigned without; /* topics to leave alone */
    bool shield;      /* keep other tasks off `cpus`; only for the length of a run */
};

bool tune_request_wants(const struct tune_request *request, enum tune_topic topic);

/* Adds the topics in "smt,idle" to a set of bits; and back. */
int tune_topics_parse(const char *text, unsigned *topics, struct error *err);
char *tune_topics_format(unsigned topics);
