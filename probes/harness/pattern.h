/* --metric 'NAME[:UNIT[:higher]]=REGEX': any number that a program prints, as a metric. */
#pragma once

#include "core/base/error.h"
#include "core/model/benchmark.h"
#include "probes/harness/lines.h"

enum {
    PATTERN_UNMATCHED = -ENOMSG
};

/* `{0}` is empty. */
struct patterns {
    stop_test *stop; /* may be NULL */
    struct pattern *items;
    size_t count;
};

/* REGEX is POSIX extended, plus \d and (?:...). Its first group is the number. */
int patterns_add(struct patterns *patterns, const char *text, struct error *err);

/* Adds each pattern's metric, still empty. Call it first, so that the first one is primary. */
void patterns_declare(const struct patterns *patterns, struct benchmark *benchmark);

/*
 * Reads the regular file `fd` from its start, leaving its offset alone, and adds each match as a
 * sample. Times become nanoseconds and sizes bytes. Gives PATTERN_UNMATCHED, after adding the
 * others' samples, if a pattern matches nowhere, its commas cannot be told from thousands, or its
 * matches have different units that cannot be converted.
 */
int patterns_scan(struct patterns *patterns, int fd, struct benchmark *benchmark, uint32_t process,
                  uint32_t flags, struct error *err);

void patterns_clear(struct patterns *patterns);
