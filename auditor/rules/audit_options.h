/* The options of every verb that audits: --cpus, --fail-on, --ignore and --config. */
#pragma once

#include "auditor/rules/policy.h"
#include "core/base/options.h"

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
