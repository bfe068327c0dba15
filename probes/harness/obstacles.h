/* What in an input bars a benchmark from a verdict. Each also becomes a finding of its run. */
#pragma once

#include "core/model/run.h"

#define NAMESAKES "input.namesakes"

/* Only its position tells it from another of its name. */
void obstacle_namesake(struct run *run, struct benchmark *benchmark);

/* Its last two results are many times apart. */
void obstacle_if_apart(struct run *run, struct benchmark *benchmark, bool across_processes);

/* What a file says of the samples of one benchmark. NaN is what it does not say. */
struct claim {
    double count, median;
    const char *unit;
};

/* Its last `added` primary samples contradict the claim. */
void obstacle_if_contradicted(struct run *run, struct benchmark *benchmark, size_t added,
                              struct claim claim);
