/* Criteria: what the user asks of a judgement. */
#pragma once

#include "core/base/strlist.h"

#define THRESHOLD_DEFAULT 0.01
#define TOLERANCE_DEFAULT 0.10
#define ACCEPT_TRAILER "Benchvet-Accept"
/* The commits of the base and the candidate, and the name that a trailer between them gives. */
#define ACCEPTED_FORMAT "%s..%s %s"

/* A plain copy borrows the text and lists, and may be changed field by field. */
struct criteria {
    double threshold; /* the fraction below which a change does not matter */
    double tolerance; /* the loss, as a fraction, that a gate must be able to rule out */
    bool tolerance_given;
    double error_share; /* the part of the error rate that other looks at the samples have left */
    size_t sections;    /* that share the rate of false changes equally; 0 is none but this one */
    /*
     * NULL for the primary metric; else a metric ("max_rss"), a statistic of the primary one
     * ("p99", "mean", "min"), or both ("user:p95").
     */
    char *by;
    char *across;            /* the axis to compare variants along; NULL: each with the base */
    struct strlist limits;   /* PATTERN=PERCENT or PATTERN=ignore; the last that matches applies */
    struct strlist allow;    /* keys, or families of keys, of the facts that are meant to differ */
    struct strlist accepted; /* the losses that commits accept, each in ACCEPTED_FORMAT */
    bool gated;
};

#define CRITERIA_DEFAULT \
    ((struct criteria){  \
        .threshold = THRESHOLD_DEFAULT, .tolerance = TOLERANCE_DEFAULT, .error_share = 1})

/* Replaces `owned` with a copy of `criteria`, which may borrow from it. */
void criteria_set(struct criteria *owned, const struct criteria *criteria);
void criteria_clear(struct criteria *owned);
