#include "auditor/rules/policy.h"

#include <stdlib.h>

#include "auditor/rules/registry.h"
#include "core/base/text.h"
#include "core/model/run.h"

static const char *const level_names[] = {[FINDING_PASS] = POLICY_IGNORE,
                                          [FINDING_INFO] = "info",
                                          [FINDING_WARN] = "warn",
                                          [FINDING_FAIL] = "fail"};

int policy_set_level(struct policy *policy, const char *rule, const char *level, struct error *err)
{
    const struct rule *known;
    int rc = rule_lookup(rule, &known, err);

    if (rc < 0)
        return rc;
    if (text_index(level, level_names, ARRAY_LEN(level_names)) < 0)
        return error_set(err, EINVAL, "%s takes ignore, info, warn or fail, not '%s'", rule, level);
    pairs_set(&policy->levels, known->id, level);
    return 0;
}

int fail_level_parse(const char *text, enum fail_level *out, struct error *err)
{
    static const char *const names[] = {[FAIL_ON_FAIL] = "fail",
                                        [FAIL_ON_WARN] = "warn",
                                        [FAIL_ON_UNKNOWN] = "unknown",
                                        [FAIL_ON_NEVER] = "never"};
    const int level = text_index(text, names, ARRAY_LEN(names));

    if (level < 0)
        return error_set(err, EINVAL, "fail-on takes fail, warn, unknown or never, not '%s'", text);
    *out = (enum fail_level)level;
    return 0;
}

/* What passes, or could not be judged, stays so at any level. */
static void set_level(struct finding *finding, enum finding_status level)
{
    const struct rule *rule = rule_find(finding->id);

    if (finding->status == FINDING_PASS || finding->status == FINDING_UNKNOWN)
        return;
    finding->status = level;
    if (!finding->fix && rule && level >= FINDING_WARN)
        finding->fix = xstrdup(rule->fix);
}

void policy_apply(const struct policy *policy, struct findings *findings)
{
    struct findings kept = {0};

    if (!policy->levels.count)
        return;
    for (size_t i = 0; i < findings->count; i++) {
        struct finding *finding = &findings->items[i];
        const char *level = pairs_get(&policy->levels, finding->id);

        if (text_equal(level, POLICY_IGNORE))
            continue;
        if (level)
            set_level(finding, text_index(level, level_names, ARRAY_LEN(level_names)));
        findings_put(&kept, finding);
    }
    findings_clear(findings);
    *findings = kept;
}

bool policy_fails(const struct policy *policy, const struct findings *findings)
{
    static const enum finding_status mildest[] = {[FAIL_ON_UNSET] = FINDING_STATUS_COUNT,
                                                  [FAIL_ON_FAIL] = FINDING_FAIL,
                                                  [FAIL_ON_WARN] = FINDING_WARN,
                                                  [FAIL_ON_UNKNOWN] = FINDING_UNKNOWN,
                                                  [FAIL_ON_NEVER] = FINDING_STATUS_COUNT};

    return findings_worst(findings) >= mildest[policy->fail_on];
}

double policy_threshold(const struct policy *policy)
{
    return policy->has_threshold ? policy->threshold : THRESHOLD_DEFAULT;
}

void policy_clear(struct policy *policy)
{
    free(policy->path);
    pairs_clear(&policy->levels);
    *policy = (struct policy){0};
}
