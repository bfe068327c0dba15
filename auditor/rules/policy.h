/* A team's policy: how much each rule counts, and defaults for comparisons. Never commands. */
#pragma once

#include "core/base/cpuset.h"
#include "core/base/options.h"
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

/* The options of every verb that audits: --cpus, --fail-on, --ignore and --config. */
struct audit_options {
    struct cpuset cpus;
    enum fail_level fail_on;
    struct strlist ignored;
    const char *config;
};

extern const struct option_row audit_option_rows[];

/*
 * Reads --config, else the nearest .benchvet.ini from the working directory up to the top of its
 * repository, and lays the options over it. Take the CPUs from the policy, not from the options.
 */
int audit_options_policy(const struct audit_options *options, struct policy *out,
                         struct error *err);

/* Removes the findings of ignored rules, and gives flagged ones the level chosen for their rule. */
void policy_apply(const struct policy *policy, struct findings *findings);

/* Whether a finding reaches `fail_on`. Never, if that is unset. */
bool policy_fails(const struct policy *policy, const struct findings *findings);

/* The nearest file from `folder` up to the top of its repository, else up to the root; or NULL. */
char *policy_file_find(const char *folder);

/* Reads the text of a policy file. Errors start with `name` and the line. */
int policy_parse(const char *text, size_t length, const char *name, struct policy *out,
                 struct error *err);

void policy_clear(struct policy *policy);
