#include "auditor/rules/audit_options.h"

#include "auditor/rules/policy.h"

#define FIELD(name) .offset = offsetof(struct audit_options, name)

static int option_fail_level(const struct option_row *row, const char *text, void *field,
                             struct error *err)
{
    if (fail_level_parse(text, field, NULL) < 0)
        return error_set(err, EINVAL, "--%s takes %s, not '%s'", row->name, row->choices, text);
    return 0;
}

static void write_fail_level(const struct option_row *row, const void *field, struct strlist *out)
{
    const enum fail_level level = *(const enum fail_level *)field;
    AUTO(strlist) struct strlist choices = {0};

    strlist_split(&choices, row->choices, "|");
    if (level != FAIL_ON_UNSET)
        strlist_add(out, choices.items[level - FAIL_ON_FAIL]);
}

const struct option_row audit_option_rows[] = {
    {.name = "cpus",
     .value = "LIST",
     .help =
         "the CPUs that the benchmark runs on, such as 2,4-7 (default: this process's affinity)",
     .parse = option_cpus,
     FIELD(cpus)},
    {.name = "fail-on",
     .value = "LEVEL",
     .choices = "fail|warn|unknown|never",
     .help = "stop with status 1 if the audit has a finding of this level or worse",
     .parse = option_fail_level,
     .write = write_fail_level,
     FIELD(fail_on)},
    {.name = "ignore",
     .value = "RULE",
     .help = "leave out a rule's findings; repeatable, or separated by commas",
     .parse = option_words,
     FIELD(ignored)},
    {.name = "config",
     .value = "FILE",
     .help = "the policy file (default: the nearest " POLICY_FILE_NAME "; /dev/null for none)",
     .parse = option_text,
     FIELD(config)},
    {0},
};

int audit_options_policy(const struct audit_options *options, struct policy *out, struct error *err)
{
    AUTO_FREE char *path = options->config ? xstrdup(options->config) : policy_file_find(".");
    AUTO(policy) struct policy policy = {0};
    int rc = path ? policy_file_read(path, &policy, err) : 0;

    for (size_t i = 0; rc == 0 && i < options->ignored.count; i++)
        rc = policy_set_level(&policy, options->ignored.items[i], POLICY_IGNORE, err);
    if (rc < 0)
        return rc;
    if (cpuset_count(&options->cpus))
        policy.cpus = options->cpus;
    if (options->fail_on != FAIL_ON_UNSET)
        policy.fail_on = options->fail_on;
    *out = policy;
    policy = (struct policy){0};
    return 0;
}
