/* `suite --each`: every revision of a list or a range, raced against the one before. */
#pragma once

#include "auditor/campaign/suite.h"

/* A revision that a section could not build or run. */
struct omission {
    const char *section;
    const struct revision *revision;
    char *reason;
};

/* `{0}` is empty. */
struct each {
    struct revisions revisions; /* at least two, the oldest first */
    struct strlist races;       /* the ids of the runs that succeeded, also of earlier attempts */
    size_t resumed;             /* how many of them those are */
    struct omission *omissions;
    size_t omission_count;
    struct strlist unraced; /* the sections that no two revisions can run */
};

/* Resolves `words`, and adds to `given` what makes suite_open check the sections as races. */
int each_open(const struct strlist *words, struct settings *given, struct each *out,
              struct error *err);

/* Holds the races that the history lacks. An interruption only ends it early. */
int each_perform(struct each *each, const struct suite *suite, const struct observer *observer,
                 struct history *history, struct error *err);
void each_clear(struct each *each);
