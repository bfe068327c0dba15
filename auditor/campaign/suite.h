/* A suite: the sections of benchmarks.ini as specs, performed one after another under one gate. */
#pragma once

#include "auditor/campaign/suite_find.h"
#include "auditor/experiment/perform.h"
#include "auditor/experiment/setup/builds.h"
#include "core/base/strset.h"

/* `{0}` is the whole suite. */
struct shard {
    int64_t number, count; /* the number is from 1 */
};

/* The suite borrows all of it. */
struct suite_request {
    const char *path;      /* NULL for SUITE_FILE_NAME, or without that for what is found */
    struct settings given; /* the command line's, which override the file */
    struct strlist names;  /* of the sections to run; none is all */
    struct shard shard;
    const char *project;
    struct strlist arguments;
    const struct observer *observer; /* of the search for benchmarks */
};

struct suite {
    const char *path;
    struct found_suite found; /* its text is NULL where there is a file */
    struct suite_file file;
    struct spec *specs;      /* one for each section of the file */
    struct membership whole; /* but for `section` and `base` */
    struct strlist dealt;    /* the sections that are run here */
    bool gated, stores;
    /* The revisions as they were at the start, held in the cache: by the words that named them. */
    struct strset asked;
    struct builds **resolved;
};

/* Reads the file and checks all of it. It measures nothing. Clear `suite` either way. */
int suite_open(const struct suite_request *request, struct suite *suite, struct error *err);
void suite_clear(struct suite *suite);

/* Writes what suite_open would find in the working tree to the file, which must not exist. */
int suite_init(const struct suite_request *request, struct error *err);

/* The revisions of one of its specs; NULL if that has none. */
const struct builds *suite_revisions(const struct suite *suite, const struct spec *spec);

/* What executes a spec once in its first revision, and keeps nothing. It borrows from the spec. */
struct spec suite_trial(const struct spec *spec);

/* `{0}` is empty. */
struct suite_outcome {
    struct runs runs;
    struct judgement judgement; /* of all sections, with their variants or earlier runs */
    struct strlist errors;      /* benchvet's own, a failed build included: one line each */
    struct findings refusals;   /* those that reached --fail-on, which ends the suite */
    bool stored;
};

/* A section's error is told to the observer, and the others are still measured. */
void suite_perform(const struct suite *suite, const struct observer *observer,
                   struct history *history, struct suite_outcome *out);
void suite_outcome_clear(struct suite_outcome *outcome);
