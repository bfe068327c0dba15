/* Findings: what the rules made of the facts. */
#pragma once

#include "core/base/memory.h"

/* From harmless to worst. */
enum finding_status {
    FINDING_PASS,
    FINDING_INFO,    /* a choice, neither right nor wrong */
    FINDING_UNKNOWN, /* could not be judged; the summary gives the reason */
    FINDING_WARN,    /* results probably suffer */
    FINDING_FAIL,    /* results are certainly spoilt */
    FINDING_STATUS_COUNT,
};

extern const char *const finding_status_names[FINDING_STATUS_COUNT];

struct finding {
    char *id; /* the rule's */
    enum finding_status status;
    char *summary;   /* one line: what was found, with its evidence */
    char *why;       /* why that matters; may be NULL */
    char *fix;       /* a command, boot argument or flag; NULL if nothing needs fixing */
    char *benchmark; /* the one it concerns; NULL for the machine or the whole run */
};

/* `{0}` is empty. */
struct findings {
    struct finding *items;
    size_t count;
};

/* Copies its arguments. The result is valid until the next addition. */
struct finding *findings_add(struct findings *findings, const char *id, enum finding_status status,
                             const char *summary, const char *why, const char *fix);

void findings_put(struct findings *findings, const struct finding *finding);

/* The worst one with this id, or NULL. */
const struct finding *findings_find(const struct findings *findings, const char *id);

size_t findings_count(const struct findings *findings, enum finding_status status);

/* "1 fail, 3 warn, 20 pass", for the caller to free. */
char *findings_tally(const struct findings *findings);

/* FINDING_PASS if there are none. */
enum finding_status findings_worst(const struct findings *findings);

/* Worst first; equals keep their order. */
void findings_sort(struct findings *findings);

void findings_remove(struct findings *findings, size_t index);
void findings_clear(struct findings *findings);
