/* A suite: the sections of benchmarks.ini as specs, performed one after another under one gate. */
#pragma once

#include "auditor/campaign/suite_file.h"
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
    bool is_found; /* there is no file */
    struct suite_file file;
    struct suite_file
        found_base;     /* what the base revision has without a file, if that was sought */
    struct spec *specs; /* one for each section of the file */
    const struct builds **builds; /* likewise: its revisions, or NULL */
    struct membership whole;      /* but for `section` and `base` */
    struct strlist dealt;         /* the sections that are run here */
    bool gated, stores;
    /* The revisions as they were at the start, held in the cache: by the words that named them. */
    struct strset asked;
    struct builds **resolved;
};

/* Reads the file and checks all of it. It measures nothing. Clear `suite` either way. */
int suite_open(const struct suite_request *request, struct suite *suite, struct error *err);
void suite_clear(struct suite *suite);

/* What executes a spec once in its first revision, and keeps nothing. It borrows from the spec. */
struct spec suite_trial(const struct spec *spec);

/* Whether an experiment failed because of a revision's build or command, and not of benchvet. */
bool suite_blames_revision(int rc, const struct outcome *outcome);

/* Equal for the specs that fail to build those revisions for the same reason. */
char *suite_build_key(const struct spec *spec, const char *revisions);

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
