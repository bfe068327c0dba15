/* What the user asks of a comparison. */
#pragma once

#include "core/model/run.h"

struct criteria {
    double threshold; /* the fraction below which a change does not matter */
    double tolerance; /* the loss, as a fraction, that a gate must be able to rule out */
    /*
     * NULL for the primary metric; else a metric ("max_rss"), a statistic of the primary one
     * ("p99", "mean", "median"), or both ("user:p95").
     */
    const char *by;
    struct strlist allow; /* keys, or families of keys, of the facts that are meant to differ */
};

#define CRITERIA_DEFAULT                                               \
    {                                                                  \
        .threshold = THRESHOLD_DEFAULT, .tolerance = TOLERANCE_DEFAULT \
    }
