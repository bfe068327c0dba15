/* Whether a series moves one way. Values are in run order, on a relative scale. */
#pragma once

#include "auditor/stats/ranks.h"

/* The level of the tests on a series' shape: a finding should be rarer than a verdict. */
#define SHAPE_ALPHA 0.01

/* A level that moves by less, from start to end, is no drift. */
#define DRIFT_MIN 0.05

struct series_trend {
    double rise; /* from start to end, by the medians of the first and the last quarter */
    double p;    /* Spearman's test, allowing for neighbours that are alike */
};

/* Below four values there is no rise. One far below DRIFT_MIN is not tested, and its p is 1. */
struct series_trend trend_of(const double *values, size_t count);

/* Whether it is beyond both chance and DRIFT_MIN. */
bool trend_drifts(const struct series_trend *trend);

/* How many neighbouring values are worth one independent one: at least 1. */
double series_inertia(const double *values, size_t count);
