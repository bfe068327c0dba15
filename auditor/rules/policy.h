/* A team's policy: how much each rule counts, and defaults for comparisons. Never commands. */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/error.h"
#include "core/base/strlist.h"
#include "core/model/findings.h"

#define POLICY_FILE_NAME ".benchvet.ini" /* docs/audit.md describes it */
#define POLICY_IGNORE "ignore"

/* The mildest finding that stops a benchmark. */
enum fail_level {
    FAIL_ON_UNSET,
    FAIL_ON_FAIL,
    FAIL_ON_WARN,
    FAIL_ON_UNKNOWN,
    FAIL_ON_NEVER,
};

/* `{0}` changes nothing. */
struct policy {
    char *path;          /* the file that it was read from; NULL if none */
    struct pairs levels; /* rule id to "ignore", "info", "warn" or "fail" */
    enum fail_level fail_on;
    bool has_threshold;
    double threshold;   /* a fraction: 0.02 for 2% */
    struct cpuset cpus; /* empty if not set */
};

/* Refuses an unknown rule or level. */
int policy_set_level(struct policy *policy, const char *rule, const char *level, struct error *err);

int fail_level_parse(const char *text, enum fail_level *out, struct error *err);

/* Its own, or else THRESHOLD_DEFAULT. */
double policy_threshold(const struct policy *policy);

/* Removes the findings of ignored rules, and gives flagged ones the level chosen for their rule. */
void policy_apply(const struct policy *policy, struct findings *findings);

/* Whether a finding reaches `fail_on`. Never, if that is unset. */
bool policy_fails(const struct policy *policy, const struct findings *findings);

/* The nearest file from `folder` up to the top of its repository, else up to the root; or NULL. */
char *policy_file_find(const char *folder);

/* Errors start with the path and the line. */
int policy_file_read(const char *path, struct policy *out, struct error *err);

/* The same from memory. `name` is for errors. */
int policy_parse(const char *text, size_t length, const char *name, struct policy *out,
                 struct error *err);

void policy_clear(struct policy *policy);
